"""With no local index, a shard server fetches just its share of each snapshot from the storage."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from threading import Thread

import msgspec
from msgspec.structs import replace

from gleanery.edge.origin import Storage
from gleanery.edge.sync import Replica
from gleanery.errors import GleaneryError, OriginError
from gleanery.index.layout import HEADER_FILE, OVERVIEW_FILE, Header, Share, files_of
from gleanery.progress import silent
from gleanery.store.copies import Copies, discard_erased, predates_erasure
from gleanery.store.folder import Folder, locked
from gleanery.store.options import StorageOptions
from gleanery.store.snapshots import CATALOG, MANIFEST, Manifest, Snapshots

log = logging.getLogger(__name__)


class ShareKeeper:
    """This keeps one shard server's copies. Several processes may share its folder."""

    def __init__(self, folder: Folder, storage: StorageOptions, share: Share, warm: Callable[[str], object]) -> None:
        """`warm` is given the id of each snapshot that has been fetched, before it is said to be ready."""
        self._folder, self._share, self._warm, self._origin = folder, share, warm, Storage(storage)
        self.snapshots = Copies(_shares_in(folder) / f"{share.number}-of-{share.of}")
        self._replica = Replica(self.snapshots, self._origin, silent, rereads=False)
        self.is_starting = True
        """The copies that were here are still being checked, and must not be opened."""
        self._outcome: tuple[str | None, Exception | None] = None, None

    def start(self, snapshot: str | None = None) -> None:
        """Start to fetch a snapshot, or else the current one."""
        self._fetching = Thread(target=self._try_to_fetch, args=[snapshot], daemon=True)
        self._fetching.start()

    def prepare(self, snapshot: str) -> int | None:
        """Give the bytes fetched so far, or None once a snapshot is ready. After a failure, one call raises it."""
        if self._fetching.is_alive():
            return self._replica.received()
        fetched, failure = self._outcome
        if fetched == snapshot and failure:
            self._outcome = None, None
            raise GleaneryError(f"It could not fetch its share. {failure}")
        if fetched == snapshot and (self.snapshots.folder / snapshot / MANIFEST).exists():
            return None
        self.start(snapshot)
        return 0

    def confirm(self, snapshot: str) -> None:
        """The front now serves a snapshot, which this server may lack."""
        self.snapshots.settle(snapshot, is_served=True)
        self._follow_erasures()

    def _try_to_fetch(self, snapshot: str | None) -> None:
        try:
            self._fetch(snapshot)
            self._outcome = snapshot, None
        except Exception as error:  # a thread has nobody to raise it to
            log.warning("%s", error, exc_info=not isinstance(error, GleaneryError | OSError))
            self._outcome = snapshot, error
        self.is_starting = False

    def _fetch(self, snapshot: str | None) -> None:
        served = self._follow_erasures()
        manifest = served if served and snapshot in (None, served.id) else self._origin.manifest(snapshot)
        if served and predates_erasure(manifest, served):
            raise GleaneryError(f"The snapshot {manifest.id} may hold a page that has been erased since.")
        self.snapshots.folder.mkdir(parents=True, exist_ok=True)
        if manifest.private:
            self._folder.make_private()
        with locked(self.snapshots.folder):
            self._replica.fetch(self._own_part(manifest), self.snapshots.folder / manifest.id, self.snapshots.add)
            self.snapshots.settle(manifest.id, is_served=manifest is served)
        self._follow_erasures()  # there may have been one meanwhile
        self._warm(manifest.id)

    def _follow_erasures(self) -> Manifest | None:
        """Give the snapshot that the storage says is served. Nothing is erased here on a mere caller's word."""
        try:
            served = self._origin.manifest()
        except OriginError:  # nothing has been published yet
            return None
        # This server may once have had other shares, or whole snapshots that were copied to it.
        for copies in (*_shares_in(self._folder).glob("*/"), self._folder.snapshots):
            discard_erased(Snapshots(copies), served)
        return served

    def _own_part(self, manifest: Manifest) -> Manifest:
        header = b"".join(self._origin.chunks(manifest.files[f"{CATALOG}/{HEADER_FILE}"], 0))
        own = files_of(msgspec.json.decode(header, type=Header).span(self._share).segments)
        names = (f"{CATALOG}/{name}" for name in (HEADER_FILE, OVERVIEW_FILE, *own))
        return replace(manifest, files={name: manifest.files[name] for name in names})


def discard_shares(folder: Folder) -> None:
    """A server that no longer fetches would hear of no erasure, so it keeps nothing that it fetched."""
    shutil.rmtree(_shares_in(folder), ignore_errors=True)


def _shares_in(folder: Folder) -> Path:
    return folder.derived / "shards"
