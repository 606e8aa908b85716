"""The pipeline leads from the archive to a published snapshot."""

import logging
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial
from math import inf
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gleanery.errors import FormatError, NothingToIndexError
from gleanery.index.layout import Header, files_of
from gleanery.indexer.anchor_sources import AnchorSources
from gleanery.indexer.baseline import Baseline, build_version, joined_notes
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.decisions import Decisions, decide
from gleanery.indexer.indexing import index_writer, write_index, write_purged
from gleanery.indexer.loss_guard import LossError
from gleanery.indexer.parsing import with_parsed_archive
from gleanery.indexer.removals import keys_of
from gleanery.indexer.report import Learnt, Report
from gleanery.indexer.report_files import update_report, write_report
from gleanery.indexer.repository import write_repository
from gleanery.indexer.restoration import deleted_keys, holds_withdrawn_pages, restoring_workload
from gleanery.indexer.segments import IndexWriter
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.verdicts import lessons, verdicts
from gleanery.indexer.workload import Workload, full_workload, update_workload
from gleanery.parse.cache import DamagedCacheError, ParseCache
from gleanery.parse.compaction import drop_superseded, erase, join_small_files
from gleanery.store.changes import ChangeLog, PageState
from gleanery.store.folder import Folder, name_beside, timestamp_of
from gleanery.store.publisher import Publisher
from gleanery.store.snapshots import (
    CATALOG,
    REPOSITORY,
    SEARCH_OPTIONS,
    File,
    HeldError,
    Manifest,
    Snapshots,
    UnusableSnapshotError,
    read_manifest,
    verify,
)

log = logging.getLogger(__name__)

FEW_PAGES = 1000
"""A full build of fewer is so quick that they always get one."""


