"""A build decides about its pages by these steps, which are the same for a full build and for an update."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gleanery.errors import NothingToIndexError
from gleanery.facets.schema import FacetSchema, Tally
from gleanery.index.arrays import NOWHERE, isin
from gleanery.indexer.anchor_sources import without
from gleanery.indexer.authority import LinkScores, score_links
from gleanery.indexer.baseline import PageColumns, PageNotes
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, places_by_range
from gleanery.indexer.entries import DecidedPartition, Filed
from gleanery.indexer.facets import Filters, find_filters, site_tallies
from gleanery.indexer.links import PartitionedLinks, find_links
from gleanery.indexer.loss_guard import Shortfall, are_withdrawn, check_loss
from gleanery.indexer.relevance import Relevance
from gleanery.indexer.report_files import part_count
from gleanery.indexer.selection import COPY, OFF_TOPIC, SPAM, Selection, select
from gleanery.indexer.shared import Shared, SharedNumbering
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload
from gleanery.runners.batches import Lazy
from gleanery.store.snapshots import Manifest
from gleanery.store.spill import spilled

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Decisions:
    """A snapshot is written from these decisions."""

    links: PartitionedLinks
    topics: Relevance
    filters: Filters
    tallies: dict[str, Tally]
    schema: FacetSchema
    filed: list[Filed]
    """For each partition."""
    report_parts: int
    removed: set[int] | None
    """The URL keys of the pages that an update takes out of the index. None means that everything is `filed`."""
    lapsed: set[int]
    """Those of them that nobody took down: they have gone from the web, or are now judged differently."""
    pages: PageColumns
    """Of the whole snapshot."""
    shortfall: Shortfall


def decide(work: Workload, previous: Manifest | None, config: BuildConfig, tasks: Tasks, *, force: bool) -> Decisions:
    corpus, numbering = work.corpus, SharedNumbering.of(work.corpus.numbering, tasks.store)
    links = find_links(corpus, numbering, tasks)
    selection, topics = select(work, links, numbering, config, tasks)
    shortfall = check_loss(previous, work, selection, config) if previous and not force else ()
    if not selection.is_searchable.any():
        _check_emptiness(work, previous, selection, config, force)

    scores = score_links(work, links, selection, tasks)
    filters = find_filters(work, selection.kept, numbering, tasks)
    partitions = _decided_partitions(work, selection, topics, scores, filters, config)
    pages, removed, lapsed, was_served = _page_columns(corpus, selection, scores), None, set[int](), None
    if work.baseline:
        served = work.baseline.pages.keys[work.baseline.pages.is_searchable]
        was_served = isin(corpus.keys, served)
        pages = work.baseline.pages.updated(work.covered, pages, tasks.spill_folder)
        left_out = np.setdiff1d(work.covered, corpus.keys[selection.is_searchable])
        judged = corpus.keys[selection.rejected_as(SPAM, OFF_TOPIC, COPY)]
        has_lapsed = isin(left_out, np.append(judged, corpus.stub_keys[~corpus.stubs["is_deleted"]]))
        # A page that is taken down after it has lapsed is no longer served, but its text may linger.
        removed = set(left_out[isin(left_out, served) | ~has_lapsed].tolist())
        lapsed = removed.intersection(left_out[has_lapsed].tolist())

    tasks.begin("Filing the pages")
    jobs = Lazy(lambda each: (each, None if was_served is None else was_served[each.part.run]), partitions)
    tallies = site_tallies(work, chain.from_iterable(tasks.map(DecidedPartition.tallies, jobs)))
    schema = FacetSchema(tallies, config.facets)
    numbers = pages.rows_of(corpus.keys) if work.baseline else np.arange(len(corpus), dtype=np.int32)
    parts = work.report.part_count if work.baseline and work.report else part_count(len(corpus) + len(corpus.stubs))
    filings = Lazy(lambda own: (own, schema, numbers[own.part.run], work.is_settled[own.part.run], parts), partitions)
    filed = list(tasks.map(DecidedPartition.filed, filings))
    return Decisions(links, topics, filters, tallies, schema, filed, parts, removed, lapsed, pages, shortfall)


def _decided_partitions(
    work: Workload, selection: Selection, topics: Relevance, scores: LinkScores, filters: Filters, config: BuildConfig
) -> Sequence[DecidedPartition]:
    corpus, kept = work.corpus, selection.kept
    copies = np.flatnonzero(kept != np.arange(len(corpus), dtype=np.int32))
    by_original = copies[kept[copies].argsort(kind="stable")]
    originals, earlier_anchors = kept[by_original], _earlier_anchors(work)

    def decided(number: int) -> DecidedPartition:
        part = corpus.partitions[number]
        bounds = np.array((part.run.start, part.run.stop), np.int32)
        own_copies = by_original[slice(*originals.searchsorted(bounds))]
        return DecidedPartition(
            part,
            selection.of(part.run),
            scores.authority[part.run],
            config.topic_names,
            topics.reasons.take(part.run),
            corpus.take(own_copies),
            kept[own_copies],
            corpus.take(kept[copies[slice(*copies.searchsorted(bounds))]]),
            scores.anchors.get(number, []),
            earlier_anchors.get(number, []),
            {own: filters.by_slice[own] for own in part.slices},
        )

    return Lazy(decided, range(len(corpus.partitions)))


def _earlier_anchors(work: Workload) -> dict[int, list[Shared]]:
    """By partition. An update leaves a page's anchors as they were, but for those that deleted pages gave it."""
    corpus, found = work.corpus, defaultdict[int, list[Shared]](list)
    if not work.baseline:
        return found
    struck = work.baseline.anchors.struck_from(corpus.keys)
    for shared in work.baseline.notes:
        notes = shared.load(corpus.cache.store, PageNotes)
        pages, anchors = corpus.find(notes.keys), defaultdict[int, dict[int, str]](dict)
        rows = np.flatnonzero(pages != NOWHERE)
        for number, own in places_by_range(corpus.firsts, pages[rows]).items():
            for row in rows[own].tolist():
                if text := without(notes.anchors[row], struck.get(notes.keys.item(row))):
                    anchors[number][pages.item(row)] = text
        for number, piece in Shared.several(anchors, corpus.cache.store).items():
            found[number].append(piece)
    return found


