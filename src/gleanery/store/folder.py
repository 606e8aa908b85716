"""Lay out a project's folder, and make the writes that must be all or nothing."""

import logging
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from gleanery.errors import GleaneryError

log = logging.getLogger(__name__)

OWNER_ONLY = 0o600
_TIME_FORMAT = "%Y%m%d-%H%M%S-%f"
_TIME = re.compile(r"\d{8}-\d{6}-\d{6}")


class BusyError(GleaneryError):
    """Another process is the project's writer."""


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder gives the paths of a project's parts, and its locks."""

    root: Path

    @property
    def settings(self) -> Path:
        return self.root / "gleanery.toml"

    @property
    def inputs(self) -> Path:
        return self.root / "inputs"

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def incoming(self) -> Path:
        """It exists only while an import has files that are not yet in the archive."""
        return self.archive / "incoming"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def derived(self) -> Path:
        return self.root / "derived"

    @property
    def snapshots(self) -> Path:
        return self.root / "snapshots"

    @property
    def checked(self) -> Path:
        """An edge touches this whenever it finds that it serves what its origin does."""
        return self.state / "checked"

    def checked_at(self) -> float | None:
        return self.checked.stat().st_mtime if self.checked.exists() else None

    def make_private(self) -> None:
        """Close the settings, and all that holds pages, to everyone but the owner. Later files follow their folder."""
        for folder in (self.archive, self.derived, self.state, self.snapshots):
            folder.mkdir(exist_ok=True)
            if not is_private(folder):
                for path in [*folder.rglob("*"), folder]:
                    _close(path)
        for path in (self.settings, *self.inputs.glob("*.toml")):
            _close(path)

    def building(self) -> AbstractContextManager[None]:
        """Wait to be the only one that builds, or takes files out of the archive. A crawl may go on meanwhile."""
        self.state.mkdir(exist_ok=True)
        return locked(self.state / "build")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the project's only writer. The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        self.state.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.state / "writer.lock").acquire(blocking=False)
        except Timeout:
            raise BusyError(
                f"Another crawl, import, build or edge is writing to {self.root}. Wait for it to end, or stop it."
            ) from None
        with lock:
            yield


def unique_name() -> str:
    """A file name that sorts by time, and that no other process will choose."""
    return f"{datetime.now(UTC):{_TIME_FORMAT}}-{secrets.token_hex(2)}"


_NAME_LENGTH = len(unique_name())


def time_of(name: str) -> str:
    """The part of a `unique_name` that tells the time, or nothing for any other name."""
    return found[0] if (found := _TIME.match(name)) else ""


def timestamp_of(name: str) -> float:
    return datetime.strptime(then, _TIME_FORMAT).replace(tzinfo=UTC).timestamp() if (then := time_of(name)) else 0.0


def name_beside(name: str) -> str:
    """A new name that sorts just after a `unique_name`, and tells the same time."""
    return f"{first_name(name)}-{secrets.token_hex(4)}"


def first_name(name: str) -> str:
    """The `unique_name` that a name is, or stands beside."""
    return name[:_NAME_LENGTH]


def name_after(latest: str) -> str:
    """A `unique_name` that sorts after another, even if the clock has gone back since."""
    name, then = unique_name(), time_of(latest)
    if time_of(name) > then:
        return name
    later = datetime.strptime(then, _TIME_FORMAT).replace(tzinfo=UTC) + timedelta(microseconds=1)
    return f"{later:{_TIME_FORMAT}}{name[len(then) :]}"


def _close(path: Path) -> None:
    try:
        path.chmod(0o700 if path.is_dir() else OWNER_ONLY)
    except FileNotFoundError:
        pass
    except PermissionError:  # it is another user's, or on a disk that has no permissions
        if path.suffix in ("", ".toml"):
            log.warning("%s may hold private data, and could not be closed to other users.", path)


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & 0o077


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is changing a file."""
    from filelock import FileLock

    with FileLock(path.with_name(f".{path.name}.lock")):
        yield


def replace_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as draft:
        draft.write_bytes(content)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Give a draft to write. After an error or a crash, the file holds either the old content or the new."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")  # a rename cannot cross file systems
    try:
        draft.touch(mode)
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def create_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Like `replace_file`, but if several processes try at once, the first one wins."""
    with locked(path):
        if not path.exists():
            replace_file(path, content, mode)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
            import fcntl

            with suppress(OSError):  # network volumes lack it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def link(source: Path, target: Path) -> None:
    """Give an unchanging file a second name."""
    try:
        target.hardlink_to(source)
    except OSError:  # FAT and some network file systems have no hard links
        shutil.copyfile(source, target)


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
