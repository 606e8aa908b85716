"""The layout of a project's folder, and the writes that must be all or nothing."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from gleanery.errors import GleaneryError


@dataclass(frozen=True, slots=True)
class Folder:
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

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the project's only writer. The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        self.state.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.state / "writer.lock").acquire(blocking=False)
        except Timeout:
            raise GleaneryError(
                f"Another crawl, import, build or edge is writing to {self.root}. Wait for it to end, or stop it."
            ) from None
        with lock:
            yield


def unique_name() -> str:
    """A file name that sorts by time, and that no other process will choose."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"


def replace_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """After a crash the file holds either the old content or the new."""
    with _draft_of(path, content, mode) as draft:
        draft.replace(path)


def create_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Like `replace_file`, but if several processes try at once, the first one wins."""
    with _draft_of(path, content, mode) as draft, suppress(FileExistsError):
        path.hardlink_to(draft)


@contextmanager
def _draft_of(path: Path, content: bytes, mode: int) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")  # a rename cannot cross file systems
    try:
        draft.touch(mode)
        draft.write_bytes(content)
        sync(draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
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
