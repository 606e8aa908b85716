"""Immutable builds, and the one pointer that says which of them is served."""

import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from gleanery.errors import FormatError, GleaneryError
from gleanery.store.folder import replace_file, sync, unique_name

FORMAT = 1
KEPT = 3
MANIFEST = "manifest.json"
CATALOG = "catalog"
REPOSITORY = "repository"
SEARCH_OPTIONS = "search.json"
REPORT = "report"
"""The operator's part of a snapshot. The manifest leaves it out, so it never travels to a replica."""


class File(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Manifest(msgspec.Struct, frozen=True):
    format: int
    id: str
    built_at: float
    pages: int
    topics: tuple[str, ...]
    private: bool
    """Some page was fetched with credentials."""
    files: dict[str, File]


class _Versioned(msgspec.Struct):
    format: int


def decode_manifest(data: bytes, source: object) -> Manifest:
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) != FORMAT:
            step = "Upgrade Gleanery" if found > FORMAT else "Run `gleanery build` to make a new one"
            raise FormatError(f"{source} has snapshot format {found}, and this release reads {FORMAT}. {step}.")
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise FormatError(f"{source} is not a snapshot's manifest ({error}).") from error


def read_manifest(snapshot: Path) -> Manifest:
    return decode_manifest((snapshot / MANIFEST).read_bytes(), snapshot)


def is_whole(snapshot: Path) -> bool:
    """By the sizes of its files, which is quick."""
    return all((snapshot / name).stat().st_size == file.size for name, file in read_manifest(snapshot).files.items())


def checksum(path: Path) -> File:
    with path.open("rb") as file:
        return File(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pointer = folder / "CURRENT"

    def current(self) -> Path | None:
        try:
            return self.folder / self.pointer.read_text().strip()
        except FileNotFoundError:
            return None

    def published(self) -> list[Path]:
        """Oldest first."""
        return sorted(path.parent for path in self.folder.glob(f"[!.]*/{MANIFEST}"))

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to build in. It is removed unless it was published."""
        for abandoned in self.folder.glob(".draft-*"):
            shutil.rmtree(abandoned)
        draft = self.folder / f".draft-{unique_name()}"
        draft.mkdir(parents=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def describe(
        self, draft: Path, previous: Path | None, pages: int, topics: tuple[str, ...], private: bool
    ) -> Manifest:
        """A file that is hard-linked to the previous snapshot is not read again."""
        known = read_manifest(previous).files if previous else {}
        files = {}
        for path in sorted(draft.rglob("*")):
            name = path.relative_to(draft).as_posix()
            if path.is_file() and not name.startswith(f"{REPORT}/"):
                linked = previous and name in known and (previous / name).exists() and path.samefile(previous / name)
                files[name] = known[name] if linked else checksum(path)
        return Manifest(FORMAT, unique_name(), time.time(), pages, topics, private, files)

    def publish(self, draft: Path, manifest: Manifest) -> None:
        """Write, sync, then replace the pointer. Until that last step, the old snapshot is the one served."""
        (draft / MANIFEST).write_bytes(msgspec.json.encode(manifest))
        for path in [*draft.rglob("*"), draft]:
            sync(path)
        previous = self.current()
        snapshot = draft.rename(self.folder / manifest.id)
        self._point_at(snapshot)
        # Readers map their files, so one that still holds a removed snapshot is unharmed.
        for old in self.published()[:-KEPT]:
            if old not in (snapshot, previous):
                self.discard(old)

    def discard(self, snapshot: Path) -> None:
        shutil.rmtree(snapshot.rename(self.folder / f".draft-{snapshot.name}"), ignore_errors=True)

    def roll_back(self) -> Path:
        current = self.current()
        earlier = [snapshot for snapshot in self.published() if current and snapshot < current]
        if not earlier:
            raise GleaneryError(f"There is no earlier snapshot in {self.folder} to go back to.")
        self._point_at(earlier[-1])
        return earlier[-1]

    def _point_at(self, snapshot: Path) -> None:
        sync(self.folder)
        replace_file(self.pointer, snapshot.name.encode())
