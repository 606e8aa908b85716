"""Append records to the archive, and their parsed results to its cache."""

import shutil
import time
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.fetch.options import MIB
from gleanery.parse.cache import ParseCache, ParseCacheWriter
from gleanery.parse.summary import ParseResult
from gleanery.store.archive import ArchiveFile, Source

_CLOCK_JUMP_SECONDS = 60


class Recorder:
    """A recorder writes the crawl's records, and begins a new file whenever one is full."""

    def __init__(self, spool: Path, cache: ParseCache, reserve: int = 0) -> None:
        """The open file lies in `spool`. `reserve` is the bytes to leave free for the next snapshot."""
        self._spool = spool
        self._cache = cache
        self._min_free = cache.options.min_free_mib * MIB + reserve
        self._file: ArchiveFile | None = None
        self._results: ParseCacheWriter | None = None
        self._sealed: list[Source] = []
        self._synced: Source | None = None
        self._clock_offset = _clock_offset()

    def add(self, record: bytes, result: ParseResult) -> None:
        if abs(_clock_offset() - self._clock_offset) > _CLOCK_JUMP_SECONDS:
            self.seal()  # the next file's name records the jump
        if self._file is None:
            self.check_room()
            self._file = ArchiveFile(self._spool, self._cache.store, "crawl")
            self._clock_offset = _clock_offset()
        start = self._file.size
        self._file.append(record)
        self._results = self._results or ParseCacheWriter(self._cache)
        self._results.add(result, (start, self._file.size))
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
            # The cache goes first, so that a build that is running never has to parse the file.
            if self._results:
                self._results.finish(self._file.source)
            self._file.seal()
            self._sealed.append(self._file.source)
            self._file = self._results = None

    def check_room(self) -> None:
        if (free := shutil.disk_usage(self._spool.parent).free) < self._min_free:
            raise GleaneryError(
                f"The disk of {self._spool.parent} has only {free / MIB:.0f} MiB free. Nothing is lost: "
                "make room, or lower archive.min_free_mib, and run the same command again."
            )


def _clock_offset() -> float:
    return time.time() - time.monotonic()
