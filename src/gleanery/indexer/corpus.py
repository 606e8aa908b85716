"""A corpus is all or some of the pages that the archive holds now, as columns of numbers.

The process that leads a build has only such columns, and maps them from its disk. It cuts them into `Pages`, and the
task that is given those reads their URLs, facts and text from the parse cache.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from gleanery import urls
from gleanery.duplicates.addresses import place_on_site
from gleanery.graph.links import Numbers
from gleanery.index.arrays import NOWHERE, Integers, Numbering
from gleanery.parse.cache import RECORD, CachedParse, CacheLocation, ParseCache, Rows
from gleanery.parse.facts import Facts
from gleanery.parse.record_table import Choice, RecordTable, places_by_group
from gleanery.runners.batches import even_runs
from gleanery.spam.findings import Finding
from gleanery.store.files import Store
from gleanery.store.spill import spilled
from gleanery.structure import Structure

Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]

MOST_PAGES = 20_000
"""About the most that one task looks at together. It is no setting, as it decides how a giant site is cut up."""

PAGE = np.dtype(
    [
        ("host", "<i4"),  # its place in `Corpus.hosts`
        ("size", "<u4"),  # of its parts in the cache
        ("length", "<u4"),
        ("digest", "<u8"),
        ("title", "<u4"),  # a `title_hash`
        ("day", "<f4"),  # of its date, since 1970, or NaN
        ("parent", "<i8"),  # the key of the URL at which it was found, or `NOWHERE`
        ("fetched_at", "<f8"),
        ("changed_at", "<f8"),
        ("checked_at", "<f8"),
        ("checked_in", "<u2"),  # which era of the archive
        *((flag, "?") for flag in ("is_crawled", "is_private", "is_stale", "is_noindex", "is_cloaked", "has_outline")),
    ]
)
STUB = np.dtype(
    [
        ("record", RECORD),  # the last one, which says why there is no page
        ("host", "<i4"),
        ("target", "<i8"),  # the key of the URL that it redirects to, or `NOWHERE`
        ("title", "<u4"),  # of the last page here, or 0 if there was none
        *((flag, "?") for flag in ("has_ended", "is_deleted", "is_diverted")),
    ]
)
"""A stub stands for a URL that holds no page."""

_MAX_HOPS = 20
_PARTITION_SHARE = 2
"""Of a task's bytes, as most steps read only a small part of each page."""
_SUMMARY_BYTES = 2000


class IndexedText(Struct, frozen=True):
    """This is the part of a `Page` that is indexed."""

    text: str = ""
    headings: str = ""
    description: str = ""
    structure: Structure = Structure()


@dataclass(frozen=True)
class Pages:
    """These are some pages of a corpus, in a form that can be sent to a task. Their summaries are read on first use."""

    numbers: Numbers
    records: RecordTable
    columns: Rows

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def cache(self) -> ParseCache:
        return self.records.cache

    @property
    def store(self) -> Store:
        return self.records.cache.store

    @property
    def keys(self) -> Keys:
        return self.records.rows["key"]

    @cached_property
    def items(self) -> list[CachedParse]:
        return self.records.read()

    @cached_property
    def urls(self) -> list[str]:
        return [item.summary.url for item in self.items]

    @cached_property
    def facts(self) -> list[Facts]:
        return [item.summary.facts for item in self.items if item.summary.facts]

    @cached_property
    def places(self) -> list[CacheLocation]:
        return [item.place for item in self.items]


class SiteSlice(NamedTuple):
    """A slice is all the pages of one host, or a run of them if the host is a giant."""

    host: str
    pages: slice
    whole: slice
    """All the host's pages."""


@dataclass(frozen=True)
class Partition(Pages):
    """A partition is a run of whole slices. Most steps of a build have a task for each."""

    slices: dict[int, SiteSlice]
    """By their numbers in the corpus."""

    @cached_property
    def first(self) -> int:
        return int(self.numbers[0])

    @property
    def run(self) -> slice:
        return slice(self.first, self.first + len(self))

    def rows(self, site: SiteSlice) -> range:
        """Where a slice's pages stand in this partition's lists."""
        return range(site.pages.start - self.first, site.pages.stop - self.first)


