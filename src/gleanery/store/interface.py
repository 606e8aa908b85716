"""This interface says what every kind of store can do."""

from abc import ABC, abstractmethod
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

    def write(self, name: str, content: bytes) -> None:
        draft = self.draft()
        draft.write_bytes(content)
        self.keep(draft, name)
