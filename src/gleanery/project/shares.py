"""A shard server finds its snapshots in the project's folder, or else fetches just its share of each from storage."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Thread

import msgspec
from msgspec.structs import replace

from gleanery.edge.origin import Storage
from gleanery.edge.sync import Replica
from gleanery.errors import GleaneryError
from gleanery.index.layout import HEADER_FILE, OVERVIEW_FILE, Header, Share, files_of
from gleanery.progress import silent
from gleanery.store.folder import Folder, locked
from gleanery.store.options import StorageOptions
from gleanery.store.snapshots import CATALOG, Manifest, Snapshots

log = logging.getLogger(__name__)


class ShareKeeper:
    """This keeps the snapshots of one shard server. Several processes may share its folder."""

    def __init__(self, folder: Folder, storage: StorageOptions, share: Share, warm: Callable[[str], object]) -> None:
        """`warm` is given the id of each snapshot that has been fetched, before it is said to be ready."""
        self._folder, self._share, self._warm = folder, share, warm
        self._origin = None if storage.local_index else Storage(storage)
        own = folder.derived / "shards" / f"{share.number}-of-{share.of}"
        self.snapshots = Snapshots(own if self._origin else folder.snapshots)
        self._fetching = Thread()
        self._failures: dict[str | None, Exception] = {}

    def find(self, snapshot: str) -> Path | None:
        return next((folder for folder in self.snapshots.published() if folder.name == snapshot), None)

    def prepare(self, snapshot: str | None = None) -> bool:
        """Start to fetch a snapshot, or else the current one, and tell whether to ask again. A failure is told once."""
        if self._fetching.is_alive():
            return True
        if failure := self._failures.pop(snapshot, None):
            raise GleaneryError(f"Shard {self._share} could not fetch its share. {failure}")
        if self._origin is None or (snapshot and self.find(snapshot)):
            return False
        self._fetching = Thread(target=self._fetch, args=(self._origin, snapshot), daemon=True)
        self._fetching.start()
        return True

    def _fetch(self, origin: Storage, snapshot: str | None) -> None:
        try:
            manifest = origin.manifest(snapshot)
            self.snapshots.folder.mkdir(parents=True, exist_ok=True)
            if manifest.private:
                self._folder.make_private()
            with locked(self.snapshots.folder):
                if not self.find(manifest.id):
                    Replica(self.snapshots, origin, silent, rereads=False).install(self._own_part(origin, manifest))
            self._warm(manifest.id)
        except Exception as error:  # a thread has nobody to raise it to
            log.warning("%s", error, exc_info=not isinstance(error, GleaneryError | OSError))
            self._failures = {snapshot: error}

    def _own_part(self, origin: Storage, manifest: Manifest) -> Manifest:
        header = b"".join(origin.chunks(manifest.files[f"{CATALOG}/{HEADER_FILE}"], 0))
        own = files_of(msgspec.json.decode(header, type=Header).span(self._share).segments)
        names = (f"{CATALOG}/{name}" for name in (HEADER_FILE, OVERVIEW_FILE, *own))
        return replace(manifest, files={name: manifest.files[name] for name in names})
