"""When another snapshot comes to be served, the shared storage and the shards that fetch from it must follow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gleanery.store.depot import Depot
from gleanery.store.snapshots import Manifest


@dataclass(frozen=True, slots=True)
class Publisher:
    """A publisher takes the steps around a switch, whether a build or a rollback makes it."""

    depot: Depot
    local_index: bool
    hand_over: Callable[[Manifest], object]
    """Has the shards fetch a snapshot, and raises if they cannot."""

    def switch(self, folder: Path, manifest: Manifest, serve: Callable[[], Path]) -> None:
        """`serve` switches to the snapshot in a folder, and says where it is then.

        A local index is served first, and so also while the storage is failing.
        """
        if not self.local_index:
            self.depot.offer(folder, manifest)
            self.hand_over(manifest)
        folder = serve()
        if not manifest.is_interim:
            self.depot.announce(folder, manifest)
