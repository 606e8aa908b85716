"""The archive is WARC files that are appended to once on the local disk, sealed into the store, and never edited.

A file's name tells when it was begun, who wrote it, and its era. A new era begins whenever the clock is found to have
gone back, so records are put in order by era first and by their own times only within it.
"""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from gleanery.store import warc
from gleanery.store.files import LocalStore, Store
from gleanery.store.folder import sync, time_of, unique_name

FOLDER = "archive"
SEALED = ".warc.gz"
OPEN = ".open"

Origin = Literal["crawl", "import"]

_ERA = re.compile(r"\.era(\d+)\.")


class Source(NamedTuple):
    """A source is a sealed file of the archive. Those of release 0.1.0 do not say who wrote them."""

    name: str
    size: int

    @property
    def era(self) -> int:
        return int(found[1]) if (found := _ERA.search(self.name)) else 0

    @property
    def is_crawled(self) -> bool:
        return ".crawl." in self.name

    @property
    def is_imported(self) -> bool:
        return ".import." in self.name

    def successor(self) -> str:
        """A name for a rewritten copy, which keeps this file's place in the order."""
        stem, _, tags = self.name.partition(".")
        return f"{stem.rpartition('-')[0] or stem}-{secrets.token_hex(4)}.{tags}"


def sources(store: Store) -> list[Source]:
    """Oldest first."""
    found = (Source(name, size) for name, size in store.sizes(FOLDER).items() if name.endswith(SEALED))
    return sorted(found, key=lambda source: (source.era, source.name))


def recover(spool: Path, store: Store) -> None:
    """Seal what a crashed writer left open, up to its last whole record."""
    for path in spool.glob(f"*{SEALED}{OPEN}"):
        if length := max((member.end for member in warc.members(path.read_bytes()) if member.content), default=0):
            os.truncate(path, length)
            store.keep(path, f"{FOLDER}/{path.stem}")
        else:
            path.unlink()
    move_to(store, spool)


def move_to(store: Store, spool: Path) -> None:
    """Bring along the sealed files of a project that has just moved to shared storage."""
    if not isinstance(store, LocalStore):
        for path in spool.glob(f"*{SEALED}"):
            store.keep(path, f"{FOLDER}/{path.name}")


class ArchiveFile:
    """This file of the archive is being written in `spool`. Readers see it once it is sealed."""

    def __init__(self, spool: Path, store: Store, origin: Origin = "import") -> None:
        spool.mkdir(exist_ok=True)
        self._store = store
        self._path = spool / f"{new_name(store, origin)}{OPEN}"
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
        sync(self._path)

    def close(self) -> None:
        """Put it on the disk and free its descriptor. It can still be sealed or discarded."""
        self._file.close()
        sync(self._path)

    def seal(self) -> None:
        self._file.close()
        self._store.keep(self._path, self.source.name)

    def discard(self) -> None:
        with suppress(OSError):
            self._file.close()
        self._path.unlink(missing_ok=True)


def new_name(store: Store, origin: Origin) -> str:
    """The name for a file that is begun now, without its folder."""
    begun = [(source.era, time) for source in sources(store) if (time := time_of(Path(source.name).name))]
    stem = unique_name()
    era, latest = max(begun, default=(0, ""))
    era += latest > stem
    return f"{stem}{f'.era{era}' * bool(era)}.{origin}{SEALED}"
