"""The pages that the archive holds now, numbered in the order of their URLs, and the links between them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery import urls
from gleanery.graph.links import NO_CREDIT, Numbers
from gleanery.reading.history import Holdings
from gleanery.reading.shelf import Shelves
from gleanery.reading.summary import Facts, link_table
from gleanery.records import Page, Trait

NOWHERE = -1

_MAX_HOPS = 20
_PAGES_AT_ONCE = 2000


class Words(Struct, frozen=True):
    """The part of a `Page` that is indexed."""

    text: str = ""
    headings: str = ""
    description: str = ""


class Links(NamedTuple):
    """Parallel arrays, with an element for each link."""

    sources: Numbers
    targets: Numbers
    anchors: NDArray[np.uint32]
    """A hash of the anchor, or 0 where it says nothing of its target."""

    def where(self, mask: NDArray[np.bool_] | NDArray[np.intp]) -> "Links":
        return Links(self.sources[mask], self.targets[mask], self.anchors[mask])


class Corpus:
    def __init__(self, shelves: Shelves) -> None:
        self.shelves = shelves
        self.holdings = Holdings(shelves, shelves.ready())
        current = sorted(self.holdings.current().items(), key=lambda entry: entry[1].summary.url)
        self.keys = [key for key, _ in current]
        self.items = [item for _, item in current]
        self.summaries = [item.summary for item in self.items]
        self.urls = [summary.url for summary in self.summaries]
        self.facts: list[Facts] = [summary.facts for summary in self.summaries if summary.facts]
        self._numbers = {key: number for number, key in enumerate(self.keys)}
        self._numbers |= dict(self._redirects())

    def __len__(self) -> int:
        return len(self.items)

    def number(self, url: str) -> int:
        """The page that a URL leads to, through any redirects, or NOWHERE."""
        return self._numbers.get(urls.key(url), NOWHERE) if url else NOWHERE

    def numbers(self, typed_urls: Iterable[str]) -> set[int]:
        return {self.number(urls.typed(url) or "") for url in typed_urls} - {NOWHERE}

    def page(self, number: int) -> Page:
        return self.shelves.page(self.items[number])

    def words(self, number: int) -> Words:
        return self.shelves.fields(self.items[number], Words)

    @cached_property
    def links(self) -> Links:
        """The links between these pages that count as a recommendation."""
        keys = np.fromiter(self._numbers, np.int64)
        order = np.argsort(keys)
        keys, numbers = keys[order], np.fromiter(self._numbers.values(), np.int32)[order]
        pieces = [Links(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.uint32))]
        items = iter(self.items)
        for first in range(0, len(self), _PAGES_AT_ONCE):
            tables = [self.shelves.links(item) for item in islice(items, _PAGES_AT_ONCE)]
            table = link_table(b"".join(tables))
            sizes = [len(packed) // table.itemsize for packed in tables]
            sources = np.repeat(np.arange(first, first + len(tables), dtype=np.int32), sizes)
            places = np.searchsorted(keys, table["key"]).clip(max=len(keys) - 1)
            anchors = np.where(table["traits"] & Trait.NEXT.value, 0, table["anchor"])
            counts = (keys[places] == table["key"]) & (table["traits"] & NO_CREDIT == 0)
            pieces.append(Links(sources, numbers[places], anchors).where(counts))
        return Links(*map(np.concatenate, zip(*pieces, strict=True)))

    def _redirects(self) -> Iterator[tuple[int, int]]:
        hops = {
            key: urls.key(last.summary.target)
            for key, history in self.holdings.histories.items()
            if key not in self._numbers and (last := history.doubt or history.ended) and last.summary.target
        }
        for start, key in hops.items():
            for _ in range(_MAX_HOPS):
                key = hops.get(key, key)
            if key in self._numbers:
                yield start, self._numbers[key]
