"""Mine whole sites for their filters and the stock parts of their titles, and keep that until a site changes.

A giant site is mined a slice at a time. Lists tend to lie together in the order of URLs, and their items may lie in
any slice, so each label is sent on to the slice of its item.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.extract.site_titles import SiteTitles
from gleanery.facets.findings import SiteFacets
from gleanery.facets.mining import mine
from gleanery.facets.slices import divided
from gleanery.graph.links import Numbers
from gleanery.indexer.corpus import NOWHERE, Corpus, Numbering, Partition, SiteSlice
from gleanery.indexer.tasks import Shared, Tasks
from gleanery.parse.record_table import RecordTable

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
    """This is a slice to be mined, with what it takes to name any page of its host."""

    number: int
    records: RecordTable
    originals: RecordTable
    """Of the page that stands for each."""


def mine_sites(
    corpus: Corpus, kept: Numbers, numbering: Shared, hosts: Collection[str] | None, tasks: Tasks
) -> defaultdict[int, list[Shared]]:
    """Mine these hosts, or else all. This gives the pieces of `Mined` that are about each slice's pages."""

    @cache
    def originals(first: int, end: int) -> RecordTable:
        return corpus.records[kept[first:end]]

    def sites(part: Partition) -> list[_Site]:
        return [
            _Site(number, corpus.records[site.whole], originals(site.whole.start, site.whole.stop))
            for number, site in part.slices.items()
            if (hosts is None or site.host in hosts) and corpus.columns["has_outline"][site.pages].any()
        ]

    firsts = np.array([site.pages.start for site in corpus.slices], np.int32)
    jobs = [(part, own, numbering, firsts) for part in corpus.partitions if (own := sites(part))]
    return tasks.shuffle(_mine, jobs)


def _mine(part: Partition, sites: list[_Site], shared_numbering: Shared, firsts: Numbers) -> dict[int, Mined]:
    numbering = shared_numbering.load(part.store, Numbering)

    def slice_of(site: _Site, url: str) -> int:
        page, whole = numbering.of_url(url), part.slices[site.number].whole
        return int(firsts.searchsorted(page, "right")) - 1 if whole.start <= page < whole.stop else site.number

    found: dict[int, Mined] = {}
    for site in sites:
        own = part.slices[site.number]
        facets = _mine_slice(part, own, site, numbering)
        if own.pages == own.whole:
            pieces, sample = {site.number: facets}, [part.items[row] for row in part.rows(own)]
        else:
            pieces = divided(facets, partial(slice_of, site), site.number)
            sample = site.records[:: max(1, len(site.records) // _TITLES_SAMPLED)].read()
        titles = SiteTitles.of([item.summary.facts.titling for item in sample if item.summary.facts])
        for number, piece in pieces.items():
            found.setdefault(number, Mined([], titles)).facets.append(piece)
    return found


def _mine_slice(part: Partition, own: SiteSlice, site: _Site, numbering: Numbering) -> SiteFacets:
    run, first = part.run, own.whole.start

    @cache
    def resolve(url: str) -> str | None:
        if not first <= (page := numbering.of_url(url)) < own.whole.stop:
            return None
        return part.urls[page - run.start] if run.start <= page < run.stop else _url(site.records, page - first)

    copies = set(np.flatnonzero(site.originals.rows["key"] != site.records.rows["key"]).tolist())

    @cache
    def represent(url: str) -> str:
        page = numbering.of_url(url) if copies else NOWHERE
        return _url(site.originals, page - first) if page - first in copies else url

    pages = (part.cache.page(part.places[row]) for row in part.rows(own) if part.facts[row].has_outline)
    return mine(pages, resolve, represent)


def _url(records: RecordTable, row: int) -> str:
    return records.item(row).summary.url
