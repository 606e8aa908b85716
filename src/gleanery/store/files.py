"""A store holds whole files by name, such as `archive/a.warc.gz`, wherever the project keeps them."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gleanery.store.folder import OWNER_ONLY, is_private, link, sync
from gleanery.store.interface import Store
from gleanery.store.options import StorageOptions

__all__ = ["DRAFTS", "TASKS", "LocalStore", "Store", "open_store"]

DRAFTS = "derived/drafts"
TASKS = "derived/tasks"
"""What the tasks of a build leave for one another."""


@dataclass(frozen=True)
class LocalStore(Store):
    """This store keeps its files in the project's own folder."""

    root: Path

    def draft(self) -> Path:
        (self.root / DRAFTS).mkdir(parents=True, exist_ok=True)
        return self.root / DRAFTS / secrets.token_hex(8)

    def keep(self, path: Path, name: str) -> None:
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_private(self.root / name.partition("/")[0]):
            path.chmod(OWNER_ONLY)
        sync(path)
        path.replace(target)
        sync(target.parent)

    def upload(self, path: Path, name: str) -> None:
        link(path, draft := self.draft())
        self.keep(draft, name)

    def fetch(self, name: str, path: Path) -> None:
        link(self.root / name, path)

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {}
        for parent, _, names in os.walk(self.root / folder):  # several times faster than `Path.rglob`
            prefix = Path(parent).relative_to(self.root).as_posix()
            for name in names:
                with suppress(FileNotFoundError):  # a crawl in another process has just sealed it
                    sizes[f"{prefix}/{name}"] = os.stat(f"{parent}/{name}").st_size  # noqa: PTH116
        return dict(sorted(sizes.items()))

    def open(self, name: str) -> BinaryIO:
        return (self.root / name).open("rb")

    def read_range(self, name: str, start: int, end: int) -> bytes:
        with open(f"{self.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
            file.seek(start)
            return file.read(end - start)

    def delete(self, names: list[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)
        # The top folders stay, with their permissions.
        for folder in sorted({folder for name in names for folder in Path(name).parents[:-2]}, reverse=True):
            with suppress(OSError):
                (self.root / folder).rmdir()


def open_store(root: Path, options: StorageOptions, *, checked: bool = True) -> Store:
    if not options.url:
        return LocalStore(root.resolve())
    from gleanery.store.shared import SharedStore

    store = SharedStore(options, root.resolve() / DRAFTS)
    return store.checked() if checked else store
