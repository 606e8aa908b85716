"""Snapshots are immutable builds, and one pointer says which of them is served."""

import hashlib
import shutil
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gleanery.errors import FormatError, GleaneryError
from gleanery.store.folder import first_name, link, locked, name_after, replace_file, sync, unique_name

FORMAT = 3
KEPT = 3
MANIFEST = "manifest.json"
CATALOG = "catalog"
REPOSITORY = "repository"
SEARCH_OPTIONS = "search.json"
REPORT = "report"
"""The operator's part of a snapshot. The manifest leaves it out, so it never travels to a replica."""

_CHECKSUMS = f"{REPORT}/checksums.json"
"""Of the files that the manifest does not list: the report's, and the manifest itself."""
_QUICK_BYTES = 16 << 20
"""What a quick check reads of files that show no sign of change. The smallest go first."""
_LONGEST_ON_UPDATES = 86400


class UnusableSnapshotError(FormatError):
    """A snapshot is damaged or in an older format. The archive has all that it had."""

    def __str__(self) -> str:
        return f"{self.args[0]} `gleanery build` makes a new one."


class LaterFormatError(FormatError):
    """A snapshot was made by a later release, and is left alone."""


class HeldError(GleaneryError):
    """A rollback holds, so nothing new is served."""


class File(msgspec.Struct, frozen=True):
    """A file of a snapshot is known by its size and checksum."""

    size: int
    sha256: str


class Manifest(msgspec.Struct, frozen=True):
    """A manifest says what a snapshot is, and which files a replica needs to serve it."""

    format: int
    id: str
    built_at: float
    pages: int
    topics: tuple[str, ...]
    private: bool
    """Some page was fetched with credentials."""
    files: dict[str, File]
    shortfall: tuple[tuple[float, int], ...] = ()
    """The recent losses of pages that nobody chose and no new pages have made up for: when, and how many."""
    erasures: str = ""
    """A digest of the list of erased pages."""
    updated_since: float | None = None
    """When the first update after the last full build was made. A full build has none. Zero makes one due at once."""
    is_interim: bool = False
    """It holds words of a page that was taken down. It is searched, and given to no edge, until it is replaced."""
    elsewhere: dict[str, File] = {}
    """Its other files, which are only in shared storage."""

    def whole(self) -> "Manifest":
        """The manifest of a copy that has every file."""
        return replace(self, files=self.files | self.elsewhere, elsewhere={})

    @property
    def is_overdue(self) -> bool:
        """Whether updates have stood in for a full build for too long."""
        return self.updated_since is not None and not 0 <= time.time() - self.updated_since < _LONGEST_ON_UPDATES


class _Versioned(msgspec.Struct):
    format: int


def decode_manifest(data: bytes, source: object, oldest_format: int = FORMAT) -> Manifest:
    try:
        found = msgspec.json.decode(data, type=_Versioned).format
        if oldest_format <= found <= FORMAT:
            return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UnusableSnapshotError(f"{source} is not a snapshot's manifest ({error}).") from error
    problem = f"{source} has snapshot format {found}, and this release reads {FORMAT}."
    if found > FORMAT:
        raise LaterFormatError(f"{problem} Upgrade Gleanery.")
    raise UnusableSnapshotError(problem)


def read_manifest(snapshot: Path) -> Manifest:
    """Read a manifest of any released format, whether or not the snapshot can still be served."""
    return decode_manifest((snapshot / MANIFEST).read_bytes(), snapshot / MANIFEST, oldest_format=1)


def verify(snapshot: Path, *, thorough: bool = False) -> Manifest:
    """Check a snapshot's files. Unless `thorough`, large ones are read only if written to after the build."""
    verify_report(snapshot, thorough=thorough)
    with _damage(snapshot):
        manifest = decode_manifest((snapshot / MANIFEST).read_bytes(), snapshot)
        _check(snapshot, manifest.files, thorough)
    return manifest


def verify_report(snapshot: Path, *, thorough: bool = False, only: Container[str] | None = None) -> None:
    with _damage(snapshot):
        files = _unlisted_files(snapshot).items()
        _check(snapshot, {name: file for name, file in files if only is None or name in only}, thorough)


