"""The depot keeps the files of snapshots by their checksums, where every machine can reach them.

In shared storage it is where replicas find them too. On a local disk it is only the way from a task to a snapshot.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gleanery.errors import GleaneryError
from gleanery.store.files import TASKS, LocalStore, Store
from gleanery.store.snapshots import MANIFEST, File, Manifest, Snapshots, UnusableSnapshotError, checksum

CURRENT = f"snapshots/{MANIFEST}"
FILES = "snapshots/files"
MANIFESTS = "snapshots/manifests"
"""By id. Shards fetch a snapshot before it is the current one."""


class LostFileError(GleaneryError):
    """A file in the depot has gone, or was damaged and has been deleted."""


@dataclass(frozen=True)
class Depot:
    """A depot can be sent to a task."""

    store: Store
    is_passing: bool = False
    """Its files are for the build alone, even in shared storage, and go when that ends."""

    @property
    def is_shared(self) -> bool:
        return not isinstance(self.store, LocalStore)

    def keep(self, path: Path) -> File:
        """Move a local file in."""
        self.store.keep(path, self._name(file := checksum(path)))
        return file

    def supply(self, folder: Path, files: Mapping[str, File]) -> None:
        """Copy in those files of a local folder that are missing."""
        for name, file in self._lacking(files).items():
            if (folder / name).exists():
                self.store.upload(folder / name, self._name(file))

    def fetch(self, files: Mapping[str, File], folder: Path) -> None:
        """Make local copies, which must not be changed."""
        for name, file in files.items():
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):
                self.store.fetch(self._name(file), path)
                if not self.is_shared or checksum(path) == file:
                    continue
            self.store.delete([self._name(file)])
            raise LostFileError(f"{self._name(file)} is missing or damaged in the storage. Build again.")

    def verify(self, manifest: Manifest) -> None:
        """Look for the files that a snapshot has only here."""
        if lacking := self._lacking(manifest.elsewhere):
            raise UnusableSnapshotError(f"The storage has lost {min(lacking)} of the snapshot {manifest.id}.")

    def is_sound(self, file: File) -> bool:
        """Read every byte of a file. One that is damaged is deleted."""
        with self.store.scratch() as scratch, suppress(LostFileError):
            self.fetch({"copy": file}, scratch)
            return True
        return False

    def offer(self, snapshot: Path, manifest: Manifest) -> None:
        """Let shards fetch a snapshot by its id."""
        self.supply(snapshot, manifest.files)
        self.verify(manifest)
        self.store.write(f"{MANIFESTS}/{manifest.id}", msgspec.json.encode(manifest))

    def announce(self, snapshot: Path, manifest: Manifest) -> None:
        """Tell edges of a snapshot. The manifest goes last, and is their one commit point."""
        if self.is_shared:
            self.supply(snapshot, manifest.files)
            self.store.write(CURRENT, msgspec.json.encode(manifest))

    def sweep(self, snapshots: Snapshots) -> None:
        """Delete what no kept snapshot needs. No build may be going on, as its files are in no manifest yet."""
        if self.is_shared:
            manifests = snapshots.manifests().values()
            needed = {self._name(file) for each in manifests for file in each.whole().files.values()}
            needed |= {f"{MANIFESTS}/{each.id}" for each in manifests}
            self.store.delete([name for own in (MANIFESTS, FILES) for name in self.store.sizes(own).keys() - needed])

    @property
    def _folder(self) -> str:
        return FILES if self.is_shared and not self.is_passing else f"{TASKS}/files"

    def _name(self, file: File) -> str:
        return f"{self._folder}/{file.sha256}"

    def _lacking(self, files: Mapping[str, File]) -> dict[str, File]:
        held = self.store.sizes(self._folder) if files else {}
        return {name: file for name, file in files.items() if held.get(self._name(file)) != file.size}
