"""Let newly seen URLs into the frontier, or record why not."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.url_rules import UrlRules
from gleanery.facets.guide import Advice, Guide
from gleanery.fetch.failure import Reason
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.depths import Depths
from gleanery.frontier.queues import Frontier
from gleanery.frontier.traps import Traps
from gleanery.frontier.url_record import State, Tier, UrlRecord
from gleanery.frontier.variants import Variants
from gleanery.parse.summary import ParseResult, link_table
from gleanery.records import Link, Page, Rejection, Trait
from gleanery.strategies.focus import Focus, Visit

if TYPE_CHECKING:
    from gleanery.extract.discovery import UrlList

EARLY_SITEMAPS = 10
"""How many of an index's sitemaps are read before the pages. A large site has thousands."""
ENTRIES_AT_ONCE = 10_000
UNREACHED = 1 << 30
"""The misses of a URL that no link has yet been followed to."""

# Plain values, as looking up an enum's member is too slow for every link of every page.
_NEXT, _FEED, _UNENDORSED = int(Trait.NEXT), int(Trait.FEED), int(Trait.NOFOLLOW | Trait.SPONSORED)
_WAITING, _SKIPPED, _NOFOLLOW = int(State.WAITING), int(State.SKIPPED), int(Tier.NOFOLLOW)
_ACTION = Reason.ACTION.value
_TOO_REMOTE = frozenset({Reason.TOO_DEEP.value, Reason.TOO_FAR.value, Reason.UNPROMISING.value})


class LinkOutcome(NamedTuple):
    """What came of reading a page's links."""

    on_topic: bool
    outside: int
    """The links to hosts that are out of scope."""
    has_news: bool
    """It was the first to name some URL, without `nofollow`, and without a query, which might only hold a token."""


