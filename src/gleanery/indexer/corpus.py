"""A corpus is all or some of the pages that the archive holds now, numbered in the order of their URLs."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from gleanery import urls
from gleanery.duplicates.addresses import place_on_site
from gleanery.parse.cache import ParseCache
from gleanery.parse.facts import Facts
from gleanery.parse.history import UrlHistories
from gleanery.records import Page
from gleanery.structure import Structure

NOWHERE = -1

_MAX_HOPS = 20


class IndexedText(Struct, frozen=True):
    """This is the part of a `Page` that is indexed."""

    text: str = ""
    headings: str = ""
    description: str = ""
    structure: Structure = Structure()


class Corpus:
    """A corpus holds the pages that a build decides about. Its lists have an element for each, and no text."""

    def __init__(self, cache: ParseCache, histories: UrlHistories | None = None) -> None:
        self.cache = cache
        self.histories = histories or UrlHistories(cache)
        current = sorted(self.histories.current().items(), key=lambda entry: entry[1].summary.url)
        self.keys = [key for key, _ in current]
        self.items = [item for _, item in current]
        self.places = [item.place for item in self.items]
        self.summaries = [item.summary for item in self.items]
        self.urls = [summary.url for summary in self.summaries]
        self.facts: list[Facts] = [summary.facts for summary in self.summaries if summary.facts]
        self.by_key = {key: number for number, key in enumerate(self.keys)}
        """The page that each URL leads to, through any redirects."""
        self.by_key |= dict(self._redirects())

    def __len__(self) -> int:
        return len(self.keys)

    def number(self, url: str) -> int:
        """The page that a URL leads to."""
        return self.by_key.get(urls.key(url), NOWHERE) if url else NOWHERE

    def numbers(self, typed_urls: Iterable[str]) -> set[int]:
        """The pages that an operator means by these addresses."""
        return {self.named(urls.typed(url) or "") for url in typed_urls} - {NOWHERE}

    def named(self, url: str) -> int:
        """Like `number`, but a redirect is followed only to the same page, and not to what has taken its place."""
        page, key = self.number(url), urls.key(url)
        if page == NOWHERE or self.keys[page] == key:
            return page
        old, new = place_on_site(url), place_on_site(self.urls[page])
        if old != new and (title := self.histories.by_url[key].last_title) is not None:
            return page if title == self.facts[page].title else NOWHERE
        return NOWHERE if old != new and (not new or old.startswith(f"{new}/")) else page

    def is_crawled(self, page: int) -> bool:
        """As opposed to imported. The files of release 0.1.0 do not say, but only a crawl notes how it found a page."""
        held, summary = self.items[page], self.summaries[page]
        if held.source.is_crawled or held.source.is_imported:
            return held.source.is_crawled
        return summary.kind == "reply" and bool(summary.via or summary.url in self._parents)

    @cached_property
    def _parents(self) -> set[str]:
        return {summary.via for summary in self.summaries}

    def page(self, number: int) -> Page:
        return self.cache.page(self.places[number])

    def as_stored(self, pages: Iterable[int]) -> list[int]:
        """In the order of their files, so that a task reads few files, each from start to end."""
        return sorted(pages, key=self.places.__getitem__)

    def weight(self, page: int) -> int:
        return self.places[page].size

    def _redirects(self) -> Iterator[tuple[int, int]]:
        hops = {
            key: urls.key(last.summary.target)
            for key, history in self.histories.by_url.items()
            if key not in self.by_key and (last := history.doubt or history.ended) and last.summary.target
        }
        for start, key in hops.items():
            for _ in range(_MAX_HOPS):
                key = hops.get(key, key)
            if key in self.by_key:
                yield start, self.by_key[key]
