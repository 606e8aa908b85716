"""A shard server's copies are fetched before the front serves them, so a new one must displace nothing in use."""

import os
import time
from contextlib import suppress
from pathlib import Path

from gleanery.store.folder import locked, sync
from gleanery.store.snapshots import KEPT, MANIFEST, Manifest, Snapshots

_LEASE = ".lease"
_LEASE_SECONDS = 3600
_MOST_LEASES = 8


class Copies(Snapshots):
    """All that it knows is on the disk, where each worker finds it, and where it outlasts a restart."""

    def add(self, draft: Path, manifest: Manifest) -> None:
        """Keep a whole draft, and go on serving what is served."""
        for path in [*draft.rglob("*"), draft]:
            sync(path)
        draft.rename(self.folder / manifest.id)

    def settle(self, latest: str, *, is_served: bool) -> None:
        """Keep the snapshot being served, the last few that a front has named, and those that are leased."""
        if (snapshot := self.folder / latest) not in self.published():
            return
        with locked(self.pointer):
            (snapshot / MANIFEST).touch()
            previous = self.current()
            if is_served:
                self._point_at(snapshot)
            leased = self._touched(_LEASE, since=time.time() - _LEASE_SECONDS)[-_MOST_LEASES:]
            for unused in set(self.published()) - {snapshot, previous, *self._touched(MANIFEST)[-KEPT:], *leased}:
                self.discard(unused)

    def _touched(self, name: str, since: float = 0) -> list[Path]:
        """The snapshots in which a file has been touched since some time, the latest last."""
        times = {}
        for snapshot in self.published():
            with suppress(FileNotFoundError):
                times[snapshot] = (snapshot / name).stat().st_mtime
        return sorted((snapshot for snapshot in times if times[snapshot] > since), key=times.__getitem__)


def lease(snapshot: Path) -> None:
    """Keep a copy for as long as it is being read."""
    with suppress(FileNotFoundError):
        (snapshot / _LEASE).touch()


def renew_lease(snapshot: Path) -> None:
    with suppress(FileNotFoundError):
        os.utime(snapshot / _LEASE)


def predates_erasure(manifest: Manifest, served: Manifest) -> bool:
    """A later snapshot is spared: it may be about to be served, with still more erased."""
    return served.erasures not in ("", manifest.erasures) and manifest.built_at <= served.built_at


def discard_erased(snapshots: Snapshots, served: Manifest) -> None:
    """Discard the snapshots that may hold a page which was erased from the one being served."""
    published, manifests = snapshots.published(), snapshots.manifests()
    for snapshot in published if served.erasures else ():
        if snapshot not in manifests or predates_erasure(manifests[snapshot], served):
            snapshots.discard(snapshot)
