"""The indexer is the writing half of a project: builds, rollbacks, erasures, and the lock that a crawl takes too."""

import errno
import logging
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery import urls
from gleanery.errors import GleaneryError, UsageError
from gleanery.fetch.options import MIB
from gleanery.parse.cache import ParseCache
from gleanery.parse.config import ParseConfig
from gleanery.progress import Watch, silent
from gleanery.project.crawl_config import crawl_config
from gleanery.project.tokens import own_token
from gleanery.project.topics import topics_and_marks
from gleanery.runners.blocking import off_the_loop
from gleanery.runners.runner import open_runner
from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.store import archive
from gleanery.store.depot import Depot
from gleanery.store.files import DRAFTS, open_store
from gleanery.store.folder import BusyError, Folder
from gleanery.store.import_signal import ImportSignal
from gleanery.store.publisher import Publisher, ShardServers
from gleanery.store.snapshots import HeldError, Manifest, Snapshots, UnusableSnapshotError, read_manifest

if TYPE_CHECKING:
    from gleanery.frontier.scope import Scope
    from gleanery.indexer.config import BuildConfig
    from gleanery.indexer.pipeline import Pipeline

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Indexer:
    """An indexer changes a folder's snapshots, by one version of its settings. It can be sent to another process."""

    folder: Folder
    settings: Settings

    def __post_init__(self) -> None:
        self.settings.edge.refuse_on_edge()

    def parse_cache(self) -> ParseCache:
        settings = self.settings
        config = ParseConfig(settings.archive.max_links, for_topics=bool(settings.topics))
        removed = tuple(urls.key(url) for url in map(urls.typed, settings.build.remove) if url)
        return ParseCache(open_store(self.folder.root, settings.storage), config, settings.archive, removed)

    @contextmanager
    def locked(self) -> Iterator[ParseCache]:
        """Take the project's one lock, and mend what a crash left."""
        with _disk_errors(self.folder), self.folder.writing():
            cache = self.parse_cache()
            self.folder.derived.mkdir(exist_ok=True)
            if self.settings.network.headers:
                self.folder.make_private()
            with self.folder.building():
                shutil.rmtree(self.folder.root / DRAFTS, ignore_errors=True)
                archive.recover(self.folder.archive, cache.store)
                cache.tidy()
            self.finish_imports(cache)
            yield cache

    def finish_imports(self, cache: ParseCache) -> None:
        """Seal or drop what an import left unfinished. One that is running now has done so itself."""
        if self.folder.incoming.exists():
            from gleanery.imports.batch import ImportBusy, open_batch

            with suppress(ImportBusy), open_batch(self.folder, cache.store, self.settings.archive, wait=0):
                pass

    def build(self, force: bool = False, cluster: str | None = None, watch: Watch = silent) -> Manifest:
        """Publish at the operator's word, which also ends a rollback."""
        with self.locked() as cache:
            return off_the_loop(lambda: self.publish(cache, force, cluster, watch, ends_rollback=True))

    def publish(
        self,
        cache: ParseCache,
        force: bool = False,
        cluster: str | None = None,
        watch: Watch = silent,
        *,
        ends_rollback: bool = False,
    ) -> Manifest:
        """Build a snapshot and serve it. The caller holds the lock."""
        with self._pipeline(cache, cluster, watch) as pipeline, ImportSignal(self.folder).building():
            return pipeline.build(force=force, ends_rollback=ends_rollback)

    def restore(self, unusable: Path, watch: Watch = silent) -> None:
        """Replace a snapshot that cannot be served, unless another process does so first."""
        with _disk_errors(self.folder), self._pipeline(self.parse_cache(), watch=watch) as pipeline:
            if self._snapshots.current() == unusable:
                pipeline.restore(unusable)

    def erase(self, url: str, force: bool = False) -> list[str]:
        """Remove a page and its copies, and cut their text out of every stored file. Gives their URLs."""
        from gleanery.crawl.status import fate
        from gleanery.frontier.url_record import State
        from gleanery.indexer.loss_guard import LossError
        from gleanery.indexer.removals import with_copies

        with ExitStack() as stack:
            try:
                cache = stack.enter_context(self.locked())
            except BusyError:
                log.warning("A crawl is going on. Any capture that it has not yet stored is cut out by the next build.")
                stack.enter_context(_disk_errors(self.folder))
                self.finish_imports(cache := self.parse_cache())
            erased, texts = off_the_loop(lambda: with_copies(cache, url))
            if not erased and (row := fate(self.folder.state, url)[0]) and row.state == State.FETCHED:
                log.warning("The archive does not hold %s yet, so any copies of it at other addresses stay.", url)
                erased = [url]
            erased = erased or [url] * (url in self.settings.build.erase)  # an erasure that was cut short
            if not erased:
                raise UsageError(f"Nothing is held at {url}, so nothing was erased. Check the address.")
            with file.edit(self.folder.settings) as document:
                for name in ("remove", "erase"):
                    file.extend(document.setdefault("build", {}), name, erased)
                document["build"].setdefault("erased_texts", {}).update(dict.fromkeys(texts, url))
            indexer = Indexer(self.folder, file.load(self.folder.settings))
            try:
                off_the_loop(lambda: indexer.publish(cache, force))
            except (HeldError, LossError) as error:  # the snapshot being served was made again without them
                log.warning("%s", error)
            except GleaneryError as error:
                message = f"The erasure is noted, but snapshots may hold the text until the next is published. {error}"
                raise GleaneryError(message) from error
        return erased

    def roll_back(self, to: str | None = None) -> Manifest:
        """Serve an earlier snapshot until `end_rollback` or `build`. A crawl may go on meanwhile.

        It is made again first if it cannot be served, or if any of its pages has been removed since.
        """
        from gleanery.indexer.restoration import holds_withdrawn_pages

        snapshots, config = self._snapshots, self._build_config()
        with _disk_errors(self.folder):
            target = snapshots.earlier(to)
            with suppress(UnusableSnapshotError):
                if not holds_withdrawn_pages(target, config):
                    return self._switch(target, partial(snapshots.roll_back, target.name))
            with self._pipeline(self.parse_cache()) as pipeline:
                manifest = off_the_loop(lambda: pipeline.restore(target, exactly=True))
                snapshots.hold()
            return manifest

    def end_rollback(self) -> None:
        """Serve the newest snapshot again, and let new ones be published."""
        snapshots = self._snapshots
        with _disk_errors(self.folder):
            if current := snapshots.current():
                self._switch(snapshots.published()[-1] if snapshots.is_held else current, snapshots.release)
            else:
                snapshots.release()

    def pages_leaving(self) -> int:
        """How many of the pages being served are outside the scope of these settings, once a crawl follows them."""
        from gleanery.indexer.report import Report

        if (current := self._snapshots.current()) is None:
            return 0
        with Report(current) as report:
            return report.leaving(crawl_config(self.folder, self.settings, needs_seeds=False).scope)

    @property
    def _snapshots(self) -> Snapshots:
        return Snapshots(self.folder.snapshots)

    @contextmanager
    def _pipeline(self, cache: ParseCache, cluster: str | None = None, watch: Watch = silent) -> Iterator["Pipeline"]:
        from gleanery.indexer.pipeline import Pipeline
        from gleanery.indexer.tasks import Tasks

        config = self._build_config()
        with self.folder.building(), open_runner(cluster) as runner:
            archive.move_to(cache.store, self.folder.archive)
            tasks = Tasks(runner, cache.store, config.options.task_mib * MIB, watch)
            yield Pipeline(self.folder, cache, config, tasks, self._publisher(watch))

    def _scope(self) -> "Scope":
        from gleanery.crawl.status import scope_of

        return scope_of(self.folder.state, crawl_config(self.folder, self.settings, needs_seeds=False))

    def _build_config(self) -> "BuildConfig":
        from gleanery.indexer.config import BuildConfig

        settings = self.settings
        topics, marks = topics_and_marks(self.folder, settings)
        options = settings.build, settings.facets, settings.index, settings.search
        return BuildConfig(settings.seeds, topics, marks, self._scope(), *options)

    def _switch(self, snapshot: Path, serve: Callable[[], object]) -> Manifest:
        self._publisher().switch(snapshot, manifest := read_manifest(snapshot), serve)
        return manifest

    def _publisher(self, watch: Watch = silent) -> Publisher:
        def shards() -> ShardServers:
            from gleanery.search.handover import Handover

            token = partial(own_token, self.folder.state / "snapshots.token")
            return Handover(self.settings.serve.shards, token, watch)

        depot = Depot(open_store(self.folder.root, self.settings.storage, checked=False))
        return Publisher(self.folder, depot, self.settings.storage.local_index, shards)


@contextmanager
def _disk_errors(folder: Folder) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error)
        cause, path = getattr(error, "strerror", None) or error, getattr(error, "filename", None) or folder.root
        step = "Make room" if is_full else "Put that right"
        raise GleaneryError(
            f"Stopped at {path}: {cause}. What was saved is safe. {step}, and run the same command again."
        ) from error
