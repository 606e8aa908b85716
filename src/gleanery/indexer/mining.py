"""Mine whole sites for their filters and the stock parts of their titles, and keep that until a site changes.

A giant site is mined a slice at a time. Lists tend to lie together in the order of URLs, and their items may lie in
any slice, so each label is sent on to the slice of its item.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.extract.site_titles import SiteTitles
from gleanery.facets.findings import SiteFacets
from gleanery.facets.mining import mine
from gleanery.facets.slices import divided
from gleanery.graph.links import Numbers
from gleanery.index.arrays import Numbering
from gleanery.indexer.corpus import Corpus, Partition, SiteSlice
from gleanery.indexer.shared import Shared, SharedColumn, SharedNumbering
from gleanery.indexer.tasks import Tasks
from gleanery.parse.record_table import RecordTable
from gleanery.runners.batches import Lazy

_CHANGES_WORTH_MINING = 0.02
_TITLES_SAMPLED = 2000


class Mined(Struct, frozen=True, array_like=True):
    """This is what one task found about the pages of one slice."""

    facets: list[SiteFacets]
    titles: SiteTitles


class MinedSite(Struct, frozen=True, array_like=True):
    """This is what mining found on one host, and how far the host has moved on since."""

    pieces: list[Shared]
    """Each is a `Mined`."""
    pages: int
    has_filters: bool
    changes: int = 0

    def is_due(self, changes: int) -> bool:
        """A site with filters is mined at each change, so that no page lacks its own. Others wait for several."""
        return self.has_filters or self.changes + changes >= _CHANGES_WORTH_MINING * self.pages


class _Site(NamedTuple):
    """This is a slice to be mined, with the records by which any page of its host can be named."""

    number: int
    records: SharedColumn
    originals: SharedColumn | None
    """Of the page that stands for each, if any is a copy."""


def mine_sites(
    corpus: Corpus, kept: Numbers, numbering: SharedNumbering, hosts: Collection[str] | None, tasks: Tasks
) -> defaultdict[int, list[Shared]]:
    """Mine these hosts, or else all. This gives the pieces of `Mined` that are about each slice's pages."""

    def is_due(site: SiteSlice) -> bool:
        return (hosts is None or site.host in hosts) and bool(corpus.columns["has_outline"][site.pages].any())

    @lru_cache(1)  # a giant's slices come one after another
    def records(first: int, end: int) -> tuple[SharedColumn, SharedColumn | None]:
        rows, has_copies = corpus.records.rows, (kept[first:end] != np.arange(first, end, dtype=np.int32)).any()
        originals = SharedColumn.of(rows[kept[first:end]], tasks.store) if has_copies else None
        return SharedColumn.of(rows[first:end], tasks.store), originals

    def job(part: Partition) -> tuple[Partition, list[_Site], SharedNumbering, Numbers]:
        due = ((number, site.whole) for number, site in part.slices.items() if is_due(site))
        return part, [_Site(number, *records(whole.start, whole.stop)) for number, whole in due], numbering, firsts

    firsts = np.array([site.pages.start for site in corpus.slices], np.int32)
    partitions = [part for part in corpus.partitions if any(map(is_due, part.slices.values()))]
    return tasks.shuffle(_mine, Lazy(job, partitions))


def _mine(part: Partition, sites: list[_Site], shared_numbering: SharedNumbering, firsts: Numbers) -> dict[int, Mined]:
    numbering = shared_numbering.load(part.store)

    def table(records: SharedColumn) -> RecordTable:
        return RecordTable(part.cache, part.records.sources, records.load(part.store))

    def slice_of(site: _Site, url: str) -> int:
        page, whole = numbering.of_url(url), part.slices[site.number].whole
        return int(firsts.searchsorted(page, "right")) - 1 if whole.start <= page < whole.stop else site.number

    found: dict[int, Mined] = {}
    for site in sites:
        own, records = part.slices[site.number], table(site.records)
        facets = _mine_slice(part, own, records, table(site.originals) if site.originals else None, numbering)
        if own.pages == own.whole:
            pieces, sample = {site.number: facets}, [part.items[row] for row in part.rows(own)]
        else:
            pieces = divided(facets, partial(slice_of, site), site.number)
            sample = records[:: max(1, len(records) // _TITLES_SAMPLED)].read()
        titles = SiteTitles.of([item.summary.facts.titling for item in sample if item.summary.facts])
        for number, piece in pieces.items():
            found.setdefault(number, Mined([], titles)).facets.append(piece)
    return found


def _mine_slice(
    part: Partition, own: SiteSlice, records: RecordTable, originals: RecordTable | None, numbering: Numbering
) -> SiteFacets:
    run, first = part.run, own.whole.start

    @cache
    def resolve(url: str) -> str | None:
        if not first <= (page := numbering.of_url(url)) < own.whole.stop:
            return None
        return part.urls[page - run.start] if run.start <= page < run.stop else _url(records, page - first)

    @cache
    def represent(url: str) -> str:
        if originals is None or not 0 <= (row := numbering.of_url(url) - first) < len(records):
            return url
        return url if originals.rows["key"].item(row) == records.rows["key"].item(row) else _url(originals, row)

    pages = (part.cache.page(part.places[row]) for row in part.rows(own) if part.facts[row].has_outline)
    return mine(pages, resolve, represent)


def _url(records: RecordTable, row: int) -> str:
    return records.item(row).summary.url