@dataclass(frozen=True, slots=True)
class Pipeline:
    """A pipeline builds and publishes one project's snapshots. Its caller holds the lock for building."""

    folder: Folder
    cache: ParseCache
    config: BuildConfig
    tasks: Tasks
    publisher: Publisher

    def build(self, *, force: bool = False, ends_rollback: bool = False) -> Manifest:
        """Publish what the archive holds. `force` publishes whatever is lost."""

        def attempt() -> Manifest:
            erase(self.cache, keys_of(self.config.options.erase))
            if not ends_rollback:
                self._snapshots.refuse_if_held()
            manifest = self._publish(*self._plan(force), force=force, despite_hold=ends_rollback)
            return attempt() if manifest.updated_since == 0 or manifest.is_interim else manifest

        try:
            manifest = with_parsed_archive(self.cache, self.tasks, attempt)
        except (HeldError, LossError):
            # Whatever else is held back, a page that the operator takes down comes down.
            if current := self._snapshots.current():
                # A rollback may be meant to undo the deletions that came before it.
                since = self._snapshots.held_since() or timestamp_of(current.name)
                if holds_withdrawn_pages(current, self.config, deleted_keys(self.cache, since)):
                    self.restore(current, exactly=True, deleted_since=since)
            raise
        if ends_rollback:
            self._snapshots.release()
        return manifest

    def restore(self, original: Path, *, exactly: bool = False, deleted_since: float = inf) -> Manifest:
        """Make a snapshot again in its own place among the others, and serve it."""

        def attempt() -> Manifest:
            erase(self.cache, keys_of(self.config.options.erase))
            work = restoring_workload(
                self.cache, original, self.config, self.tasks, exactly=exactly, deleted_since=deleted_since
            )
            return self._publish(work, None, despite_hold=True)

        before = self._snapshots.manifests().get(original)
        manifest = with_parsed_archive(self.cache, self.tasks, attempt)
        # If the archive has lost pages, the original may hold the last of them.
        if exactly or before is None or manifest.pages >= before.pages:
            self._snapshots.discard(original)
            self.publisher.depot.sweep(self._snapshots)
        return manifest

    @property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.folder.snapshots)

    @property
    def _writer(self) -> IndexWriter:
        return index_writer(self.config, self.tasks, local_index=self.publisher.local_index)

    @property
    def _baseline_file(self) -> Path:
        return self.folder.derived / "baseline"

    def _plan(self, force: bool) -> tuple[Workload, Path | None]:
        """The work, and the snapshot to start from."""
        previous = self._snapshots.current()
        try:
            if previous and not Report.exists(previous):
                raise UnusableSnapshotError(f"The snapshot {previous} has lost its report.")
            if previous and (update := self._update_of(previous)):
                return update, previous
            if previous:
                self._verify_thoroughly(previous)
        except FormatError as error:
            unusable, previous = previous, None
            # The loss guard needs something to compare with.
            if isinstance(error, UnusableSnapshotError) and unusable in self._snapshots.published() and not force:
                with suppress(NothingToIndexError):
                    previous = self.folder.snapshots / self.restore(unusable).id
        drop_superseded(self.folder.archive, self.cache)
        return full_workload(self.cache, previous, self.tasks), previous

    def _verify_thoroughly(self, snapshot: Path) -> None:
        self.tasks.begin("Checking the last snapshot")
        files = [*verify(snapshot, thorough=True).elsewhere.values()]
        if not all(self.tasks.runner.map(self.publisher.depot.is_sound, files, self.tasks.ticker(len(files)))):
            raise UnusableSnapshotError(f"The storage has lost or damaged a file of the snapshot {snapshot.name}.")

    def _update_of(self, current: Path) -> Workload | None:
        version = build_version(self.cache, self.config)
        baseline = Baseline.load(self._baseline_file, current.name, version, self.tasks)
        if baseline is None or not ChangeLog(self.folder.state).ends_with(current.name):
            return None
        self.publisher.depot.verify(verify(current))
        return update_workload(self.cache, current, baseline, self.config, self.tasks)

    def _publish(
        self, work: Workload, previous: Path | None, *, force: bool = False, despite_hold: bool = False
    ) -> Manifest:
        config, snapshots, tasks = self.config, self._snapshots, self.tasks
        before = read_manifest(previous) if previous else None
        with work.report or nullcontext():
            decided = decide(work, before, config, tasks, force=force)
            learnt = lessons(
                config.topic_names, decided, work.report.lessons() if work.baseline and work.report else None
            )

        # A deleted page comes down first. Finding the pages that have its words, and indexing them, can take longer.
        earlier = work.baseline.anchors if work.baseline else AnchorSources()
        sources = earlier.with_lines([each.anchor_lines for each in decided.filed], tasks.store)
        anchors = cache(partial(sources.after_deleting, work.deleted, tasks.store))

        private = bool(decided.pages.is_private.any())
        # A segment may hold an earlier edition of a page, which may be private or erased.
        if before and (before.private > private or before.erasures != config.erasures):
            previous = None
        with snapshots.draft() as draft:
            taken_down = self._write(draft, previous, work, decided, learnt) - decided.lapsed
            count = int(decided.pages.is_searchable.sum())
            manifest = snapshots.describe(draft, _segment_files(draft), count, config.topic_names, private)
            manifest = replace(manifest, shortfall=decided.shortfall, erasures=config.erasures)
            if work.baseline and before:
                since = 0 if work.is_stopgap else before.updated_since or manifest.built_at
                manifest = replace(manifest, updated_since=since, is_interim=bool(taken_down or len(anchors().owed)))
            if work.replaces:
                original = snapshots.manifests().get(work.replaces, manifest)
                manifest = replace(manifest, id=name_beside(work.replaces.name), shortfall=original.shortfall)
            states = (each for filed in decided.filed for each in filed.states.load(tasks.store, list[PageState]))
            ChangeLog(self.folder.state).record(manifest.id, states, decided.removed)
            self._serve(draft, manifest, despite_hold)
        if taken_down:
            manifest = self._purge(manifest, taken_down, work, despite_hold, is_interim=len(anchors().owed) > 0)
        tasks.forget(but=self._leave_baseline(manifest, work, decided, anchors()))
        self.publisher.depot.sweep(snapshots)
        return manifest

    def _serve(self, draft: Path, manifest: Manifest, despite_hold: bool) -> None:
        serve = partial(self._snapshots.publish, draft, manifest, despite_hold=despite_hold)
        self.publisher.switch(draft, manifest, serve)

    def _purge(
        self, interim: Manifest, keys: set[int], work: Workload, despite_hold: bool, *, is_interim: bool
    ) -> Manifest:
        """Replace an interim snapshot with one in which nothing is left of these pages."""
        snapshots, source = self._snapshots, self.folder.snapshots / interim.id
        self.tasks.begin("Purging deleted pages")
        with snapshots.draft() as draft:
            snapshots.carry_over(source, draft, but=CATALOG)
            write_purged(self._writer, draft / CATALOG, source / CATALOG, keys, work.corpus)
            own = snapshots.describe(draft, _segment_files(draft), interim.pages, interim.topics, interim.private)
            manifest = replace(interim, id=own.id, files=own.files, elsewhere=own.elsewhere, is_interim=is_interim)
            ChangeLog(self.folder.state).record(manifest.id, (), ())
            self._serve(draft, manifest, despite_hold)
        return manifest

    def _write(
        self, draft: Path, previous: Path | None, work: Workload, decided: Decisions, learnt: Learnt
    ) -> set[int]:
        """Give the URL keys of the pages that have gone, but whose text lingers in the index."""
        corpus, tasks = work.corpus, self.tasks
        tasks.begin("Writing the index")
        lingering = write_index(self._writer, draft / CATALOG, previous and previous / CATALOG, corpus, decided)
        tasks.begin("Publishing")
        write_repository(draft / REPOSITORY, decided.pages)
        (draft / SEARCH_OPTIONS).write_bytes(msgspec.json.encode(self.config.search))
        if work.baseline and previous:
            update_report(draft, previous, work.covered, verdicts(corpus, decided), learnt, tasks.store)
        else:
            write_report(draft, decided.report_parts, verdicts(corpus, decided), learnt, decided.links.pairs(), tasks)
        for sentence in learnt.facets.ignored:
            log.warning("%s", sentence)
        return lingering

    def _leave_baseline(
        self, manifest: Manifest, work: Workload, decided: Decisions, anchors: AnchorSources
    ) -> set[str]:
        """Give the tasks' files that it needs. Verdicts taken over from another snapshot are no base for more."""
        self._baseline_file.unlink(missing_ok=True)
        earlier, store = work.baseline, self.cache.store
        with suppress(DamagedCacheError):
            # A project that only imports has no crawl to compact its archive.
            applied = join_small_files(self.cache, list(work.corpus.records.sources))
            if len(decided.pages.keys) >= FEW_PAGES and not work.replaces:
                baseline = Baseline(
                    manifest.id,
                    build_version(self.cache, self.config),
                    applied,
                    work.drift,
                    decided.pages,
                    joined_notes([*(earlier.notes if earlier else ()), *(each.notes for each in decided.filed)], store),
                    anchors,
                    decided.filters.sites,
                    decided.tallies,
                    decided.topics.fit,
                    list(work.corpus.diverted),
                    self.config.options.remove,
                )
                baseline.save(self._baseline_file)
                return baseline.files()
        return set()


def _segment_files(snapshot: Path) -> dict[str, File]:
    return {f"{CATALOG}/{name}": file for name, file in files_of(Header.read(snapshot / CATALOG).segments).items()}
