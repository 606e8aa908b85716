"""What we hold of each URL now, given all that the archive says of it.

Failing to fetch a page is never evidence that it is gone. Only the site's own word removes it.
"""

from collections import Counter

from msgspec import Struct

from gleanery import urls
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.summary import Summary

_DOUBTS = ("failed", "blocked", "missing", "diverted")


class UrlHistory(Struct, gc=False):
    """The last page seen at a URL, and the events since then that still matter."""

    page: CachedParse | None = None
    changed_at: float = 0.0
    confirmed: CachedParse | None = None
    """The last check that found the page unchanged."""
    cloaked: CachedParse | None = None
    ended: CachedParse | None = None
    """The site's word that the page is no longer here."""
    doubt: CachedParse | None = None
    """The last attempt, if it failed."""

    def add(self, item: CachedParse) -> None:
        """Records must come in order of time."""
        outcome = item.summary.outcome
        if outcome == "page":
            if self.page is None or self.ended or _digest(self.page.summary) != _digest(item.summary):
                self.changed_at = item.summary.fetched_at
            self.page, self.confirmed, self.cloaked, self.ended, self.doubt = item, None, None, None, None
        elif outcome == "unchanged":
            self.confirmed, self.doubt = item, None
        elif outcome == "cloaked":
            self.cloaked = item
        elif outcome == "missing" and self.doubt and self.doubt.summary.outcome == "missing":
            # It takes two, and one record stored twice is one. Both stay needed, or compaction could revive the page.
            if item.summary.fetched_at > self.doubt.summary.fetched_at:
                self.page, self.confirmed, self.cloaked, self.ended = None, None, None, item
        elif outcome in _DOUBTS:
            self.doubt = item
        else:
            self.page, self.confirmed, self.cloaked, self.ended, self.doubt = None, None, None, item, None

    @property
    def checked_at(self) -> float:
        latest = self.confirmed or self.page
        return latest.summary.fetched_at if latest else 0.0

    def needed(self) -> list[CachedParse]:
        """The records from which this history would be folded again."""
        return [item for item in (self.page, self.confirmed, self.cloaked, self.ended, self.doubt) if item]


class UrlHistories:
    def __init__(self, cache: ParseCache) -> None:
        self.by_url: dict[int, UrlHistory] = {}
        """By URL key."""
        self.outages: dict[str, CachedParse] = {}
        """The last time that each host was found to be down."""
        items = (item for source in cache.ready() for item in cache.summaries(source))
        for item in sorted(items, key=lambda item: item.summary.fetched_at):
            if item.summary.outcome == "host down":
                self.outages[urls.host(item.summary.url)] = item
            else:
                self.by_url.setdefault(urls.key(item.summary.url), UrlHistory()).add(item)

    def current(self) -> dict[int, CachedParse]:
        """The page held at each URL that has one."""
        pages = {key: history.page for key, history in self.by_url.items() if history.page}
        # A temporary redirect is a move if the page has a new home of its own, and an outage if many share one.
        diverted = {
            key: urls.key(doubt.summary.target)
            for key in pages
            if (doubt := self.by_url[key].doubt) and doubt.summary.outcome == "diverted"
        }
        arrivals = Counter(diverted.values())
        for key, target in diverted.items():
            if arrivals[target] == 1 and target in pages and target not in diverted:
                del pages[key]
        return pages

    def needed(self) -> list[CachedParse]:
        return [*self.outages.values(), *(item for history in self.by_url.values() for item in history.needed())]

    def is_stale(self, history: UrlHistory) -> bool:
        outage = history.page and self.outages and self.outages.get(urls.host(history.page.summary.url))
        return bool(history.doubt or (outage and outage.summary.fetched_at > history.checked_at))


def _digest(summary: Summary) -> tuple[str, int] | None:
    return (summary.facts.title, summary.facts.digest) if summary.facts else None