@dataclass(frozen=True)
class Corpus:
    """A corpus numbers its pages in the order of their hosts, and then of their URLs."""

    records: RecordTable
    columns: Rows
    """A `PAGE` for each page."""
    stubs: Rows
    hosts: list[str]
    findings: dict[int, tuple[Finding, ...]]
    """By URL key, for the few pages that look like spam."""
    diverted: dict[int, int]
    """By URL key, where each page's temporary redirect leads, whether or not the page still counts."""
    outages: dict[str, int]
    """For each host that has been found to be down, the number of the archive file that last says so."""
    task_bytes: float
    spill_folder: Path | None

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def cache(self) -> ParseCache:
        return self.records.cache

    @property
    def keys(self) -> Keys:
        return self.records.rows["key"]

    @property
    def stub_keys(self) -> Keys:
        return self.stubs["record"]["key"]

    @cached_property
    def numbering(self) -> Numbering:
        """The number of the page that each URL leads to, through any redirects."""
        own, redirects = Numbering.made(self.keys), self.stubs[self.stubs["target"] != NOWHERE]
        hops, ends = Numbering.made(redirects["record"]["key"]), redirects["target"]
        for _ in range(_MAX_HOPS):
            if not (goes_on := (hop := hops.of(ends)) != NOWHERE).any():
                break
            ends = np.where(goes_on, redirects["target"][hop], ends)
        arrives = (pages := own.of(ends)) != NOWHERE
        more = Numbering.made(redirects["record"]["key"][arrives], pages[arrives])
        places = own.keys.searchsorted(more.keys)
        keys = spilled(np.insert(own.keys, places, more.keys), self.spill_folder)
        return Numbering(keys, spilled(np.insert(own.numbers, places, more.numbers), self.spill_folder))

    @cached_property
    def slices(self) -> list[SiteSlice]:
        found = []
        for host, (first, end) in zip(self.hosts, host_spans(self.columns, len(self.hosts)), strict=True):
            count = -((first - end) // MOST_PAGES)
            cuts = [first + (end - first) * number // count for number in range(count)]
            found += [SiteSlice(host, slice(*run), slice(first, end)) for run in pairwise([*cuts, end])]
        return found

    @cached_property
    def partitions(self) -> list[Partition]:
        def partition(slices: slice) -> Partition:
            own = dict(enumerate(self.slices[slices], slices.start))
            run = slice(own[slices.start].pages.start, own[slices.stop - 1].pages.stop)
            return Partition(numbers[run], self.records[run], self.columns[run], own)

        numbers = spilled(np.arange(len(self), dtype=np.int32), self.spill_folder)
        runs = even_runs([self.weights(site.pages).sum() for site in self.slices], _PARTITION_SHARE * self.task_bytes)
        return list(map(partition, runs))

    @cached_property
    def firsts(self) -> Numbers:
        """The first page of each partition."""
        return np.array([part.first for part in self.partitions], np.int32)

    def weights(self, pages: Choice) -> NDArray[np.int64]:
        """About how many bytes there are to read of each of some pages."""
        return self.columns["size"][pages].astype(np.int64) + _SUMMARY_BYTES

    def find(self, keys: Integers) -> Numbers:
        """The pages that have these URL keys themselves."""
        pages = self.numbering.of(keys)
        return np.where(self.keys[pages] == keys, pages, NOWHERE) if len(self) else pages

    def is_on(self, hosts: Container[str]) -> Mask:
        """Which pages belong to any of these hosts."""
        return np.array([host in hosts for host in self.hosts], bool).take(self.columns["host"])

    def take(self, pages: Choice) -> Pages:
        """The pages with these numbers."""
        return Pages(np.asarray(pages, np.int32), self.records[pages], self.columns[pages])

    def item(self, page: int) -> CachedParse:
        return self.records.item(page)

    def url(self, page: int) -> str:
        return self.item(page).summary.url

    def stub(self, url: str) -> Any:
        """The `STUB` of a URL, if it has one."""
        return None if (row := self._stub_rows.of_url(url)) == NOWHERE else self.stubs[row]

    def number(self, url: str) -> int:
        """The page that a URL leads to."""
        return self.numbering.of_url(url) if url else NOWHERE

    def numbers(self, typed_urls: Iterable[str]) -> set[int]:
        """The pages that an operator means by these addresses."""
        return {self.named(urls.typed(url) or "") for url in typed_urls} - {NOWHERE}

    def named(self, url: str) -> int:
        """Like `number`, but a redirect is followed only to the same page, and not to what has taken its place."""
        if (page := self.number(url)) == NOWHERE or self.keys[page] == urls.key(url):
            return page
        old, new = place_on_site(url), place_on_site(self.url(page))
        if old != new and (title := self.stub(url)["title"]):
            return page if title == self.columns["title"][page] else NOWHERE
        return NOWHERE if old != new and (not new or old.startswith(f"{new}/")) else page

    @cached_property
    def _stub_rows(self) -> Numbering:
        return Numbering.made(self.stub_keys)


def host_spans(pages: Rows, hosts: int) -> Iterator[tuple[int, int]]:
    """Where the pages of each host start and end."""
    return pairwise(pages["host"].searchsorted(np.arange(hosts + 1, dtype=np.int32)).tolist())


def places_by_range(firsts: Numbers, pages: Integers) -> dict[int, NDArray[np.intp]]:
    """Group some pages by the range that each is in, given the first page of every range."""
    return places_by_group(firsts.searchsorted(pages, "right") - 1)


def title_hash(title: str) -> int:
    return xxh32_intdigest(title.encode()) | 1
