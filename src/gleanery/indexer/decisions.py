"""A build decides about its pages by these steps, which are the same for a full build and for an update."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gleanery.errors import NothingToIndexError
from gleanery.facets.schema import FacetSchema, Tally
from gleanery.index.arrays import isin
from gleanery.indexer.authority import LinkScores, score_links
from gleanery.indexer.baseline import PageColumns, PageNotes
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus, Numbering
from gleanery.indexer.entries import DecidedPartition, Filed
from gleanery.indexer.facets import Filters, find_filters, site_tallies
from gleanery.indexer.links import PartitionedLinks, find_links
from gleanery.indexer.loss_guard import Shortfall, are_withdrawn, check_loss
from gleanery.indexer.relevance import Relevance
from gleanery.indexer.selection import COPY, OFF_TOPIC, SPAM, Selection, select
from gleanery.indexer.tasks import Shared, Tasks
from gleanery.indexer.workload import Workload
from gleanery.store.snapshots import Manifest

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
    removed: set[int] | None
    """The URL keys of the pages that an update takes out of the index. None means that everything is `filed`."""
    lapsed: set[int]
    """Those of them that nobody took down: they have gone from the web, or are now judged differently."""
    pages: PageColumns
    """Of the whole snapshot."""
    shortfall: Shortfall


def decide(work: Workload, previous: Manifest | None, config: BuildConfig, tasks: Tasks, *, force: bool) -> Decisions:
    corpus, numbering = work.corpus, Shared.of(work.corpus.numbering, tasks.store)
    links = find_links(corpus, numbering, tasks)
    selection, topics = select(work, links, numbering, config, tasks)
    shortfall = check_loss(previous, work, selection, config) if previous and not force else ()
    if not selection.is_searchable.any():
        _check_emptiness(work, previous, selection, config, force)

    scores = score_links(work, links, selection, tasks)
    filters = find_filters(work, selection.kept, numbering, tasks)
    partitions = list(_decided_partitions(work, selection, scores, filters, config, tasks))
    pages, removed, lapsed, was_served = _page_columns(corpus, selection, scores), None, set[int](), None
    if work.baseline:
        served = work.baseline.pages.keys[work.baseline.pages.is_searchable]
        was_served = isin(corpus.keys, served)
        pages = work.baseline.pages.updated(work.covered, pages)
        left_out = np.setdiff1d(work.covered, corpus.keys[selection.is_searchable])
        judged = corpus.keys[selection.rejected_as(SPAM, OFF_TOPIC, COPY)]
        has_lapsed = isin(left_out, np.append(judged, corpus.stub_keys[~corpus.stubs["is_deleted"]]))
        # A page that is taken down after it has lapsed is no longer served, but its text may linger.
        removed = set(left_out[isin(left_out, served) | ~has_lapsed].tolist())
        lapsed = removed.intersection(left_out[has_lapsed].tolist())

    tasks.begin("Filing the pages")
    jobs = [(each, None if was_served is None else was_served[each.part.run]) for each in partitions]
    tallies = site_tallies(work, chain.from_iterable(tasks.map(DecidedPartition.tallies, jobs)))
    schema = FacetSchema(tallies, config.facets)
    numbers = pages.rows_of(corpus.keys)
    filings = [(each, schema, numbers[each.part.run], work.is_settled[each.part.run]) for each in partitions]
    filed = list(tasks.map(DecidedPartition.filed, filings))
    return Decisions(links, topics, filters, tallies, schema, filed, removed, lapsed, pages, shortfall)


def _decided_partitions(
    work: Workload, selection: Selection, scores: LinkScores, filters: Filters, config: BuildConfig, tasks: Tasks
) -> Iterator[DecidedPartition]:
    corpus, kept = work.corpus, selection.kept
    copies = np.flatnonzero(kept != np.arange(len(corpus)))
    by_original = copies[kept[copies].argsort(kind="stable")]
    originals, earlier_anchors = kept[by_original], _earlier_anchors(work)
    for number, part in enumerate(corpus.partitions):
        bounds = part.run.start, part.run.stop
        own_copies = by_original[slice(*originals.searchsorted(bounds))]
        anchors = {page: earlier_anchors[page] for page in range(*bounds) if page in earlier_anchors}
        yield DecidedPartition(
            part,
            selection.of(part.run),
            scores.authority[part.run],
            config.topic_names,
            corpus.take(own_copies),
            kept[own_copies],
            corpus.take(kept[copies[slice(*copies.searchsorted(bounds))]]),
            scores.anchors.get(number, []),
            Shared.of(anchors, tasks.store),
            {own: filters.by_slice[own] for own in part.slices},
        )


def _earlier_anchors(work: Workload) -> dict[int, str]:
    if not work.baseline:
        return {}
    anchors: dict[int, str] = {}
    own = Numbering.made(work.corpus.keys)
    for shared in work.baseline.notes:
        notes = shared.load(work.corpus.cache.store, PageNotes)
        pages = own.of(notes.keys)
        found = ((pages.item(row), notes.anchors[row]) for row in np.flatnonzero(pages != NOWHERE).tolist())
        anchors |= {page: text for page, text in found if text}
    return anchors


def _page_columns(corpus: Corpus, selection: Selection, scores: LinkScores) -> PageColumns:
    keys, parents = corpus.keys.copy(), corpus.columns["parent"]
    moved_to = corpus.numbering.of(parents)
    return PageColumns(
        keys,
        keys[selection.kept],
        np.where(moved_to == NOWHERE, parents, keys[moved_to]),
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
    others_stay = previous and previous.pages != sum(1 for _ in work.served())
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
