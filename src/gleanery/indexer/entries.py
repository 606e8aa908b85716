"""Put together all that a build has decided about a partition's pages: for the index, the report and the next build."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from gleanery.duplicates.lsh import SketchTable
from gleanery.extract.site_titles import SiteTitles
from gleanery.facets.findings import SiteFacets
from gleanery.facets.schema import FacetSchema, Tally, tally
from gleanery.facets.slices import merged
from gleanery.graph.links import Numbers
from gleanery.graph.rank import Scores
from gleanery.index.arrays import isin, joined
from gleanery.index.plan import FINGERPRINT, fingerprints
from gleanery.indexer.anchors import ANCHOR_LINE, PageAnchors
from gleanery.indexer.baseline import PageNotes
from gleanery.indexer.corpus import Mask, Pages, Partition
from gleanery.indexer.mining import Mined
from gleanery.indexer.report import Verdict
from gleanery.indexer.selection import COPY, OFF_TOPIC, Selection, off_topic
from gleanery.indexer.shared import Shared
from gleanery.parse.cache import Rows
from gleanery.parse.facts import Facts
from gleanery.parse.record_table import places_by_group
from gleanery.records import Entry, Facets, Rejection
from gleanery.store.changes import state_of


class Entries(NamedTuple):
    """These are the searchable pages of a partition, as the index takes them."""

    pages: list[int]
    entries: list[Entry]
    anchors: list[str]


class Filed(NamedTuple):
    """This is all that a build keeps of a partition."""

    entries: Shared
    """Its `Entries`."""
    fingerprints: Shared
    """A `FINGERPRINT` for each page."""
    states: Shared
    """A list with the `PageState` of each entry."""
    verdicts: dict[int, Shared]
    """For each part of the report, a list of them."""
    notes: Shared
    """`PageNotes` on the pages that were not settled. They outlast the rest."""
    anchor_lines: Shared
    """An `ANCHOR_LINE` for each anchor that is new to the index. So do these."""


class SliceTally(NamedTuple):
    """This counts the filters of one slice's searchable pages."""

    host: str
    present: Tally
    new: Tally | None
    """Of those that were not searchable before, in an update."""


class _MinedSlice(NamedTuple):
    host: str
    rows: range
    facets: SiteFacets
    titles: SiteTitles


