"""The writing half of a project: imports and builds, and the lock that a crawl takes too."""

import errno
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.fetch.options import MIB
from gleanery.parse.cache import ParseCache
from gleanery.parse.config import ParseConfig
from gleanery.project.topics import topics_and_marks
from gleanery.runners.blocking import off_the_loop
from gleanery.runners.runner import open_runner
from gleanery.settings.schema import Settings
from gleanery.store import archive
from gleanery.store.files import DRAFTS, open_store
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots, read_manifest


@dataclass(frozen=True, slots=True)
class Indexer:
    """Changes a folder's archive and snapshots, by one version of its settings. It can be sent to another process."""

    folder: Folder
    settings: Settings

    def __post_init__(self) -> None:
        self.settings.edge.refuse_on_edge()

    def parse_cache(self) -> ParseCache:
        settings = self.settings
        config = ParseConfig(settings.archive.max_links, for_topics=bool(settings.topics))
        return ParseCache(open_store(self.folder.root, settings.storage), config, settings.archive)

    @contextmanager
    def locked(self) -> Iterator[ParseCache]:
        """Take the project's one lock, and mend what a crash left."""
        with _disk_errors(self.folder), self.folder.writing():
            cache = self.parse_cache()
            shutil.rmtree(self.folder.root / DRAFTS, ignore_errors=True)
            archive.recover(self.folder.archive, cache.store)
            cache.tidy()
            yield cache

    def add(self, paths: Sequence[Path], base_url: str | None) -> int:
        from gleanery.imports.importer import import_paths
        from gleanery.parse.recorder import Recorder

        with self.locked() as cache:
            recorder = Recorder(self.folder.archive, cache)
            return import_paths(recorder, [*paths], base_url, int(self.settings.network.max_page_mib * MIB))

    def build(self, force: bool = False, cluster: str | None = None) -> Manifest:
        with self.locked() as cache:
            return off_the_loop(lambda: self.publish(cache, force, cluster))

    def publish(self, cache: ParseCache, force: bool = False, cluster: str | None = None) -> Manifest:
        """Build a snapshot and serve it. The caller holds the lock."""
        from gleanery.indexer import pipeline
        from gleanery.indexer.config import BuildConfig

        settings = self.settings
        topics, marks = topics_and_marks(self.folder, settings)
        config = BuildConfig(
            settings.seeds,
            topics,
            marks,
            settings.crawl.exclude,
            settings.build,
            settings.facets,
            settings.index,
            settings.search,
        )
        with open_runner(cluster) as runner:
            manifest = pipeline.build(cache, Snapshots(self.folder.snapshots), config, runner, force=force)
        self._share_snapshot()
        return manifest

    def roll_back(self) -> Manifest:
        with self.folder.writing():
            snapshot = Snapshots(self.folder.snapshots).roll_back()
            self._share_snapshot()
            return read_manifest(snapshot)

    def _share_snapshot(self) -> None:
        if self.settings.storage.url:
            from gleanery.store.mirror import mirror
            from gleanery.store.shared import SharedStore

            mirror(Snapshots(self.folder.snapshots), SharedStore(self.settings.storage))


@contextmanager
def _disk_errors(folder: Folder) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error)
        cause, path = getattr(error, "strerror", None) or error, getattr(error, "filename", None) or folder.root
        step = "Make room" if is_full else "Put that right"
        raise GleaneryError(
            f"Stopped at {path}: {cause}. What was saved is safe. {step}, and run the same command again."
        ) from error
