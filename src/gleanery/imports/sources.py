"""Decides how each thing that an operator names is read: as a folder, a WARC file, records or a document."""

import os
from pathlib import Path, PurePath

from gleanery.errors import UsageError
from gleanery.extract.formats import MEDIA_TYPES
from gleanery.imports import folders
from gleanery.imports.addresses import base_address, file_url
from gleanery.imports.batch import Batch
from gleanery.imports.columns import Spelling
from gleanery.imports.documents import DocumentReader, Records
from gleanery.imports.json_records import JSON_SUFFIXES, JsonRecords
from gleanery.imports.table_records import TABLE_SUFFIXES, TableRecords, lists_records, tables_of
from gleanery.imports.warcs import WARC_ENDINGS, WarcImporter
from gleanery.records import Note
from gleanery.store.folder import Folder
from gleanery.typed_files.tables import TypedTable, UnreadableSpreadsheet
from gleanery.urls import LOCAL

UPLOAD_SUFFIXES = tuple(dict.fromkeys([*MEDIA_TYPES, *JSON_SUFFIXES, *TABLE_SUFFIXES]))
"""The files of documents and of records. WARC files, which keep their own dates, cannot be replaced or withdrawn."""

_NOT_READ = "a kind of file that is not read"
_NO_HEADER = "a table of records needs a header with a column named url, for each record's web address"


class SourceReader:
    """Reads files, folders and records into a batch. `base_url` is where the files are published, if anywhere."""

    def __init__(self, batch: Batch, max_bytes: int, spelling: Spelling, base_url: str | None = None) -> None:
        self._batch = batch
        self._max_bytes = max_bytes
        self._spelling = spelling
        self._base = base_address(base_url) if base_url else None
        self._warcs = WarcImporter(batch, max_bytes)

    def add_path(self, path: Path, project: Folder) -> None:
        if not path.exists():
            raise UsageError(f"There is no file or folder at {path}. Check the path.")
        if path.is_dir():
            self._add_folder(path.resolve(), project)
        else:
            # Records and WARC files bring their own URLs, and claim no name for their folder.
            base = self._base_of(path.parent.resolve()) if path.suffix.lower() in MEDIA_TYPES else LOCAL
            self.add_file(path, PurePath(path.name), base, folders.origin_of(path))

    def add_file(self, path: Path, name: PurePath, base: str, origin: bytes, is_upload: bool = False) -> None:
        """A file that was named on purpose. An upload's records go when it does, while other records stay."""
        suffix, label = name.suffix.lower(), name.name if is_upload else str(path)
        records_origin = origin if is_upload else None
        if name.name.lower().endswith(WARC_ENDINGS):
            self._warcs.add(path, str(name))
        elif suffix in JSON_SUFFIXES:
            with path.open("rb") as file:
                self.add_records(JsonRecords(file, f"{label}, ", self._max_bytes), records_origin)
        elif (tables := self._tables(path, label)) is not None:
            self._add_tables(tables, label, records_origin)
        elif suffix in MEDIA_TYPES:
            folders.add_document(self._batch, path, name, file_url(base, name), origin, self._max_bytes)
        else:
            self._batch.skip(str(name), _NOT_READ)

    def add_records(self, records: Records, origin: bytes | None = None, always: bool = False) -> None:
        for item in DocumentReader(records, self._batch.report, self._spelling, self._base, self._max_bytes):
            if isinstance(item, Note):
                self._batch.delete(item.url)
            else:
                self._batch.add(item, origin, always=always)

    def finish(self) -> None:
        self._warcs.finish()

    def _tables(self, path: Path, label: str) -> list[TypedTable] | None:
        """None for a document, as a spreadsheet is if it lists no records."""
        suffix = path.suffix.lower()
        if suffix not in TABLE_SUFFIXES:
            return None
        try:
            tables = tables_of(path)
        except UnreadableSpreadsheet as error:
            self._batch.skip(label, "unreadable", error.cause)
            return []
        if suffix in MEDIA_TYPES and not any(map(lists_records, tables)):
            self._batch.report.note(label, f"was taken for one document, and not for records: {_NO_HEADER}")
            return None
        if not any(table.header for table in tables):
            raise UsageError(f"Found no records in {label}: {_NO_HEADER}.")
        return tables

    def _add_tables(self, tables: list[TypedTable], label: str, origin: bytes | None) -> None:
        for table in tables:
            if table.header:
                self.add_records(TableRecords(table, label, self._spelling, self._batch.report), origin)
            else:
                self._batch.skip(f"sheet {table.sheet!r}", "a sheet with no column of URLs")

    def _add_folder(self, root: Path, project: Folder) -> None:
        batch, base = self._batch, self._base_of(root)
        for file in folders.walk(root, project, batch):
            name = PurePath(*file.parts[len(root.parts) :])
            if name.suffix.lower() in MEDIA_TYPES:
                folders.add_document(batch, file, name, file_url(base, name), os.fsencode(file), self._max_bytes)
            elif name.name.lower().endswith(WARC_ENDINGS):
                self._warcs.add(file, str(name))
            elif name.suffix.lower() in UPLOAD_SUFFIXES:
                batch.skip(str(name), "data, which is read as records only if the file itself is named")
            else:
                batch.skip(str(name), _NOT_READ)
        # A drive that is not mounted looks like an empty folder.
        if batch.report.pages or batch.report.skipped:
            folders.follow_deletions(batch, root, is_published=not base.startswith(LOCAL))

    def _base_of(self, folder: Path) -> str:
        if self._base:
            return self._base
        # With no address given, the folder's name keeps the files of two imports apart.
        return (file_url(LOCAL, PurePath(self._batch.inventory.local_name(folder))) or LOCAL).removesuffix("/") + "/"
