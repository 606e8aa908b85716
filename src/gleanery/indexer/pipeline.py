"""From the archive to a published snapshot."""

import time
from collections import Counter
from contextlib import suppress
from functools import partial
from math import ceil
from pathlib import Path

import msgspec
import numpy as np

from gleanery.browse.relevance_index import RelevanceIndex
from gleanery.errors import GleaneryError, NothingToIndexError
from gleanery.fetch.options import MIB
from gleanery.index.writer import CatalogPlan
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.entries import entries, standing
from gleanery.indexer.facets import find_filters
from gleanery.indexer.links import find_links
from gleanery.indexer.loss_guard import check_loss
from gleanery.indexer.report import Report, write_report
from gleanery.indexer.segments import lexicon, write_index
from gleanery.indexer.selection import OFF_TOPIC, Selection, select
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.verdicts import lessons, verdicts
from gleanery.parse.backlog import catch_up
from gleanery.parse.cache import ParseCache
from gleanery.runners.runner import Runner, run
from gleanery.runners.workers import cores
from gleanery.store.archive import Source
from gleanery.store.snapshots import (
    CATALOG,
    FORMAT,
    REPOSITORY,
    SEARCH_OPTIONS,
    Manifest,
    Snapshots,
    list_files,
    verify,
)


def build(
    cache: ParseCache, snapshots: Snapshots, plan: BuildConfig, runner: Runner, *, force: bool = False
) -> Manifest:
    """The caller holds the project's lock. `force` publishes whatever is lost."""
    _read_archive(cache, runner)
    tasks = Tasks(runner, cache.store, plan.options.task_mib * MIB)
    corpus = Corpus(cache)
    links = find_links(corpus, tasks)
    selection = select(corpus, links, plan, tasks)

    previous = _usable(snapshots.current())
    if previous and not force:
        check_loss(previous, corpus, selection, plan)
    if not (selection.searchable or (force and previous)):
        raise NothingToIndexError(_why_empty(corpus, selection))

    topics = tuple(topic.name for topic in plan.topics)
    filters = find_filters(corpus, selection, plan.facets, tasks)
    by_links = standing(corpus, links, selection, tasks)
    catalog = CatalogPlan(
        entries(corpus, selection, filters, by_links, topics),
        plan.index,
        plan.options.model or None,
        lexicon(plan.topics),
        previous and previous / CATALOG,
    )
    with snapshots.draft() as draft:
        write_index(draft / CATALOG, catalog, corpus, selection.searchable, by_links.anchors, tasks)
        _write_repository(draft / REPOSITORY, corpus, selection)
        (draft / SEARCH_OPTIONS).write_bytes(msgspec.json.encode(plan.search))
        learnt = lessons(topics, selection, filters)
        write_report(draft, verdicts(corpus, selection, filters), learnt, links.sources, links.targets)
        private = any(summary.private for summary in corpus.summaries)
        files = list_files(draft, previous)
        manifest = Manifest(FORMAT, snapshots.next_id(), time.time(), len(selection.searchable), topics, private, files)
        snapshots.release()
        snapshots.publish(draft, manifest)
    tasks.forget()
    return manifest


def _read_archive(cache: ParseCache, runner: Runner) -> None:
    unread = sorted(cache.unread(), key=lambda source: source.size, reverse=True)
    runner.map(partial(_read_source, cache, len(unread)), unread)


def _read_source(cache: ParseCache, source_count: int, source: Source) -> None:
    """Where files are too few to keep the cores busy, each takes several."""
    run(catch_up(cache, [source], processes=min(cores(), ceil(2 * cores() / source_count))))


def _usable(snapshot: Path | None) -> Path | None:
    """A snapshot that is damaged or in another format is only no help: the archive has all that it had."""
    with suppress(GleaneryError, FileNotFoundError):
        if snapshot and verify(snapshot, thorough=True):
            with Report(snapshot):
                return snapshot
    return None


def _write_repository(folder: Path, corpus: Corpus, selection: Selection) -> None:
    is_searchable = np.zeros(len(corpus), bool)
    is_searchable[selection.searchable] = True
    parents = np.array([corpus.number(summary.via) for summary in corpus.summaries], np.int32)
    relevance_index = RelevanceIndex.build(
        selection.relevance, selection.assessment.supports & is_searchable[:, None], parents
    )
    folder.mkdir()
    for name, array in (relevance_index.to_arrays() | {"entries": is_searchable.cumsum(dtype=np.int32) - 1}).items():
        np.save(folder / name, array)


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
