"""Let newly seen URLs into the frontier, or record why not."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.scope import Scope
from gleanery.facets.guide import Advice, Guide
from gleanery.frontier.crawldb import CrawlDb, State, Tier, UrlRecord
from gleanery.frontier.depths import Depths
from gleanery.frontier.queues import Frontier
from gleanery.frontier.traps import Traps
from gleanery.parse.summary import ParseResult, link_table
from gleanery.records import Link, Page, Rejection, Trait
from gleanery.strategies.focus import Focus, Visit

if TYPE_CHECKING:
    from gleanery.extract.discovery import UrlList

TOO_DEEP = "too deep"
TOO_FAR = "too far off topic"
NOT_A_SITEMAP = Rejection("not a sitemap", "it is an ordinary page")
EARLY_SITEMAPS = 10
"""How many of an index's sitemaps are read before the pages. A large site has thousands."""

ENTRIES_AT_ONCE = 10_000

UNREACHED = 1 << 30

# Plain numbers, as looking up an enum's member is too slow for every link of every page.
_NEXT, _FEED = int(Trait.NEXT), int(Trait.FEED)
_WAITING, _SKIPPED = int(State.WAITING), int(State.SKIPPED)
_TIERS = {Advice.FIRST: Tier.FIRST, Advice.LAST: Tier.LAST}


