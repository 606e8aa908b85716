"""Whole files by name, such as `archive/a.warc.gz`, wherever the project keeps them."""

import os
import secrets
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gleanery.store.folder import link, sync
from gleanery.store.options import StorageOptions

DRAFTS = "derived/drafts"


class Store(ABC):
    """A file appears whole or not at all. A store can be pickled, and used by a task on another machine."""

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


@dataclass(frozen=True)
class LocalStore(Store):
    root: Path

    def draft(self) -> Path:
        (self.root / DRAFTS).mkdir(parents=True, exist_ok=True)
        return self.root / DRAFTS / secrets.token_hex(8)

    def keep(self, path: Path, name: str) -> None:
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        sync(path)
        path.replace(target)
        sync(target.parent)

    def fetch(self, name: str, path: Path) -> None:
        link(self.root / name, path)

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {}
        for path in sorted(path for path in (self.root / folder).rglob("*") if path.is_file()):
            with suppress(FileNotFoundError):  # a crawl in another process has just sealed it
                sizes[path.relative_to(self.root).as_posix()] = path.stat().st_size
        return sizes

    def open(self, name: str) -> BinaryIO:
        return (self.root / name).open("rb")

    def read_range(self, name: str, start: int, end: int) -> bytes:
        with open(f"{self.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            file.seek(start)
            return file.read(end - start)

    def delete(self, names: list[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)
        for folder in {(self.root / name).parent for name in names}:
            with suppress(OSError):
                os.removedirs(folder)


def open_store(root: Path, options: StorageOptions) -> Store:
    if not options.url:
        return LocalStore(root.resolve())
    from gleanery.store.shared import SharedStore

    return SharedStore(options).checked()