def _page_columns(corpus: Corpus, selection: Selection, scores: LinkScores) -> PageColumns:
    keys, parents = spilled(corpus.keys.copy(), corpus.spill_folder), corpus.columns["parent"]
    moved_to = corpus.numbering.of(parents)
    return PageColumns(
        keys,
        spilled(keys[selection.kept], corpus.spill_folder),
        spilled(np.where(moved_to == NOWHERE, parents, keys[moved_to]), corpus.spill_folder),
        selection.relevance,
        selection.supports,
        scores.authority,
        selection.is_searchable,
        corpus.columns["is_private"],
    )


def _check_emptiness(
    work: Workload, previous: Manifest | None, selection: Selection, config: BuildConfig, force: bool
) -> None:
    """Refuse to publish a snapshot with no pages, unless that is the operator's wish."""
    others_stay = previous and previous.pages != sum(len(keys) for keys, _ in work.served())
    if others_stay or (work.replaces and (config.options.remove or work.corpus.stubs["is_deleted"].any())):
        return
    if not (previous and (force or are_withdrawn(work, selection, config))):
        raise NothingToIndexError(_why_empty(work.corpus, selection))
    if force:
        log.warning("%s", _why_empty(work.corpus, selection))


def _why_empty(corpus: Corpus, selection: Selection) -> str:
    if not len(corpus):
        return "The archive holds no pages. Run `gleanery crawl` or `gleanery import` first."
    reasons = Counter(rejection.reason for rejection in selection.rejections)
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    if OFF_TOPIC not in reasons:
        return f"None of the {len(corpus)} pages can be searchable ({counts}). `gleanery why` explains each."
    closest = int(selection.relevance.max(axis=1).argmax())
    return (
        f"Nothing is on topic among the {len(corpus)} pages ({counts}). The closest is "
        f"{corpus.url(closest)}, at {selection.relevance.max():.2f}. Reword the topic, or add closer pages."
    )
