"""Append records to the archive, and their readings to its shelves."""

import shutil
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.net.options import MIB
from gleanery.reading.shelf import ShelfWriter, Shelves
from gleanery.reading.summary import Reading
from gleanery.store.archive import ArchiveFile


class Recorder:
    def __init__(self, shelves: Shelves, reserve: int = 0) -> None:
        """`reserve` is the bytes to leave free for the next snapshot."""
        self._sealed: dict[Path, int] = {}
        self._synced = 0
        self._shelves = shelves
        self._min_free = shelves.options.min_free_mib * MIB + reserve
        self._file: ArchiveFile | None = None
        self._shelf: ShelfWriter | None = None

    def add(self, record: bytes, reading: Reading | None) -> None:
        """Either every record comes with its reading, or none does and a build parses them."""
        if self._file is None:
            self.check_room()
            self._file = ArchiveFile(self._shelves.archive)
        self._file.append(record)
        if reading:
            self._shelf = self._shelf or self._shelves.writer(self._file.path)
            self._shelf.extend([reading])
        if self._file.size >= self._shelves.options.file_mib * MIB:
            self.seal()

    def sync(self) -> dict[Path, int]:
        """Put every record on the disk. Gives the sizes of the files that grew since the last call."""
        sizes, self._sealed = self._sealed, {}
        if self._file and self._file.size != self._synced:
            self._file.sync()
            sizes[self._file.path] = self._synced = self._file.size
        return sizes

    def seal(self) -> None:
        """Let builds see what has been recorded."""
        file, shelf, self._file, self._shelf = self._file, self._shelf, None, None
        if file:
            file.seal()
            self._sealed[file.path], self._synced = file.size, 0
        if shelf:
            shelf.finish()

    def discard(self) -> None:
        """Drop what is not yet sealed."""
        if self._file:
            self._file.discard()

    def check_room(self) -> None:
        folder = self._shelves.archive.parent
        if (free := shutil.disk_usage(folder).free) < self._min_free:
            raise GleaneryError(
                f"The disk of {folder} has only {free / MIB:.0f} MiB free. Nothing is lost: "
                "make room, or lower archive.min_free_mib, and run the same command again."
            )
