"""The archive: WARC files that are appended to once on the local disk, sealed into the store, and never edited."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gleanery.store import warc
from gleanery.store.files import LocalStore, Store
from gleanery.store.folder import sync, unique_name

log = logging.getLogger(__name__)

FOLDER = "archive"
SEALED = ".warc.gz"
OPEN = ".open"


class Source(NamedTuple):
    """A sealed file."""

    name: str
    size: int


def sources(store: Store) -> list[Source]:
    """Oldest first."""
    return [Source(name, size) for name, size in store.sizes(FOLDER).items() if name.endswith(SEALED)]


def records(file: BinaryIO, name: object, max_body: int = 1 << 30) -> Iterator[warc.Record]:
    """The whole records of a file, which is then closed. Damage is reported, and costs only what follows it."""
    with file:
        try:
            yield from warc.read(file, max_body)
        except warc.TornFile as error:
            log.warning("%s is damaged or cut short (%s). The records before that place were read.", name, error)


def recover(spool: Path, store: Store) -> None:
    """Seal what a crashed writer left open, up to its last whole record."""
    for path in spool.glob(f"*{SEALED}{OPEN}"):
        with path.open("rb") as file:
            length = warc.whole_length(file)
        if length:
            os.truncate(path, length)
            store.keep(path, f"{FOLDER}/{path.stem}")
        else:
            path.unlink()
    if not isinstance(store, LocalStore):  # the project has just moved to shared storage
        for path in spool.glob(f"*{SEALED}"):
            store.keep(path, f"{FOLDER}/{path.name}")


class ArchiveFile:
    """A file being written. Readers see it once it is sealed."""

    def __init__(self, spool: Path, store: Store) -> None:
        spool.mkdir(exist_ok=True)
        self._store = store
        self._path = spool / f"{unique_name()}{SEALED}{OPEN}"
        self._file = self._path.open("xb")
        self.size = 0
        sync(spool)
        self.append(warc.file_header())

    @property
    def source(self) -> Source:
        return Source(f"{FOLDER}/{self._path.stem}", self.size)

    def append(self, record: bytes) -> None:
        self._file.write(record)
        self.size += len(record)

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def seal(self) -> None:
        self._file.close()
        self._store.keep(self._path, self.source.name)

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        self._path.unlink(missing_ok=True)
