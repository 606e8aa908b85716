"""This interface says what every kind of store can do."""

import mmap
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


class Store(ABC):
    """A store holds named files, each of which appears whole or not at all. It can be sent to another machine."""

    @abstractmethod
    def draft(self) -> Path:
        """An unused local path, for writing something to `keep`."""

    @abstractmethod
    def keep(self, path: Path, name: str) -> None:
        """Move a local file in, durably."""

    @abstractmethod
    def upload(self, path: Path, name: str) -> None:
        """Copy in a local file, which must not be changed."""

    @abstractmethod
    def fetch(self, name: str, path: Path) -> None:
        """Make a local copy, which must not be changed."""

    @abstractmethod
    def sizes(self, folder: str) -> dict[str, int]:
        """The files anywhere under a folder, by full name, in order."""

    @abstractmethod
    def open(self, name: str) -> BinaryIO: ...

    @abstractmethod
    def read_range(self, name: str, start: int, end: int) -> bytes:
        """Part of a file whose content never changes."""

    @abstractmethod
    def delete(self, names: list[str]) -> None: ...

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def write(self, name: str, content: bytes | memoryview) -> None:
        draft = self.draft()
        draft.write_bytes(content)
        self.keep(draft, name)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A local folder for drafts, which goes with whatever is left in it."""
        (folder := self.draft()).mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def map(self, name: str) -> memoryview:
        """The whole of a file whose content never changes, mapped from a local disk."""
        with self.open(name) as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
