"""From the archive to a published snapshot."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from gleanery.browse.relevance_index import RelevanceIndex
from gleanery.errors import FormatError, NothingToIndexError
from gleanery.fetch.options import MIB
from gleanery.index.writer import CatalogPlan
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.entries import entries, standing
from gleanery.indexer.facets import find_filters
from gleanery.indexer.links import find_links
from gleanery.indexer.loss_guard import Shortfall, are_withdrawn, check_loss
from gleanery.indexer.parsing import with_parsed_archive
from gleanery.indexer.removals import keys_of
from gleanery.indexer.report import Report, Verdict, write_report
from gleanery.indexer.restoration import restored_corpus
from gleanery.indexer.segments import lexicon, write_index
from gleanery.indexer.selection import OFF_TOPIC, Selection, select
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.verdicts import lessons, verdicts
from gleanery.parse.cache import ParseCache
from gleanery.parse.compaction import erase
from gleanery.runners.runner import Runner
from gleanery.store.snapshots import (
    CATALOG,
    REPOSITORY,
    SEARCH_OPTIONS,
    Manifest,
    Snapshots,
    read_manifest,
    verify,
)


def build(
    cache: ParseCache,
    snapshots: Snapshots,
    config: BuildConfig,
    runner: Runner,
    *,
    force: bool = False,
    ends_rollback: bool = False,
) -> Manifest:
    """Publish what the archive holds. The caller holds the lock for building. `force` publishes whatever is lost."""

    def attempt() -> Manifest:
        erase(cache, keys_of(config.options.erase))
        if not ends_rollback:
            snapshots.refuse_if_held()
        return _Build(snapshots, config, runner, Corpus(cache)).run(
            _previous(snapshots), force=force, despite_hold=ends_rollback
        )

    manifest = with_parsed_archive(cache, runner, attempt)
    if ends_rollback:
        snapshots.release()
    return manifest


def restore(cache: ParseCache, snapshots: Snapshots, config: BuildConfig, runner: Runner, unusable: Path) -> Manifest:
    """Put a snapshot with the same pages in the place of one that is damaged or in an older format."""

    def attempt() -> Manifest:
        erase(cache, keys_of(config.options.erase))
        corpus, settled = restored_corpus(cache, unusable, config)
        return _Build(snapshots, config, runner, corpus, settled).run(None, despite_hold=True)

    return with_parsed_archive(cache, runner, attempt)


class _Build:
    """One pass over a corpus: select its pages, describe them, and write and publish a snapshot."""

    def __init__(
        self,
        snapshots: Snapshots,
        config: BuildConfig,
        runner: Runner,
        corpus: Corpus,
        settled: Mapping[int, Verdict] | None = None,
    ) -> None:
        self._snapshots, self._config, self._corpus, self._settled = snapshots, config, corpus, settled or {}
        self._tasks = Tasks(runner, corpus.cache.store, config.options.task_mib * MIB)

    def run(self, previous: Path | None, *, force: bool = False, despite_hold: bool = False) -> Manifest:
        snapshots, config, corpus, tasks = self._snapshots, self._config, self._corpus, self._tasks
        links = find_links(corpus, tasks)
        selection = select(corpus, links, config, tasks, self._settled)

        shortfall: Shortfall = ()
        may_be_empty = force and previous is not None
        if previous and not force:
            with Report(previous) as report:
                served = list(report.searchable())
            shortfall = check_loss(read_manifest(previous), served, corpus, selection, config)
            may_be_empty = not selection.searchable and are_withdrawn(served, corpus, selection, config)
        if not (selection.searchable or may_be_empty):
            raise NothingToIndexError(_why_empty(corpus, selection))

        topics = tuple(topic.name for topic in config.topics)
        private = any(summary.private for summary in corpus.summaries)
        erasures = xxh3_64_hexdigest(repr(sorted(config.options.erase)).encode()) if config.options.erase else ""
        # A segment may hold an earlier edition of a page, which may be private or erased.
        if previous and ((known := read_manifest(previous)).private > private or known.erasures != erasures):
            previous = None

        filters = find_filters(corpus, selection, config.facets, tasks)
        by_links = standing(corpus, links, selection, tasks)
        catalog = CatalogPlan(
            entries(corpus, selection, filters, by_links, topics),
            config.index,
            config.options.model or None,
            lexicon(config.topics),
            previous and previous / CATALOG,
        )
        with snapshots.draft() as draft:
            write_index(draft / CATALOG, catalog, corpus, selection.searchable, by_links.anchors, tasks)
            _write_repository(draft / REPOSITORY, corpus, selection)
            (draft / SEARCH_OPTIONS).write_bytes(msgspec.json.encode(config.search))
            learnt = lessons(topics, selection, filters)
            write_report(draft, verdicts(corpus, selection, filters), learnt, links.sources, links.targets)
            manifest = snapshots.describe(draft, previous, len(selection.searchable), topics, private)
            manifest = replace(manifest, shortfall=shortfall, erasures=erasures)
            snapshots.publish(draft, manifest, despite_hold=despite_hold)
        tasks.forget()
        return manifest


def _previous(snapshots: Snapshots) -> Path | None:
    """The snapshot being served, unless it is damaged or in another format. Then the archive has all that it had."""
    with suppress(FormatError):
        if (current := snapshots.current()) and verify(current, thorough=True):
            return current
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
