"""The archive: a folder of WARC files that are appended to once, sealed, and never edited."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gleanery.store import warc
from gleanery.store.folder import sync, unique_name

log = logging.getLogger(__name__)

SEALED = ".warc.gz"
OPEN = ".warc.gz.open"


def files(archive: Path) -> list[Path]:
    """The sealed files, oldest first."""
    return sorted(archive.glob(f"*{SEALED}"))


def records(path: Path, max_body: int = 1 << 30) -> Iterator[warc.Record]:
    """The whole records of a file. Damage is reported, and costs only what follows it."""
    try:
        yield from warc.read(path, max_body)
    except warc.TornFile as error:
        log.warning("%s is damaged or cut short (%s). The records before that place were read.", path, error)


def recover(archive: Path) -> None:
    """Seal what a crashed writer left open, up to its last whole record."""
    for path in archive.glob(f"*{OPEN}"):
        if length := warc.whole_length(path):
            os.truncate(path, length)
            _seal(path)
        else:
            path.unlink()


class ArchiveFile:
    """A file being written. Readers see it once it is sealed."""

    def __init__(self, archive: Path) -> None:
        archive.mkdir(exist_ok=True)
        name = unique_name()
        self.path = archive / (name + SEALED)
        self.size = 0
        self._open_path = archive / (name + OPEN)
        self._file = self._open_path.open("xb")
        sync(archive)
        self.append(warc.file_header())

    def append(self, record: bytes) -> None:
        self._file.write(record)
        self.size += len(record)

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def seal(self) -> None:
        self._file.close()
        _seal(self._open_path)

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        self._open_path.unlink(missing_ok=True)


def _seal(path: Path) -> None:
    sync(path)
    path.replace(path.with_suffix(""))
    sync(path.parent)
