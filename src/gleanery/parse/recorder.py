"""Append records to the archive, and their readings to its cache."""

import shutil
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.fetch.options import MIB
from gleanery.parse.cache import ParseCache, ParseCacheWriter
from gleanery.parse.summary import ParseResult
from gleanery.store.archive import ArchiveFile, Source


class Recorder:
    def __init__(self, spool: Path, cache: ParseCache, reserve: int = 0) -> None:
        """The open file lies in `spool`. `reserve` is the bytes to leave free for the next snapshot."""
        self._spool = spool
        self._cache = cache
        self._min_free = cache.options.min_free_mib * MIB + reserve
        self._file: ArchiveFile | None = None
        self._shelf: ParseCacheWriter | None = None
        self._sealed: list[Source] = []
        self._synced: Source | None = None

    def add(self, record: bytes, reading: ParseResult | None) -> None:
        """Either every record comes with its reading, or none does and a build parses them."""
        if self._file is None:
            self.check_room()
            self._file = ArchiveFile(self._spool, self._cache.store)
        self._file.append(record)
        if reading:
            self._shelf = self._shelf or ParseCacheWriter(self._cache)
            self._shelf.extend([reading])
        if self._file.size >= self._cache.options.file_mib * MIB:
            self.seal()

    def sync(self) -> list[Source]:
        """Put every record on the disk. Gives the files that grew since the last call."""
        grown, self._sealed = self._sealed, []
        if self._file and self._file.source != self._synced:
            self._file.sync()
            self._synced = self._file.source
            grown.append(self._synced)
        return grown

    def seal(self) -> None:
        """Let builds see what has been recorded."""
        if self._file:
            # The shelf goes first, so that a build that is running never finds the file unread.
            if self._shelf:
                self._shelf.finish(self._file.source)
            self._file.seal()
            self._sealed.append(self._file.source)
            self._file = self._shelf = None

    def discard(self) -> None:
        """Drop all that was recorded since the last `sync`."""
        if self._file:
            self._file.discard()
        self._cache.store.delete([source.name for source in self._sealed])

    def check_room(self) -> None:
        if (free := shutil.disk_usage(self._spool.parent).free) < self._min_free:
            raise GleaneryError(
                f"The disk of {self._spool.parent} has only {free / MIB:.0f} MiB free. Nothing is lost: "
                "make room, or lower archive.min_free_mib, and run the same command again."
            )
