"""The importer adds pages that were not crawled: files, folders, records, pushes and uploads."""

import io
import logging
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from gleanery.errors import GleaneryError, UsageError
from gleanery.fetch.options import MIB
from gleanery.imports import claims, folders
from gleanery.imports.batch import Batch, Watch, open_batch
from gleanery.imports.columns import UNSTATED, Spelling
from gleanery.imports.inventory import open_inventory, saved_reports
from gleanery.imports.json_records import JsonRecords
from gleanery.imports.report import ImportReport
from gleanery.imports.sources import UPLOAD_SUFFIXES, SourceReader
from gleanery.project.addresses import address
from gleanery.settings.schema import Settings
from gleanery.store.files import open_store
from gleanery.store.folder import Folder
from gleanery.urls import LOCAL

log = logging.getLogger(__name__)

Importable = str | os.PathLike[str] | Mapping[str, object]
"""The path of a file or folder, or one record."""

WAIT_SECONDS = 30
"""How long a push or an upload waits for another import. A command waits as long as it takes."""

_UPLOADS = f"{LOCAL}uploads/"


@dataclass(frozen=True, slots=True)
class Importer:
    """Each call changes the archive wholly or not at all, beside any crawl or build. A daemon then publishes it."""

    folder: Folder
    settings: Settings

    def __post_init__(self) -> None:
        self.settings.edge.refuse_on_edge()

    def add(
        self,
        sources: Importable | Iterable[Importable],
        base_url: str | None = None,
        spelling: Spelling = UNSTATED,
        watch: Watch | None = None,
    ) -> list[ImportReport]:
        """Gives a report on each path, and one on all the records. `watch` sees each report as it grows."""
        given = [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)
        records = [(f"record {number}", each) for number, each in enumerate(given, 1) if isinstance(each, Mapping)]
        reports = []
        with self._batch(watch, wait=-1) as batch:
            reader = SourceReader(batch, self._max_bytes, spelling, base_url)
            for path in (_path(each) for each in given if not isinstance(each, Mapping)):
                reports.append(batch.begin(str(path)))
                reader.add_path(path, self.folder)
            reader.finish()
            if records:
                reports.append(batch.begin("records"))
                reader.add_records(records, always=True)
            if reports and not any(report.pages or report.deleted for report in reports):
                names = ", ".join(report.name for report in reports[:3])
                raise UsageError("\n".join([f"Found no pages in {names}.", *reports[0].remarks()]))
            for report in reports:
                batch.inventory.put_report(report, is_upload=False)
        return reports

    def count(self, sources: Importable | Iterable[Importable], base_url: str | None = None) -> int:
        """Import as `add` does, but give the number of pages, and log the reports' remarks as warnings."""
        reports = self.add(sources, base_url)
        for report in reports:
            for remark in report.remarks():
                log.warning("%s: %s", report.name, remark)
        return sum(report.pages for report in reports)

    def remove(self, paths: Iterable[str | os.PathLike[str]]) -> list[ImportReport]:
        """Take away all that these folders or documents added, at whatever address."""
        reports = []
        with self._batch(wait=-1) as batch:
            for path in map(Path, paths):
                reports.append(report := batch.begin(str(path)))
                folders.remove(batch, path)
                if not report.deleted:
                    raise UsageError(f"No document was imported from {path}. Records are deleted by their URLs.")
                batch.inventory.put_report(report, is_upload=False)
        return reports

    def push(self, lines: bytes) -> ImportReport:
        """Add the records of a request's JSON Lines."""
        with self._batch() as batch:
            report = batch.begin("POST /api/documents")
            records = JsonRecords(io.BytesIO(lines), "", self._max_bytes)
            SourceReader(batch, self._max_bytes, UNSTATED).add_records(records, always=True)
            if not (report.pages or report.deleted):
                raise UsageError("The body holds no record. Send one JSON object a line.")
            batch.inventory.put_report(report, is_upload=False)
        return report

    def delete(self, url: str, is_searchable: Callable[[str], bool] = lambda _: True) -> ImportReport:
        """Take a page away. A URL at which no import has put one is left alone, unless it `is_searchable`."""
        url = address(url)
        with self._batch() as batch:
            report, held = batch.begin(url), batch.inventory.get(url)
            if (held and held.digest is not None) or is_searchable(url):
                batch.delete(url)
        return report

    def upload(self, name: str, content: BinaryIO, spelling: Spelling = UNSTATED) -> ImportReport:
        """Add a document or a file of records, in place of any upload of that name. A wrong file is `refused`."""
        relative = _upload_path(name)
        if (suffix := relative.suffix.lower()) not in UPLOAD_SUFFIXES:
            # The report is not kept, or a folder's pictures would bury its documents.
            return ImportReport(str(relative), time.time(), refused="This kind of file is not read.")
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, f"upload{suffix}")  # no more of a name from outside reaches the disk
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
            try:
                return self._upload(path, relative, spelling)
            except UsageError as error:
                refusal = str(error).replace(str(path), relative.name)
        with self._batch() as batch:
            # What an earlier upload of this name added is still there.
            earlier = next((each for each in self.reports(uploads=True) if each.name == str(relative)), None)
            report = earlier or batch.begin(str(relative))
            report.refused = refusal
            if not earlier:
                batch.inventory.put_claims(_origin(relative))  # none, in place of a withdrawn upload's
            batch.inventory.put_report(report, is_upload=True)
        return report

    def withdraw(self, name: str) -> ImportReport:
        """Take away all that an upload added. A record that it took over from another upload goes back to that."""
        relative = _upload_path(name)
        with self._batch() as batch:
            report = batch.begin(str(relative))
            claims.release(batch, _origin(relative))
            batch.inventory.withdraw(report.name, _origin(relative))
        return report

    def restore(self, name: str) -> ImportReport:
        """Undo `withdraw`. The report names any pages that compaction has dropped since."""
        relative = _upload_path(name)
        with self._batch() as batch:
            report = batch.begin(str(relative))
            if batch.inventory.end_withdrawal(_origin(relative)):
                claims.renew(batch, _origin(relative))
            elif all(each.name != report.name for each in batch.inventory.reports(uploads=True)):
                raise UsageError(f"{relative} was removed too long ago to be brought back. Upload it again.")
            if report.skipped and not report.pages:
                raise UsageError(
                    f"{relative} cannot be brought back: the archive has dropped it to make room. Upload it again."
                )
        return report

    def reports(self, uploads: bool | None = None) -> list[ImportReport]:
        """The reports on all uploads and on the latest other imports, newest first; or on one of the two kinds."""
        return saved_reports(self.folder.state, uploads)

    def uploaded_urls(self, name: str, limit: int) -> list[str]:
        """The first URLs of an upload: a document's one, or those of its records."""
        with open_inventory(self.folder.state) as inventory:
            return [page.url for page in inventory.of(_origin(_upload_path(name)), limit)]

    def _upload(self, path: Path, relative: PurePosixPath, spelling: Spelling) -> ImportReport:
        with self._batch() as batch:
            report, origin = batch.begin(str(relative)), _origin(relative)
            SourceReader(batch, self._max_bytes, spelling).add_file(path, relative, _UPLOADS, origin, is_upload=True)
            if not report.pages:
                raise UsageError(self._why_empty(report))
            claims.release(batch, origin)
            batch.inventory.put_claims(origin)
            batch.inventory.put_report(report, is_upload=True)
        return report

    def _why_empty(self, report: ImportReport) -> str:
        if folders.TOO_LARGE in report.skipped:
            return f"It is over the {self.settings.network.max_page_mib:g} MiB allowed for one document."
        if [skipped.count for skipped in report.skipped.values()] == [1]:
            return f"Nothing in it could be used: {next(iter(report.skipped))}."
        return " ".join(report.remarks()) or "It holds no record."

    @property
    def _max_bytes(self) -> int:
        return int(self.settings.network.max_page_mib * MIB)

    @contextmanager
    def _batch(self, watch: Watch | None = None, wait: float = WAIT_SECONDS) -> Iterator[Batch]:
        store = open_store(self.folder.root, self.settings.storage)
        try:
            with open_batch(self.folder, store, self.settings.archive, watch, wait) as batch:
                yield batch
        except (OSError, sqlite3.DatabaseError) as error:
            cause, path = (
                getattr(error, "strerror", None) or error,
                getattr(error, "filename", None) or self.folder.root,
            )
            raise GleaneryError(f"The import stopped at {path}: {cause}. Put that right, and import again.") from error


def _path(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"Cannot import {source!r:.60}. Give paths, or records like {{'url': ..., 'title': ...}}.")
    return Path(source)


def _upload_path(name: str) -> PurePosixPath:
    parts = name.encode(errors="replace").decode().replace("\\", "/").split("/")
    return PurePosixPath(*[part for part in parts if part.strip(". ")] or ["upload"])


def _origin(upload: PurePosixPath) -> bytes:
    return f"upload:{upload}".encode()
