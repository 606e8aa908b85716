"""When another snapshot comes to be served, the shared storage and the shards that fetch from it must follow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gleanery.store.depot import Depot
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest


@dataclass(frozen=True, slots=True)
class Publisher:
    """A publisher takes the steps around a switch, whether a build or a rollback makes it."""

    folder: Folder
    depot: Depot
    local_index: bool
    hand_over: Callable[[Manifest], object]
    """Has the shards fetch a snapshot, and raises if they cannot."""

    def switch(self, snapshot: Path, manifest: Manifest, serve: Callable[[], object]) -> None:
        """`serve` switches to a snapshot, which may be a draft until then.

        A local index is served first, and so also while the storage is failing.
        """
        if manifest.private:
            self.folder.make_private()
        if not self.local_index:
            self.depot.offer(snapshot, manifest)
            self.hand_over(manifest)
        serve()
        if not manifest.is_interim:
            self.depot.announce(self.folder.snapshots / manifest.id, manifest)