class LinkScheduler:
    """Takes seeds, links, redirects and the entries of sitemaps, and gives each URL its place in the frontier."""

    def __init__(self, config: CrawlConfig, crawldb: CrawlDb) -> None:
        self.focus = Focus(config.topics, config.options.strategy, config.marks)
        self.frontier = Frontier(crawldb, self.focus.priorities)
        self.rules = UrlRules(config)
        self.is_resting = False
        """The crawl has stopped paying, so it crosses no page that is off topic."""
        self._options = config.options
        self._crawldb = crawldb
        self._guide = Guide(focused=bool(config.topics))
        self._depths = Depths(crawldb, config.options.max_depth)
        self._traps = Traps(config.options.trap_patience)
        self._variants = Variants(config.options.trap_patience, self._leads_to_page)

    def refusal(self, record: UrlRecord) -> Rejection | None:
        if (refusal := self.rules.refusal(record)) or record.is_held or record.tier == Tier.REVISIT:
            return refusal
        return self._too_remote(record) or self._traps.refusal(record.url, record.via)

    def vet(self, record: UrlRecord) -> bool:
        """Decide again just before a fetch, as settings change, and traps and repeats show themselves."""
        if refusal := self.refusal(record):
            self._crawldb.skip(record, refusal)
        elif record.tier >= Tier.URGENT or not (repeat := self._variants.repeat(record.url, record.via)):
            return True
        elif repeat.is_certain:
            self._crawldb.skip(record, Reason.VARIANT.because(f"as {repeat.of}, by all that this site has shown"))
        elif record.tier == Tier.REPEAT:
            return True
        else:
            self._crawldb.queue(record, Tier.REPEAT)
        return False

    def add_seeds(self, seeds: Iterable[str]) -> set[int]:
        """Try anew each seed that is not a live page. Gives the keys of the seeds, and of where they redirect."""
        keys = set()
        for record in (hop for url in seeds for hop in self.redirects_from(self._record(url))):
            keys.add(record.key)
            self._crawldb.approach(record, 0, 0)
            self.focus.hint(record.key, record.url, seed=True)
            if record.state != State.REDIRECTED and not (record.is_live and record.state == State.FETCHED):
                self._crawldb.fall_due(record)
                self._crawldb.queue(record, max(record.tier, Tier.URGENT))
                self._offer([record])
        return keys

    def redirects_from(self, record: UrlRecord) -> Iterator[UrlRecord]:
        """Go from a URL along its known redirects, for no more hops than the crawl would."""
        for _ in range(self._options.max_redirects + 2):
            yield record
            if record.state != State.REDIRECTED or not (following := self._crawldb.get(urls.key(record.detail))):
                return
            record = following

    def add_redirect(self, source: UrlRecord, url: str, *, has_place: bool, has_moved: bool) -> UrlRecord:
        """Queue the target next. If a page `has_moved` there, an earlier 404 or redirect at it no longer holds."""
        is_new = not self._is_known(url)
        target = self._record(url, source.via, source.depth, source.misses, source.is_listing)
        is_open = target.state in (_WAITING, _SKIPPED) and not self.frontier.is_taken(target)
        is_outdated = has_moved and target.state in (State.FAILED, State.REDIRECTED) and target is not source
        if is_outdated or (is_open and not target.is_live):
            self._crawldb.approach(target, source.depth, source.misses)
            self._crawldb.queue_as_target(target, source.hops + 1 if is_new else target.hops, has_place=has_place)
            self.focus.hint(target.key, url, seed=source.depth == 0)
            self._offer([target])
        return target

    def add_sitemaps(self, sitemaps: Iterable[str], via: str = "") -> bool:
        """Queue those that are new, and say whether there were any."""
        found = [self._record(url, via, 1, is_listing=True) for url in sitemaps if not self._is_known(url)]
        for number, sitemap in enumerate(found):
            self._crawldb.queue(sitemap, Tier.URGENT if number < EARLY_SITEMAPS else Tier.LAST)
        self._offer(found)
        return bool(found)

    def add_listing(self, source: UrlRecord, listing: "UrlList") -> bool:
        """Queue the entries that are new, and say whether there were any."""
        on_behalf_of = source.url if self.rules.scope.reaches(source.url) else source.via
        has_news = self.add_sitemaps(listing.sitemaps, on_behalf_of)
        depth = max(source.depth, 1)  # a seed's entries are no seeds
        via = source.via or source.url
        for start in range(0, len(listing.pages), ENTRIES_AT_ONCE):
            entries = {urls.key(entry.url): entry for entry in listing.pages[start : start + ENTRIES_AT_ONCE]}
            known = self._crawldb.find(entries)
            found = []
            for key, entry in entries.items():
                if key not in known:
                    found.append(self._crawldb.discover(key, entry.url, via, depth, source.misses))
                self.focus.hint(key, entry.url, entry.date)
            has_news |= bool(found)
            self._offer(found)
            self.frontier.score_new()
            self.frontier.trim()
        return has_news

    def add_links(self, source: UrlRecord, page: Page, result: ParseResult, *, is_revisit: bool = False) -> LinkOutcome:
        """Learn from a page, and queue its links."""
        keys = link_table(result.parts.links)["key"].tolist()
        reaches = self.rules.scope.reaches
        inside = [pair for pair in zip(page.links, keys, strict=True) if reaches(pair[0].url)]
        links, link_keys, open_links, new_links = self._sort_out(source, inside)

        summary = result.summary
        assert summary.facts
        onward = np.array(link_keys, np.int64)
        visit = Visit(source.key, page, summary.facts.features, source.depth, summary.fetched_at, links, onward)
        on_topic = self.focus.visit(visit).on_topic
        if not is_revisit:  # a page that is as it was is no sign of a trap
            self._traps.observe(page, [link.url for link in new_links])
            self._variants.observe(page)
        misses = 0 if on_topic or source.depth == 0 else source.misses + 1
        changed = self._follow(source, open_links, misses) | self._heed(self._guide.advise(page, on_topic))
        for nearer in self._depths.shorten(source, onward):
            if nearer.state == _SKIPPED and nearer.reason == Reason.TOO_DEEP:
                changed[nearer.key] = nearer
        self._queue(changed.values(), self._too_remote)
        has_news = any(not link.traits & _UNENDORSED and "?" not in link.url for link in new_links)
        return LinkOutcome(on_topic, len(keys) - len(inside), has_news)

    def _sort_out(
        self, source: UrlRecord, inside: list[tuple[Link, int]]
    ) -> tuple[list[Link], list[int], list[tuple[Link, UrlRecord]], list[Link]]:
        """Give the links that the rules allow, their keys, those still to be fetched, and those never seen before."""
        known = self._crawldb.find([key for _, key in inside])
        depth = self._depths.below(source)
        links, keys, open_links, new_links = [], [], [], []
        for link, key in inside:
            if (target := known.get(key)) is None:
                target = self._crawldb.discover(key, link.url, source.url, depth, UNREACHED, bool(link.traits & _FEED))
                if refusal := self.rules.link_refusal(link, target):
                    self._crawldb.skip(target, refusal)
                    continue
                if target.is_listing:  # many sites have a feed of comments for every page
                    self._crawldb.queue(target, Tier.URGENT if source.depth == 0 else Tier.LAST)
                elif link.traits & _UNENDORSED and not link.traits & _NEXT:
                    self._crawldb.queue(target, _NOFOLLOW)
                new_links.append(link)
            elif target.state == _SKIPPED and target.reason not in _TOO_REMOTE:
                if target.reason != _ACTION or self.rules.link_refusal(link, target):
                    continue
            elif target.is_listing and target.reason == Reason.NOT_A_SITEMAP and not link.traits & _FEED:
                self._crawldb.queue_as_page(target)
            links.append(link)
            keys.append(key)
            if target.state in (_WAITING, _SKIPPED):
                open_links.append((link, target))
        return links, keys, open_links, new_links

    def _follow(self, source: UrlRecord, links: list[tuple[Link, UrlRecord]], misses: int) -> dict[int, UrlRecord]:
        """Each URL keeps the best of all the ways that lead to it. Gives those that need queueing."""
        unqueued, below = {}, self._depths.below(source)
        approach, holds = self._crawldb.approach, self.frontier.holds
        for link, target in links:
            is_closer = approach(target, self._depths.of_next(source, target) if link.traits & _NEXT else below, misses)
            if target.tier == _NOFOLLOW and target.state == _WAITING and not link.traits & _UNENDORSED:
                self._crawldb.queue(target, Tier.NORMAL)
                unqueued[target.key] = target
            # New evidence also earns a URL that waits on disk a second look.
            elif (is_closer or target.state == _WAITING) and not holds(target):
                unqueued[target.key] = target
        return unqueued

    def _heed(self, advice: Mapping[str, Advice]) -> dict[int, UrlRecord]:
        """Move waiting URLs ahead or behind, for the sake of the filters. Gives those that moved."""
        by_key = {urls.key(url): advised for url, advised in advice.items()}
        known = self._crawldb.find(by_key)
        moved = {}
        for key, advised in by_key.items():
            target = known.get(key)
            if target is None or not (target.state == _WAITING or target.reason == Reason.TOO_FAR):
                continue
            if advised is Advice.FIRST and self._crawldb.approach(target, target.depth, 0):
                moved[key] = target
            tier = Tier.FIRST if advised is Advice.FIRST else min(target.tier, Tier.LAST)
            if target.tier not in (tier, Tier.REPEAT, Tier.RETRY) and target.tier < Tier.URGENT:
                self._crawldb.queue(target, tier)
                moved[key] = target
        return moved

    def _offer(self, records: Iterable[UrlRecord]) -> None:
        self._queue(records, self.refusal)

    def _queue(self, records: Iterable[UrlRecord], refusal_of: Callable[[UrlRecord], Rejection | None]) -> None:
        accepted = []
        for record in records:
            if not self.frontier.holds(record) and (refusal := refusal_of(record)):
                self._crawldb.skip(record, refusal)
            else:
                accepted.append(record)
        self.frontier.add(accepted)

    def _too_remote(self, record: UrlRecord) -> Rejection | None:
        if record.captured_at is not None:
            return None
        if record.depth > self._options.max_depth:
            return Reason.TOO_DEEP.because(f"{record.depth} links from a seed")
        if record.misses > self._options.tolerance:
            return Reason.TOO_FAR.because(f"behind {record.misses} off-topic pages")
        if self.is_resting and record.misses:
            return Reason.UNPROMISING.because("the crawl rests, and follows links only from pages that are on topic")
        return None

    def _is_known(self, url: str) -> bool:
        return self._crawldb.get(urls.key(url)) is not None

    def _leads_to_page(self, url: str) -> bool:
        record = self._crawldb.get(urls.key(url))
        return record is not None and record.state in (State.WAITING, State.FETCHED)

    def _record(self, url: str, via: str = "", depth: int = 0, misses: int = 0, is_listing: int = False) -> UrlRecord:
        key = urls.key(url)
        return self._crawldb.get(key) or self._crawldb.discover(key, url, via, depth, misses, is_listing)