class LinkScheduler:
    def __init__(self, plan: CrawlConfig, crawldb: CrawlDb) -> None:
        self.focus = Focus(plan.topics, plan.options.strategy, plan.marks)
        self.frontier = Frontier(crawldb, self.focus.priorities)
        self.scope = Scope(plan.options, plan.seeds, signed_in=plan.network.headers)
        self._options = plan.options
        self._crawldb = crawldb
        self._guide = Guide(focused=bool(plan.topics))
        self._depths = Depths(crawldb, plan.options.max_depth)
        self._traps = Traps(plan.options.trap_patience)

    def refusal(self, candidate: UrlRecord) -> Rejection | None:
        """Asked again just before a fetch, as settings change and traps show themselves."""
        any_path = candidate.depth == 0 or bool(candidate.is_listing)
        if refusal := self.scope.refusal(candidate.url, any_path=any_path):
            return refusal
        if candidate.tier == Tier.REVISIT:
            return None
        return self._too_remote(candidate) or self._traps.refusal(candidate.url, candidate.via)

    def skip(self, candidate: UrlRecord, rejection: Rejection) -> None:
        candidate.settle(State.SKIPPED, rejection.reason, rejection.detail)
        self._crawldb.save(candidate)

    def add_seeds(self, seeds: Iterable[str]) -> None:
        """A seed that never gave a page is tried anew, whatever went wrong before."""
        for url in seeds:
            seed = self._candidate(url)
            seed.depth = seed.misses = 0
            self._crawldb.save(seed)
            self.focus.hint(seed.key, url, seed=True)
            if seed.fetched_at is None and seed.state != State.REDIRECTED:
                seed.tier, seed.tries = Tier.URGENT, 0
                self._offer([seed])

    def add_redirect(self, source: UrlRecord, url: str) -> UrlRecord:
        """The target takes the place of its source, and goes next."""
        is_new = self._crawldb.get(urls.key(url)) is None
        target = self._candidate(url, source.via, source.depth, source.misses, source.is_listing)
        if target.fetched_at is None and target.state in (State.WAITING, State.SKIPPED):
            target.depth, target.misses = min(target.depth, source.depth), min(target.misses, source.misses)
            target.hops = source.hops + 1 if is_new else target.hops
            target.tier = max(source.tier, Tier.URGENT)
            self.focus.hint(target.key, url, seed=source.depth == 0)
            self._offer([target])
        return target

    def reopen(self, url: str, instead_of: UrlRecord) -> None:
        """A page has just moved here, so an earlier 404 or redirect at this URL no longer holds."""
        target = self._crawldb.get(urls.key(url))
        if target and target is not instead_of and target.state in (State.FAILED, State.REDIRECTED):
            target.tier, target.tries, target.due_at = instead_of.tier, 0, None
            self._offer([target])

    def add_sitemaps(self, sitemaps: Iterable[str], via: str = "") -> None:
        found = [self._candidate(url, via, 1, is_listing=True) for url in sitemaps if not self._is_known(url)]
        for number, sitemap in enumerate(found):
            sitemap.tier = Tier.URGENT if number < EARLY_SITEMAPS else Tier.LAST
        self._offer(found)

    def add_listing(self, source: UrlRecord, listing: "UrlList") -> None:
        self.add_sitemaps(listing.sitemaps, source.url)
        depth = max(source.depth, 1)  # a seed's entries are no seeds
        via = source.via or source.url
        for start in range(0, len(listing.pages), ENTRIES_AT_ONCE):
            entries = {urls.key(entry.url): entry for entry in listing.pages[start : start + ENTRIES_AT_ONCE]}
            known = self._crawldb.find(entries)
            found = []
            for key, entry in entries.items():
                if key not in known:
                    found.append(self._crawldb.new(key, entry.url, via, depth, source.misses, is_listing=False))
                self.focus.hint(key, entry.url, entry.date)
            self._offer(found)
            self.frontier.score_new()
            self.frontier.trim()

    def add_links(self, source: UrlRecord, page: Page, reading: ParseResult) -> tuple[bool, int]:
        """Learn from a page, and queue its links. Gives whether it is on topic, and how many lead out of scope."""
        keys = link_table(reading.parts.links)["key"].tolist()
        inside = [pair for pair in zip(page.links, keys, strict=True) if self.scope.reaches(pair[0].url)]
        known = self._crawldb.find([key for _, key in inside])
        depth = self._depths.below(source)
        links: list[Link] = []
        link_keys: list[int] = []
        open_links: list[tuple[Link, UrlRecord]] = []
        new_urls: list[str] = []
        for link, key in inside:
            if (target := known.get(key)) is None:
                target = self._crawldb.new(key, link.url, source.url, depth, UNREACHED, bool(link.traits & _FEED))
                if refusal := self.scope.refusal(link.url, any_path=bool(target.is_listing)):
                    self.skip(target, refusal)
                    continue
                new_urls.append(link.url)
            elif target.state == _SKIPPED and target.reason not in (TOO_DEEP, TOO_FAR):
                continue
            elif target.is_listing and target.reason == NOT_A_SITEMAP.reason and not link.traits & _FEED:
                target.is_listing, target.tier, target.misses = False, Tier.NORMAL, UNREACHED
                target.settle(State.WAITING)
            links.append(link)
            link_keys.append(key)
            if target.state in (_WAITING, _SKIPPED):
                open_links.append((link, target))

        summary = reading.summary
        assert summary.facts
        onward = np.array(link_keys, np.int64)
        visit = Visit(source.key, page, summary.facts.gist, source.depth, summary.fetched_at, links, onward)
        on_topic = self.focus.visit(visit).on_topic
        self._traps.observe(page, new_urls)
        misses = 0 if on_topic or source.depth == 0 else source.misses + 1
        changed = self._follow(source, open_links, misses) | self._heed(self._guide.advise(page, on_topic))
        for nearer in self._depths.shorten(source, onward):
            if nearer.state == _SKIPPED and nearer.reason == TOO_DEEP:
                changed[nearer.key] = nearer
        self._queue(changed.values(), self._too_remote)
        return on_topic, len(keys) - len(inside)

    def _follow(self, source: UrlRecord, links: list[tuple[Link, UrlRecord]], misses: int) -> dict[int, UrlRecord]:
        """Each URL keeps the best of all the ways that lead to it. Gives those that need queueing."""
        unqueued, below = {}, self._depths.below(source)
        for link, target in links:
            depth = self._depths.of_next(source, target) if link.traits & _NEXT else below
            if target.is_listing and target.misses == UNREACHED:
                # Many sites have a feed of comments for every page.
                target.tier = Tier.URGENT if source.depth == 0 else Tier.LAST
            if is_closer := depth < target.depth or misses < target.misses:
                target.depth, target.misses = min(target.depth, depth), min(target.misses, misses)
                self._crawldb.save(target)
            # New evidence also earns a URL that waits on disk a second look.
            if (is_closer or target.state == _WAITING) and not self.frontier.holds(target):
                unqueued[target.key] = target
        return unqueued

    def _heed(self, advice: Mapping[str, Advice]) -> dict[int, UrlRecord]:
        """Move waiting URLs ahead or behind, for the sake of the filters. Gives those that moved."""
        by_key = {urls.key(url): advised for url, advised in advice.items()}
        known = self._crawldb.find(by_key)
        moved = {}
        for key, advised in by_key.items():
            target = known.get(key)
            if target is None or not (target.state == _WAITING or target.reason == TOO_FAR):
                continue
            if advised is Advice.FIRST and target.misses:
                target.misses, moved[key] = 0, target
            if Tier.RETRY < target.tier < Tier.URGENT and target.tier != _TIERS[advised]:
                target.tier, moved[key] = _TIERS[advised], target
        return moved

    def _offer(self, candidates: Iterable[UrlRecord]) -> None:
        self._queue(candidates, self.refusal)

    def _queue(self, candidates: Iterable[UrlRecord], refusal_of: Callable[[UrlRecord], Rejection | None]) -> None:
        accepted = []
        for candidate in candidates:
            if not self.frontier.holds(candidate) and (refusal := refusal_of(candidate)):
                self.skip(candidate, refusal)
            else:
                accepted.append(candidate)
        self.frontier.add(accepted)

    def _too_remote(self, candidate: UrlRecord) -> Rejection | None:
        if candidate.depth > self._options.max_depth:
            return Rejection(TOO_DEEP, f"{candidate.depth} links from a seed")
        if candidate.misses > self._options.tolerance:
            return Rejection(TOO_FAR, f"behind {candidate.misses} off-topic pages")
        return None

    def _is_known(self, url: str) -> bool:
        return self._crawldb.get(urls.key(url)) is not None

    def _candidate(
        self, url: str, via: str = "", depth: int = 0, misses: int = 0, is_listing: int = False
    ) -> UrlRecord:
        key = urls.key(url)
        return self._crawldb.get(key) or self._crawldb.new(key, url, via, depth, misses, is_listing)
