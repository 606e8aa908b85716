"""Work out what we hold of each URL now, given all that the archive says of it.

Failing to fetch a page is never evidence that it is gone. Only the site's own word removes it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain, groupby

from msgspec import Struct

from gleanery import urls
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.summary import Summary
from gleanery.records import Capture
from gleanery.store import warc

_DOUBTS = ("failed", "blocked", "missing", "diverted")


class UrlHistory(Struct, gc=False):
    """A history is the last page seen at a URL, and the events since then that still matter."""

    page: CachedParse | None = None
    changed_at: float = 0.0
    confirmed: CachedParse | None = None
    """The last check that found the page unchanged."""
    cloaked: CachedParse | None = None
    ended: CachedParse | None = None
    """The site's word that the page is no longer here."""
    doubt: CachedParse | None = None
    """The last attempt, if it failed."""
    last_title: str | None = None
    """Of the last page here, even if it has ended."""

    def add(self, item: CachedParse) -> None:
        """Records may come in any order. Superseded ones are let go at once, so memory stays flat under revisits."""
        held = self.needed()
        if all(order(other) <= order(item) for other in held):
            self._append(item)
            return
        page, changed_at = self.page, self.changed_at
        self.page = self.confirmed = self.cloaked = self.ended = self.doubt = None
        for each in sorted([*held, item], key=order):
            self._append(each)
        if page and self.page and _digest(page.summary) == _digest(self.page.summary):
            self.changed_at = min(self.changed_at, changed_at)

    def _append(self, item: CachedParse) -> None:
        outcome = item.summary.outcome
        if outcome == "page":
            self.last_title = item.summary.facts.title if item.summary.facts else None
            if self.page is None or self.ended or _digest(self.page.summary) != _digest(item.summary):
                self.changed_at = item.summary.fetched_at
            self.page, self.confirmed, self.cloaked, self.ended, self.doubt = item, None, None, None, None
        elif outcome == "unchanged":
            self.confirmed, self.doubt = item, None
        elif outcome == "cloaked":
            self.cloaked = item
        elif outcome == "missing" and self.doubt and self.doubt.summary.outcome == "missing":
            # It takes two, and one record stored twice is one. Both stay needed, or compaction could revive the page.
            if order(item) > order(self.doubt):
                self.page, self.confirmed, self.cloaked, self.ended = None, None, None, item
        elif outcome in _DOUBTS:
            self.doubt = item
        else:
            self.page, self.confirmed, self.cloaked, self.ended, self.doubt = None, None, None, item, None

    def needed(self) -> list[CachedParse]:
        """The records from which this history would be folded again."""
        return [item for item in (self.page, self.confirmed, self.cloaked, self.ended, self.doubt) if item]


class UrlHistories:
    """This folds some of the archive's records into a history for each URL."""

    def __init__(self, cache: ParseCache, items: Iterable[CachedParse] | None = None) -> None:
        """Follow these records, which come file by file, or else all that have been parsed."""
        self.by_url: dict[int, UrlHistory] = {}
        self.outages: dict[str, CachedParse] = {}
        """The last time that each host was found to be down."""
        items = chain.from_iterable(map(cache.summaries, cache.ready())) if items is None else items
        for _, of_one_file in groupby(items, lambda item: item.source):
            for item in sorted(of_one_file, key=order):
                if item.summary.outcome == "host down":
                    host = urls.host(item.summary.url)
                    self.outages[host] = max(item, self.outages.get(host, item), key=order)
                else:
                    self.by_url.setdefault(urls.key(item.summary.url), UrlHistory()).add(item)

    def needed(self) -> list[CachedParse]:
        return [*self.outages.values(), *(item for history in self.by_url.values() for item in history.needed())]


def editions(cache: ParseCache, keys: Collection[int]) -> dict[int, list[CachedParse]]:
    """The pages that the archive has at each of these URLs, oldest first, even if they have moved or gone since."""
    items = (item for source in (cache.ready() if keys else ()) for item in cache.summaries(source, keys))
    found = defaultdict(list)
    for item in sorted((item for item in items if item.summary.outcome == "page"), key=order):
        found[urls.key(item.summary.url)].append(item)
    return dict(found)


def latest_capture(cache: ParseCache, url: str) -> Capture | None:
    """The capture behind the page that is held at a URL. It needs no lock, and reads little."""
    history, key = UrlHistory(), urls.key(url)
    for source in cache.ready():
        for item in cache.summaries(source, [key]):
            history.add(item)
    if history.page is None:
        return None
    members = warc.members(cache.store.read_range(history.page.source.name, *history.page.span))
    return next((found for member in members for found in warc.read(member) if isinstance(found, Capture)), None)


def order(item: CachedParse) -> tuple[int, float]:
    """A record's place in time, even if the clock has been put back."""
    return item.source.era, item.summary.fetched_at


def _digest(summary: Summary) -> object:
    """What must differ for a page to count as changed."""
    facts = summary.facts
    return facts and (facts.title, facts.digest, (facts.facets, facts.date) if summary.kind == "record" else None)