def _unlisted_files(snapshot: Path) -> dict[str, File]:
    path = snapshot / _CHECKSUMS
    return msgspec.json.decode(path.read_bytes(), type=dict[str, File]) if path.exists() else {}


def _check(snapshot: Path, files: dict[str, File], thorough: bool) -> None:
    built = (snapshot / MANIFEST).stat().st_mtime_ns
    read = 0
    for name, file in sorted(files.items(), key=lambda item: item[1].size):
        read += file.size
        status = (snapshot / name).stat()
        is_read = thorough or read <= _QUICK_BYTES or status.st_mtime_ns > built
        if status.st_size != file.size or (is_read and checksum(snapshot / name) != file):
            raise ValueError(f"{name} fails its checksum")


@contextmanager
def _damage(snapshot: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, ValueError, msgspec.DecodeError) as error:
        raise UnusableSnapshotError(f"The snapshot {snapshot} is damaged ({error}).") from error


def checksum(path: Path) -> File:
    with path.open("rb") as file:
        return File(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class Snapshots:
    """This is the folder of a project's snapshots. One process publishes; any may read, or roll back."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pointer = folder / "CURRENT"
        self._hold = folder / "HELD"

    def current(self) -> Path | None:
        """The snapshot being served. If the pointer is damaged or missing, that is the newest."""
        try:
            name = self.pointer.read_bytes().decode(errors="replace").strip()
        except FileNotFoundError:
            name = ""
        if name.replace("-", "").isalnum() and (self.folder / name).is_dir():
            return self.folder / name
        return next(reversed(self.published()), None)

    def published(self) -> list[Path]:
        """Oldest first."""
        return sorted(path.parent for path in self.folder.glob(f"[!.]*/{MANIFEST}"))

    def manifests(self) -> dict[Path, Manifest]:
        """The manifests of the published snapshots, oldest first. One that cannot be read is left out."""
        found = {}
        for snapshot in self.published():
            with suppress(FormatError, FileNotFoundError):
                found[snapshot] = read_manifest(snapshot)
        return found

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to build in. It is removed unless it was published."""
        for abandoned in self.folder.glob("*/"):
            if abandoned.name.startswith(".draft-") or (abandoned.name[0] != "." and not _is_published(abandoned)):
                shutil.rmtree(abandoned, ignore_errors=True)
        draft = self.folder / f".draft-{unique_name()}"
        draft.mkdir(parents=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def carry_over(self, source: Path, draft: Path, but: str) -> None:
        """Give a draft the files of a snapshot, other than one part and what `publish` writes."""
        for path in source.rglob("*"):
            name = path.relative_to(source)
            if path.is_file() and name.parts[0] != but and name.as_posix() not in (MANIFEST, _CHECKSUMS):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                link(path, draft / name)

    def describe(
        self, draft: Path, known: Mapping[str, File], pages: int, topics: tuple[str, ...], private: bool
    ) -> Manifest:
        """The `known` files are not read, and may be elsewhere. Ids rise, whatever the clock says."""
        held = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
        others = self._checksums(draft, (name for name in held - known.keys() if not name.startswith(f"{REPORT}/")))
        files = {name: file for name, file in sorted((others | dict(known)).items()) if name in held}
        elsewhere = {name: file for name, file in known.items() if name not in held}
        latest = max((snapshot.name for snapshot in self.published()), default="")
        return Manifest(FORMAT, name_after(latest), time.time(), pages, topics, private, files, elsewhere=elsewhere)

    def publish(self, draft: Path, manifest: Manifest, *, despite_hold: bool = False) -> None:
        """Write, sync, then replace the pointer. Until that last step, the old snapshot is the one served."""
        (draft / MANIFEST).write_bytes(msgspec.json.encode(manifest))
        if (draft / REPORT).is_dir():
            unlisted = (MANIFEST, *(f"{REPORT}/{path.name}" for path in (draft / REPORT).iterdir()))
            (draft / _CHECKSUMS).write_bytes(msgspec.json.encode(self._checksums(draft, unlisted)))
        (draft / MANIFEST).touch()
        for path in [*draft.rglob("*"), draft]:
            sync(path)
        with locked(self.pointer):
            if not despite_hold:
                self.refuse_if_held()
            previous = self.current()
            snapshot = draft.rename(self.folder / manifest.id)
            self._point_at(snapshot)
            self._prune(snapshot, previous)

    def discard(self, snapshot: Path) -> None:
        """Readers map their files, so one that still holds the snapshot is unharmed.

        Windows will not delete a mapped file. What it leaves has no manifest, and goes with the next draft.
        """
        (snapshot / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(snapshot, ignore_errors=True)

    def discard_unerased(self, erasures: str) -> None:
        """Discard the snapshots that may hold a page from this list of erased ones."""
        if not erasures:
            return
        manifests = self.manifests()
        for snapshot in self.published():
            if snapshot not in manifests or manifests[snapshot].erasures != erasures:
                self.discard(snapshot)

    @property
    def is_held(self) -> bool:
        return self._hold.exists()

    def held_since(self) -> float | None:
        try:
            return self._hold.stat().st_mtime
        except FileNotFoundError:
            return None

    def refuse_if_held(self) -> None:
        if self.is_held:
            raise HeldError("A rollback holds, so nothing new is published. `gleanery build` ends it.")

    def earlier(self, to: str | None = None) -> Path:
        """The snapshot with this id, or else the one before the current one and any from which that was made again."""
        published, current = self.published(), self.current()
        build = first_name(current.name) if current else ""
        if fitting := [each for each in published if (each.name == to if to else each.name < build)]:
            return fitting[-1]
        wanted = f"snapshot {to[:80]!r}" if to else "earlier snapshot"
        kept = ", ".join(each.name for each in published) or "none"
        raise GleaneryError(f"There is no {wanted} in {self.folder} to go back to. It keeps {kept}.")

    def roll_back(self, to: str | None = None) -> Path:
        """Serve an `earlier` snapshot until `release`."""
        if (target := self.earlier(to)) != self.current():
            with locked(self.pointer):
                verify(target, thorough=True)
                self.hold()
                self._point_at(target)
        return target

    def hold(self) -> None:
        replace_file(self._hold, b"")

    def release(self) -> None:
        """End a rollback, and serve the newest snapshot."""
        if self.is_held:
            with locked(self.pointer):
                for newest in self.published()[-1:]:
                    self._point_at(newest)
                self._hold.unlink(missing_ok=True)

    def _checksums(self, draft: Path, names: Iterable[str]) -> dict[str, File]:
        """A file that is hard-linked to the current snapshot keeps its checksum, so damage to it stays known."""
        known: dict[str, File] = {}
        if current := self.current():
            with suppress(FormatError, FileNotFoundError, msgspec.DecodeError):
                known = read_manifest(current).files | _unlisted_files(current)

        def is_linked(name: str) -> bool:
            return bool(current and (current / name).exists() and (draft / name).samefile(current / name))

        return {name: known[name] if name in known and is_linked(name) else checksum(draft / name) for name in names}

    def _point_at(self, snapshot: Path) -> None:
        sync(self.folder)
        replace_file(self.pointer, snapshot.name.encode())

    def _prune(self, current: Path, previous: Path | None) -> None:
        """Keep the latest few, and the last one from before a run of losses, unless they may hold an erased page."""
        manifests = self.manifests()
        lasting = [each for each in self.published() if not (each in manifests and manifests[each].is_interim)]
        before_losses = [each for each in lasting if each in manifests and not manifests[each].shortfall][-1:]
        builds = sorted({first_name(each.name) for each in lasting})[-KEPT:]
        latest = [each for each in lasting if first_name(each.name) in builds]
        kept = {current, *({previous} & {*lasting}), *before_losses, *latest}
        for snapshot in set(self.published()) - kept:
            self.discard(snapshot)
        self.discard_unerased(manifests[current].erasures)


def _is_published(snapshot: Path) -> bool:
    return (snapshot / MANIFEST).exists()
