"""Keep up with files that other processes replace: the settings, and the pointer to the current snapshot.

Each look costs one `stat`, so a server can afford one for every request. Both classes are safe in many threads.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.errors import GleaneryError, UsageError
from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.store.snapshots import Snapshots

if TYPE_CHECKING:
    from gleanery.search.snapshot import Snapshot

log = logging.getLogger(__name__)

_Stamp = tuple[int, int, int] | None


class CurrentSettings:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp = _stamp(path)
        self._settings = file.load(path)

    def get(self) -> Settings:
        """While an edit leaves the file wrong, the last right version holds."""
        if (stamp := _stamp(self._path)) != self._stamp:
            try:
                self._settings = file.load(self._path)
            except UsageError as error:
                log.warning("%s", error)
            self._stamp = stamp  # last, or another thread would take the old settings for the new
        return self._settings


class CurrentSnapshot:
    def __init__(self, snapshots: Snapshots, open_snapshot: Callable[[Path], "Snapshot"]) -> None:
        self._snapshots, self._open_snapshot = snapshots, open_snapshot
        self._held: tuple[_Stamp, Snapshot] | None = None
        self._opening = threading.Lock()

    def get(self) -> "Snapshot | None":
        """Each snapshot is opened once. None means that nothing has been published."""
        stamp, held = _stamp(self._snapshots.pointer), self._held
        if held and held[0] == stamp:
            return held[1]
        with self._opening:
            if self._held and self._held[0] == stamp:
                return self._held[1]
            snapshot = self._open_current()
            self._held = (stamp, snapshot) if snapshot else None
            return snapshot

    def _open_current(self) -> "Snapshot | None":
        while folder := self._snapshots.current():
            try:
                return self._open_snapshot(folder)
            except (OSError, ValueError) as error:
                if self._snapshots.current() == folder:  # otherwise a build replaced it as we were opening it
                    raise GleaneryError(
                        f"The snapshot {folder} is damaged ({error}). Delete {self._snapshots.folder} and build again."
                    ) from error
        return None


def _stamp(path: Path) -> _Stamp:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
