"""The spool holds an import's archive files until the whole import is known to be good."""

import io
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from fastwarc.warc import ArchiveIterator
from xxhash import xxh3_64

from gleanery.errors import GleaneryError
from gleanery.fetch.options import MIB
from gleanery.imports.inventory import Extent, Imported, Inventory, digest_of
from gleanery.parse.options import ArchiveOptions
from gleanery.records import Capture
from gleanery.store import archive, warc
from gleanery.store.archive import ArchiveFile
from gleanery.store.files import Store
from gleanery.store.folder import Folder, time_of

log = logging.getLogger(__name__)


class Spool:
    """An import's new files. They count once the inventory lists them, and a kill or an outage only delays them."""

    def __init__(self, project: Folder, store: Store, inventory: Inventory, options: ArchiveOptions) -> None:
        self._folder = project.incoming
        self._make_private = cache(project.make_private)
        self._store = store
        self._inventory = inventory
        self._options = options
        self._files: dict[str, ArchiveFile] = {}
        self._open: ArchiveFile | None = None
        self._is_intact: dict[str, bool] = {}

    def recover(self) -> bool:
        """Finish a killed import if it had been committed, and drop it if not. Tells whether it sealed anything."""
        found = False
        for path in sorted(self._folder.glob(f"*{archive.OPEN}")):
            if self._inventory.checksum(name := f"{archive.FOLDER}/{path.stem}"):
                self._store.keep(path, name)
                found = True
            else:
                path.unlink()
        self._inventory.forget_files(lambda: {source.name for source in archive.sources(self._store)})
        return found

    def append(self, record: warc.Record) -> Extent:
        if isinstance(record, Capture) and record.private:
            self._make_private()
        if self._open is None or self._open.size >= self._options.file_mib * MIB:
            self._finish_file()
            self._check_room()
            self._open = ArchiveFile(self._folder, self._store)
            self._files[self._open.source.name] = self._open
        name, start = self._open.source
        self._open.append(warc.encode(record))
        return Extent(name, start, self._open.size)

    def holds(self, extent: Extent) -> bool:
        """Whether a record is still where it was put. Compaction moves records, and disks lose them."""
        if extent.file not in self._files and extent.file not in self._is_intact:
            try:
                checksum = _checksum(self._store.open(extent.file))
            except FileNotFoundError:
                checksum = ""
            self._is_intact[extent.file] = checksum == self._inventory.checksum(extent.file)
        return self._is_intact.get(extent.file, True)

    def read(self, extent: Extent) -> warc.Record | None:
        if not self.holds(extent):
            return None
        if self._open and extent.file == self._open.source.name:
            self._finish_file()
        is_sealed = extent.file not in self._files
        with self._store.open(extent.file) if is_sealed else self._path(extent.file).open("rb") as file:
            file.seek(extent.start)
            member = io.BytesIO(file.read(extent.end - extent.start))
        return warc.decode(next(iter(ArchiveIterator(member, parse_http=False, max_header_len=MIB))))

    def find(self, pages: Iterable[Imported]) -> Iterator[tuple[Imported, Capture]]:
        """The captures of pages from earlier batches, wherever compaction has moved them, unless it dropped them."""
        moved: dict[str, Imported] = {}
        for page in pages:
            if isinstance(record := self.read(page.extent), Capture):
                yield page, record
            else:
                moved[page.url] = page
        # Compaction never moves a record to a file with an earlier time in its name.
        since = min((_begun(page.extent.file) for page in moved.values()), default="")
        for source in archive.sources(self._store) if moved else ():
            if moved and source.is_imported and _begun(source.name) >= since:
                for member in warc.members(self._store.read(source.name)):
                    for record in warc.read(member):
                        wanted = moved.get(record.url)
                        if wanted and isinstance(record, Capture) and digest_of(record) == wanted.digest:
                            yield moved.pop(record.url), record

    def commit(self) -> bool:
        """Save the inventory, and then seal the files. Tells whether there were any."""
        self._finish_file()
        self._inventory.commit()
        files, self._files = self._files, {}
        try:
            for file in files.values():
                file.seal()
        except (GleaneryError, OSError) as error:
            log.warning("The import is saved, and reaches the archive with the next build or import. %s", error)
        return bool(files)

    def close(self) -> None:
        """Drop what was not committed, and leave nothing in the archive's folder but WARC files."""
        for file in self._files.values():
            file.discard()
        with suppress(OSError):
            self._folder.rmdir()

    def _finish_file(self) -> None:
        if file := self._open:
            file.close()
            self._inventory.put_checksum(file.source.name, _checksum(self._path(file.source.name).open("rb")))
            self._open = None

    def _path(self, name: str) -> Path:
        return self._folder / f"{Path(name).name}{archive.OPEN}"

    def _check_room(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(self._folder).free / MIB) < self._options.min_free_mib:
            raise GleaneryError(
                f"The disk of {self._folder.parent} has only {free:.0f} MiB free, so nothing was imported. "
                "Make room, or lower archive.min_free_mib, and try again."
            )


def _begun(file: str) -> str:
    return time_of(Path(file).name)


def _checksum(file: BinaryIO) -> str:
    checksum = xxh3_64()
    with file:
        while chunk := file.read(MIB):
            checksum.update(chunk)
    return checksum.hexdigest()
