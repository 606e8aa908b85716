"""What ended a daemon's last round is kept on the disk, so that a restart does not hide it."""

from contextlib import suppress
from typing import Literal

from msgspec import DecodeError, Struct, json

from gleanery.store.folder import Folder, replace_file
from gleanery.store.snapshots import Snapshots


class DaemonProblem(Struct, frozen=True):
    """A problem is the reason why a round failed."""

    message: str
    kind: Literal["loss", "empty", "other"] = "other"
    """A `loss` is a build that was refused for the pages it would drop, and can be forced. `empty` kept no page."""


class ProblemFile:
    """A problem file holds the latest problem, which lapses once anyone has published a snapshot."""

    def __init__(self, folder: Folder) -> None:
        self._path, self._snapshots = folder.state / "problem.json", Snapshots(folder.snapshots)
        self._noted: tuple[DaemonProblem, str] | None = None
        with suppress(OSError, DecodeError, UnicodeError):
            self._noted = json.decode(self._path.read_bytes(), type=tuple[DaemonProblem, str])

    def get(self) -> DaemonProblem | None:
        noted = self._noted
        return noted[0] if noted and noted[1] == self._newest() else None

    def set(self, problem: DaemonProblem | None) -> None:
        self._noted = (problem, self._newest()) if problem else None
        with suppress(OSError):  # the problem may well be a full disk
            if problem:
                replace_file(self._path, json.encode(self._noted))
            else:
                self._path.unlink(missing_ok=True)

    def _newest(self) -> str:
        return max((snapshot.name for snapshot in self._snapshots.published()), default="")
