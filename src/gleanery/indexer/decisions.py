"""A build decides about its pages by these steps, which are the same for a full build and for an update."""

import logging
from collections import Counter
from dataclasses import dataclass

from gleanery import urls
from gleanery.errors import NothingToIndexError
from gleanery.indexer.authority import LinkScores, score_links
from gleanery.indexer.baseline import PageColumns
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.entries import entries, page_columns
from gleanery.indexer.facets import Filters, find_filters
from gleanery.indexer.links import LinkGraph, find_links
from gleanery.indexer.loss_guard import Shortfall, are_withdrawn, check_loss
from gleanery.indexer.selection import OFF_TOPIC, Selection, select
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload
from gleanery.records import Entry
from gleanery.store.snapshots import Manifest

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Decisions:
    """A snapshot is written from these decisions."""

    links: LinkGraph
    selection: Selection
    scores: LinkScores
    filters: Filters
    entries: list[Entry]
    """Of the workload's searchable pages."""
    removed: set[int] | None
    """The URL keys of the pages that an update takes out of the index. None means that `entries` is everything."""
    pages: PageColumns
    """Of the whole snapshot."""
    shortfall: Shortfall


def decide(work: Workload, previous: Manifest | None, config: BuildConfig, tasks: Tasks, *, force: bool) -> Decisions:
    corpus, baseline = work.corpus, work.baseline
    links = find_links(corpus, tasks)
    selection = select(corpus, links, config, tasks, work.settled, baseline.topic_fit if baseline else None)

    shortfall = check_loss(previous, work.served, corpus, selection, config) if previous and not force else ()
    is_empty = not (selection.searchable or (work.replaces and config.options.remove)) and (
        previous is None or previous.pages == len(work.served)
    )
    if is_empty and not (previous and (force or are_withdrawn(work.served, corpus, selection, config))):
        raise NothingToIndexError(_why_empty(corpus, selection))
    if is_empty and force:
        log.warning("%s", _why_empty(corpus, selection))

    scores = score_links(work, links, selection, tasks)
    unfiled = entries(corpus, selection, scores, config.topic_names)
    filters = find_filters(work, selection, unfiled, config.facets, tasks)
    pages, removed = page_columns(corpus, selection, scores), None
    if baseline:
        removed = {urls.key(verdict.url) for verdict in work.served} - set(pages.keys[pages.is_searchable].tolist())
        pages = baseline.pages.updated(work.covered, pages)
    return Decisions(links, selection, scores, filters, [*map(filters.apply, unfiled)], removed, pages, shortfall)


def _why_empty(corpus: Corpus, selection: Selection) -> str:
    if not len(corpus):
        return "The archive holds no pages. Run `gleanery crawl` or `gleanery import` first."
    reasons = Counter(rejection.reason for rejection in selection.rejections.values())
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    if OFF_TOPIC not in reasons:
        return f"None of the {len(corpus)} pages can be searchable ({counts}). `gleanery why` explains each."
    relevance = selection.relevance.max(axis=1)
    return (
        f"Nothing is on topic among the {len(corpus)} pages ({counts}). The closest is "
        f"{corpus.urls[relevance.argmax()]}, at {relevance.max():.2f}. Reword the topic, or start from closer seeds."
    )