@dataclass(frozen=True)
class DecidedPartition:
    """This is a partition with the decisions about its pages. Each public method is a task."""

    part: Partition
    selection: Selection
    authority: Scores
    topics: tuple[str, ...]
    reasons: list[tuple[str, ...]]
    """Why each page is on each topic or not."""
    copies: Pages
    """Of these pages, wherever they lie."""
    copied: Numbers
    """The page that stands for each of the `copies`."""
    originals: Pages
    """For each of these pages that is a copy, in turn."""
    anchors: list[Shared]
    """The `PageAnchors` that this build's links give."""
    earlier_anchors: list[Shared]
    """Each gives some by page, and prevails over all before it."""
    mined: dict[int, list[Shared]]
    """For each slice, what mining has found."""

    def tallies(self, was_served: Mask | None) -> list[SliceTally]:
        def count(site: _MinedSlice, which: Mask) -> Tally:
            return tally((self._unfiled[row] for row in site.rows if which[row]), site.facets)

        is_searchable = self.selection.is_searchable
        is_new = None if was_served is None else is_searchable & ~was_served
        return [
            SliceTally(site.host, count(site, is_searchable), None if is_new is None else count(site, is_new))
            for site in self._slices
            if is_searchable[site.rows.start : site.rows.stop].any()
        ]

    def filed(self, schema: FacetSchema, numbers: Numbers, is_settled: Mask, report_parts: int) -> Filed:
        """`numbers` are the pages' in the snapshot."""
        store, entries, verdicts = self.part.store, self._entries(schema), self._verdicts(schema, numbers)
        prints = np.zeros(len(self.part), FINGERPRINT)
        prints[self.selection.is_searchable] = fingerprints(entries.entries)
        own = Shared.several(dict(enumerate((entries, prints, [*map(state_of, entries.entries)]))), store)
        dealt = places_by_group(self.part.keys % report_parts).items()
        by_part = Shared.several({part: [verdicts[row] for row in rows.tolist()] for part, rows in dealt}, store)
        notes, lines = Shared.of(self._notes(~is_settled), store), Shared.of(self._anchor_lines(), store)
        return Filed(own[0], own[1], own[2], by_part, notes, lines)

    def _entries(self, schema: FacetSchema) -> Entries:
        filed = Entries([], [], [])
        for site in self._slices:
            for row in filter(self._unfiled.__contains__, site.rows):
                page, entry = self.part.first + row, self._unfiled[row]
                title, anchors = (
                    site.titles.clean(entry.title, self.part.facts[row].titling),
                    self._anchors.get(page, ""),
                )
                digest = entry.digest ^ (xxh3_64_intdigest(anchors.encode()) if anchors else 0)
                filed.pages.append(page)
                filed.entries.append(schema.apply(replace(entry, title=title, digest=digest), site.facets))
                filed.anchors.append(anchors)
        return filed

    def _verdicts(self, schema: FacetSchema, numbers: Numbers) -> list[Verdict]:
        part, selection, originals = self.part, self.selection, iter(self.originals.urls)
        relevance, supports, spam = selection.relevance.tolist(), selection.supports.tolist(), selection.spam.tolist()

        def verdict(row: int, found: SiteFacets) -> Verdict:
            facts, rejection = part.facts[row], selection.rejections[row]
            if rejection and rejection.reason == COPY:
                rejection = Rejection(COPY, f"of {next(originals)} ({selection.similarity[row]:.0%} alike)")
            elif rejection and rejection.reason == OFF_TOPIC:
                rejection = off_topic(relevance[row], self.reasons[row])
            return Verdict(
                part.urls[row],
                rejection,
                numbers.item(row),
                facts.title,
                tuple(relevance[row]),
                selection.suspicions[row],
                schema.labels(part.urls[row], found),
                tuple(supports[row]),
                spam[row],
                part.columns["is_crawled"].item(row),
                facts.digest,
                part.items[row].summary.fetched_at,
                self.reasons[row],
                facts.length,
            )

        return [verdict(row, site.facets) for site in self._slices for row in site.rows]

    def _notes(self, which: Mask) -> PageNotes:
        rows = np.flatnonzero(which).tolist()
        sketches = SketchTable.of([self.part.facts[row].sketch for row in rows])
        return PageNotes(self.part.keys[rows], sketches, [self._anchors.get(self.part.first + row, "") for row in rows])

    def _anchor_lines(self) -> Rows:
        lines = joined([each.lines for each in self._new_anchors], ANCHOR_LINE)
        lines = lines[~isin(lines["target"], [*self._old_anchors])]
        lines["target"] = self.part.keys[lines["target"] - self.part.first]
        return lines

    @cached_property
    def _slices(self) -> list[_MinedSlice]:
        slices = []
        for number, site in self.part.slices.items():
            mined = [piece.load(self.part.store, Mined) for piece in self.mined[number]]
            facets = merged([each for piece in mined for each in piece.facets])
            slices.append(
                _MinedSlice(site.host, self.part.rows(site), facets, mined[0].titles if mined else SiteTitles())
            )
        return slices

    @cached_property
    def _anchors(self) -> dict[int, str]:
        return {page: text for each in self._new_anchors for page, text in each.texts.items()} | self._old_anchors

    @cached_property
    def _new_anchors(self) -> list[PageAnchors]:
        return [each.load(self.part.store, PageAnchors) for each in self.anchors]

    @cached_property
    def _old_anchors(self) -> dict[int, str]:
        pieces = (each.load(self.part.store, dict[int, str]) for each in self.earlier_anchors)
        return {page: text for piece in pieces for page, text in piece.items()}

    @cached_property
    def _unfiled(self) -> dict[int, Entry]:
        """By row, the entries of the searchable pages. Their filters are so far only those imported with them."""
        part, selection, copies = self.part, self.selection, defaultdict(list)
        for copy, original in enumerate(self.copied.tolist()):
            copies[original - part.first].append(copy)
        relevance, supports = selection.relevance.tolist(), selection.supports.tolist()
        changed_at, checked_at, is_stale = (part.columns[name] for name in ("changed_at", "checked_at", "is_stale"))

        def entry(row: int) -> Entry:
            facts, own_copies = part.facts[row], copies.get(row, ())
            return Entry(
                part.urls[row],
                facts.title,
                facts.lang,
                facts.date,
                facts.filetype,
                _imported_facets([facts, *(self.copies.facts[copy] for copy in own_copies)]),
                digest=facts.digest,
                text_digest=facts.digest,
                changed_at=changed_at.item(row),
                checked_at=checked_at.item(row),
                relevance=max(compress(relevance[row], supports[row])),
                topics=tuple(compress(self.topics, supports[row])),
                authority=self.authority.item(row),
                spam=selection.spam.item(row),
                is_list=facts.is_list,
                stale=is_stale.item(row),
                translation_of=facts.translation_of,
                copies=tuple(self.copies.urls[copy] for copy in own_copies),
            )

        return {row: entry(row) for row in np.flatnonzero(selection.is_searchable).tolist()}


def _imported_facets(group: list[Facts]) -> Facets:
    """The facets that came with a document and its copies. What an HTML page declares is mined with its site."""
    facets: Facets = {}
    for facts in group:
        if not facts.has_outline:
            for name, values in facts.facets.items():
                facets[name] = tuple(dict.fromkeys(facets.get(name, ()) + values))
    return facets
