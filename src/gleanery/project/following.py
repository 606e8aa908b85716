"""Keep up with files that other processes replace: the settings, and the pointer to the current snapshot.

Each look costs one `stat`, so a server can afford one for every request. Both classes are safe in many threads.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.errors import FormatError, GleaneryError, UsageError
from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import LaterFormatError, Snapshots, verify

if TYPE_CHECKING:
    from gleanery.search.snapshot import Snapshot

log = logging.getLogger(__name__)

_Stamp = tuple[int, int, int] | None


class CurrentSettings:
    """This gives the settings as their file has them now."""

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
    """This keeps open the snapshot that the pointer names now."""

    def __init__(self, snapshots: Snapshots, open_snapshot: Callable[[Path], "Snapshot"]) -> None:
        self._snapshots, self._open_snapshot = snapshots, open_snapshot
        self._held: tuple[_Stamp, Snapshot] | None = None
        self._opening = threading.Lock()
        self._beyond_repair: Path | None = None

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
        """One that is damaged, or in an older format, is made again from the archive."""
        is_repaired = False
        while folder := self._snapshots.current():
            try:
                verify(folder)
                return self._open_snapshot(folder)
            except LaterFormatError:
                raise
            except (FormatError, OSError, ValueError) as error:
                if self._snapshots.current() != folder:  # a build replaced it as we were opening it
                    continue
                problem = error.args[0] if isinstance(error, FormatError) else f"Cannot open {folder} ({error})."
                if is_repaired or folder == self._beyond_repair or isinstance(error, OSError):
                    raise GleaneryError(f"{problem} Put that right, and run `gleanery build`.") from error
            from gleanery.project.repair import repair

            self._beyond_repair = folder  # so that a server does not try again for every request
            repair(Folder(self._snapshots.folder.parent), folder, problem)
            is_repaired = True
        return None


def _stamp(path: Path) -> _Stamp:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
