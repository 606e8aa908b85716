"""The pages that the archive holds now, numbered in the order of their URLs."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from gleanery import urls
from gleanery.parse.cache import ParseCache
from gleanery.parse.facts import Facts
from gleanery.parse.history import UrlHistories
from gleanery.records import Page
from gleanery.structure import Structure

NOWHERE = -1

_MAX_HOPS = 20


class IndexedText(Struct, frozen=True):
    """The part of a `Page` that is indexed."""

    text: str = ""
    headings: str = ""
    description: str = ""
    structure: Structure = Structure()


class Corpus:
    """It holds each page's summary, and no text."""

    def __init__(self, cache: ParseCache) -> None:
        self.cache = cache
        self.histories = UrlHistories(cache)
        current = sorted(self.histories.current().items(), key=lambda entry: entry[1].summary.url)
        self.keys = [key for key, _ in current]
        self.places = [item.place for _, item in current]
        self.summaries = [item.summary for _, item in current]
        self.urls = [summary.url for summary in self.summaries]
        self.facts: list[Facts] = [summary.facts for summary in self.summaries if summary.facts]
        self.by_key = {key: number for number, key in enumerate(self.keys)}
        """The page that each URL leads to, through any redirects."""
        self.by_key |= dict(self._redirects())

    def __len__(self) -> int:
        return len(self.keys)

    def number(self, url: str) -> int:
        return self.by_key.get(urls.key(url), NOWHERE) if url else NOWHERE

    def numbers(self, typed_urls: Iterable[str]) -> set[int]:
        return {self.number(urls.typed(url) or "") for url in typed_urls} - {NOWHERE}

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
