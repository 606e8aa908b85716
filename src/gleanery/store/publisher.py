"""When another snapshot comes to be served, the shared storage and the shards that fetch from it must follow."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from gleanery.errors import GleaneryError
from gleanery.store.depot import Depot
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest


class ShardServers(Protocol):
    """These are the servers that a front searches through."""

    def any_fetches(self, manifest: Manifest) -> bool:
        """Whether any of them would get a snapshot from the storage."""

    def prepare(self, manifest: Manifest) -> None:
        """Have them fetch a snapshot, and raise if they cannot serve it."""

    def confirm(self, manifest: Manifest) -> None:
        """Tell them that it is served. Only then do they discard what it outdates."""


@dataclass(frozen=True, slots=True)
class Publisher:
    """A publisher takes the steps around a switch, whether a build or a rollback makes it."""

    folder: Folder
    depot: Depot
    local_index: bool
    shards: Callable[[], ShardServers]
    """Called only with shared storage, as loading their client would slow every small build."""

    def switch(self, snapshot: Path, manifest: Manifest, serve: Callable[[], object]) -> None:
        """`serve` switches to a snapshot, which may be a draft until then.

        A local index is served even while the storage or the shards are failing.
        """
        if manifest.private:
            self.folder.make_private()
        if not self.local_index:
            self._hand_over(snapshot, manifest)
        elif self.depot.is_shared and self.shards().any_fetches(manifest):
            with suppress(GleaneryError):  # each server that fails has been named, and the storage is tried again
                self._hand_over(snapshot, manifest)
        serve()
        if not manifest.is_interim:
            self.depot.announce(self.folder.snapshots / manifest.id, manifest)
        if self.depot.is_shared:
            self.shards().confirm(manifest)

    def _hand_over(self, snapshot: Path, manifest: Manifest) -> None:
        self.depot.offer(snapshot, manifest)
        self.shards().prepare(manifest)
