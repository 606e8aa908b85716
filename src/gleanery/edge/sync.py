"""Keep a copy of the origin's snapshot, fetching only the files that we lack."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from gleanery.edge.origin import Origin
from gleanery.errors import FormatError, GleaneryError, OriginError
from gleanery.store.folder import link
from gleanery.store.snapshots import MANIFEST, File, Manifest, Snapshots, checksum, read_manifest

_SPARE_BYTES = 1 << 23
"""Left free, so that the machine can still write its logs."""


class Replica:
    """Whatever fails, and wherever the process dies, the snapshot being served stays as it was."""

    def __init__(
        self, snapshots: Snapshots, origin: Origin, try_out: Callable[[Path], object], *, rereads: bool = True
    ) -> None:
        """`try_out` is given each whole snapshot before the switch, and raises if it cannot be served.

        Unless it `rereads` them for each snapshot, the files that it has are read only for its first.
        """
        self._snapshots, self._origin, self._try_out, self._rereads = snapshots, origin, try_out, rereads
        self._incoming = snapshots.folder / ".incoming"
        self._verified: Manifest | None = None

    def update(self) -> Manifest:
        """Follow the origin, forwards or back. The first call also mends any damage to the copy."""
        manifest = self._origin.manifest()
        if manifest.is_interim:  # its files are given to nobody, and another soon takes its place
            if self._verified is None:
                raise OriginError("The origin is purging a deleted page, and will then give its snapshot.")
            return self._verified
        self.adopt(manifest)
        return manifest

    def adopt(self, manifest: Manifest) -> None:
        """Serve the files that a manifest lists."""
        if manifest != self._verified or self._snapshots.current() is None:
            self.fetch(manifest, self._snapshots.current(), self._snapshots.publish)

    def fetch(self, manifest: Manifest, copy: Path | None, place: Callable[[Path, Manifest], object]) -> None:
        """Unless `copy` already has the files that a manifest lists, give `place` a draft that does."""
        if not (copy and self._is_whole(copy, manifest)):
            self._install(manifest, place)
        shutil.rmtree(self._incoming, ignore_errors=True)
        self._verified = manifest

    def received(self) -> int:
        """The bytes that have come of the snapshot being fetched, by whichever process."""
        try:
            return sum(download.stat().st_size for download in self._incoming.iterdir())
        except FileNotFoundError:  # it has not begun, or has just ended
            return 0

    def _is_whole(self, copy: Path, manifest: Manifest) -> bool:
        files = manifest.files.items()
        return _manifest_of(copy) == manifest and all(self._holds(copy / name, file) for name, file in files)

    def _install(self, manifest: Manifest, place: Callable[[Path, Manifest], object]) -> None:
        self._make_room(manifest)
        held = self._held()
        sources = {
            file: held[file] if file in held and self._holds(held[file], file) else self._download(file)
            for file in dict.fromkeys(manifest.files.values())
        }
        with self._snapshots.draft() as draft:
            for name, file in manifest.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                link(sources[file], draft / name)
            (draft / MANIFEST).write_bytes(msgspec.json.encode(manifest))
            self._try_out(draft)
            if (namesake := self._snapshots.folder / manifest.id).exists():  # gone back to, or damaged
                self._snapshots.discard(namesake)
            place(draft, manifest)

    def _holds(self, path: Path, file: File) -> bool:
        is_trusted = self._verified is not None and not self._rereads
        return path.is_file() and (path.stat().st_size == file.size if is_trusted else checksum(path) == file)

    def _held(self) -> dict[File, Path]:
        """The files of the snapshots that we keep. Where several have one, the latest is named."""
        manifests = ((folder, _manifest_of(folder)) for folder in self._snapshots.published())
        return {file: folder / name for folder, each in manifests if each for name, file in each.files.items()}

    def _make_room(self, manifest: Manifest) -> None:
        self._incoming.mkdir(parents=True, exist_ok=True)
        wanted = {file.sha256 for file in manifest.files.values()}
        for download in self._incoming.iterdir():
            if download.name not in wanted:
                download.unlink()
        if self._shortfall(manifest) > 0:
            for snapshot in set(self._snapshots.published()) - {self._snapshots.current()}:
                self._snapshots.discard(snapshot)
        if (shortfall := self._shortfall(manifest)) > 0:
            raise GleaneryError(
                f"The disk of {self._snapshots.folder} is {-(-shortfall // 10**6):,} MB too full for the new snapshot. "
                "Make room. An edge can also keep no copy, with --cache."
            )

    def _shortfall(self, manifest: Manifest) -> int:
        needed = sum(file.size for file in set(manifest.files.values()) - self._held().keys())
        return needed - self.received() + _SPARE_BYTES - shutil.disk_usage(self._incoming).free

    def _download(self, file: File) -> Path:
        """What arrived before a break is kept, and the next try asks for the rest."""
        path = self._incoming / file.sha256
        with path.open("ab") as download:
            for chunk in self._origin.chunks(file, download.tell()) if download.tell() < file.size else ():
                download.write(chunk)
                if download.tell() > file.size:
                    break
        if path.stat().st_size < file.size:
            raise OriginError(f"The origin sent only part of file {file.sha256[:12]}. The rest will be asked for.")
        if checksum(path) != file:
            path.unlink()
            raise OriginError(
                f"File {file.sha256[:12]} from the origin fails its checksum. If this goes on, build again there."
            )
        return path


def _manifest_of(snapshot: Path) -> Manifest | None:
    """One that cannot be read is only no help."""
    with suppress(FileNotFoundError, FormatError):
        return read_manifest(snapshot)
    return None
