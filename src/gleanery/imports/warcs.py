"""Imports the pages of WARC files, and of the WACZ packages that hold them."""

import time
import zipfile
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from fastwarc.warc import WarcRecord, WarcRecordType
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import FormatError
from gleanery.extract.formats import sniff
from gleanery.imports.batch import Batch
from gleanery.imports.folders import NO_PAGE, TOO_LARGE
from gleanery.imports.replies import parse_reply
from gleanery.imports.report import ImportReport
from gleanery.imports.warc_files import Damage, read_records
from gleanery.records import Capture, Note, Rejection, kept_headers
from gleanery.store import warc

WARC_ENDINGS = (".warc", ".warc.gz", ".warc.zst", ".wacz")

_ABOUT_THE_CRAWL = (WarcRecordType.warcinfo, WarcRecordType.request, WarcRecordType.metadata)
_WITH_A_PAGE = (200, 203)
_ROOM_FOR_HEADERS = 1 << 20


class _Revisit(NamedTuple):
    url: str
    at: float
    payload_digest: str
    refers_to: str
    report: ImportReport


class WarcImporter:
    """Imports the WARC files of one batch. A revisit record may come before its original, so `finish` ends the work."""

    def __init__(self, batch: Batch, max_bytes: int) -> None:
        self._batch = batch
        self._max_bytes = max_bytes
        self._revisits: list[_Revisit] = []

    def add(self, path: Path, name: str) -> None:
        try:
            file = path.open("rb")
        except OSError as error:
            return self._batch.skip(name, "unreadable", error.strerror or "")
        with file:
            if not name.lower().endswith(".wacz"):
                return self._add_file(file, name)
            try:
                with zipfile.ZipFile(file) as package:
                    for inner in sorted(package.namelist()):
                        if inner.lower().endswith(WARC_ENDINGS[:-1]):
                            self._add_file(package.open(inner), f"{name}/{inner}")
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                self._batch.skip(name, "damaged", str(error))

    def finish(self) -> None:
        for url, at, digest, refers_to, report in self._revisits:
            self._batch.report = report
            if original := self._batch.original(digest, refers_to):
                self._batch.add_dated(replace(original, url=url, fetched_at=at))
            else:
                self._batch.skip(url, "a revisit of something that was not imported as a page")

    def _add_file(self, file: IO[bytes], name: str) -> None:
        is_ours = False
        for record in read_records(file, self._max_bytes + _ROOM_FOR_HEADERS):
            if isinstance(record, Damage):
                self._batch.skip(name, "damaged", f"near byte {record.offset:,}: {record.cause}")
            elif record.record_type == WarcRecordType.warcinfo:
                found = record.headers.get("Gleanery-Format") or ""
                if (is_ours := found.isdecimal()) and int(found) > warc.FORMAT:
                    raise FormatError(f"{name} has format {found}, and this release reads {warc.FORMAT}. Upgrade.")
            elif "Gleanery-Event" in record.headers or record.record_type not in _ABOUT_THE_CRAWL:
                address = (record.headers.get("WARC-Target-URI") or "").strip("<>")
                if rejection := self._add_record(record, address, is_ours):
                    self._batch.skip(address[:300] or name, rejection.reason, rejection.detail)

    def _add_record(self, record: WarcRecord, address: str, is_ours: bool) -> Rejection | None:
        fields = record.headers
        if (url := urls.normalise(address)) is None:
            return Rejection("not a web address")
        if urls.target(url) == "/robots.txt":
            return Rejection(NO_PAGE)
        if record.content_length > self._max_bytes + _ROOM_FOR_HEADERS:
            return Rejection(TOO_LARGE)
        if "WARC-Segment-Number" in fields:
            return Rejection("split over several records")
        digest = (fields.get("WARC-Payload-Digest") or "").lower()
        if record.record_type == WarcRecordType.revisit and not is_ours:
            return self._add_revisit(record, url, digest)
        item = warc.decode(record) if is_ours else self._capture(record, url)
        if item is None or isinstance(item, Rejection):
            return item or Rejection("a kind of record that holds no page", fields.get("WARC-Type") or "")
        if isinstance(item, Note) or item.status not in _WITH_A_PAGE:
            self._batch.add_event(item)
            return None if isinstance(item, Note) else Rejection(f"HTTP {item.status}")
        if len(item.body) > self._max_bytes:
            return Rejection(TOO_LARGE)
        if "WARC-Truncated" in fields:
            if (held := self._batch.inventory.get(url)) and held.digest and held.captured_at != item.fetched_at:
                return Rejection("cut short, and another capture of it is held")
            self._batch.report.note(url, "was cut short by its crawler, and is imported as far as it goes")
        self._batch.add_dated(item, digest)
        return None

    def _add_revisit(self, record: WarcRecord, url: str, digest: str) -> Rejection | None:
        reply = parse_reply(record.reader.read())
        # Redirects and errors have equal bodies too.
        if reply and reply.status not in (*_WITH_A_PAGE, 304):
            self._batch.add_event(Capture(url, _date(record), reply.status, kept_headers(reply.headers), b""))
            return Rejection(f"HTTP {reply.status}")
        refers_to = urls.normalise((record.headers.get("WARC-Refers-To-Target-URI") or "").strip("<>")) or url
        is_by_url = (record.headers.get("WARC-Profile") or "").endswith("server-not-modified")
        self._revisits.append(_Revisit(url, _date(record), "" if is_by_url else digest, refers_to, self._batch.report))
        return None

    def _capture(self, record: WarcRecord, url: str) -> Capture | Rejection | None:
        block, is_private = record.reader.read(), "Gleanery-Private" in record.headers
        if record.record_type in (WarcRecordType.resource, WarcRecordType.conversion):
            declared = record.headers.get("Content-Type") or ""
            if isinstance(found := sniff(block, declared), Rejection):
                return found
            return Capture(url, _date(record), 200, (("Content-Type", declared),), block, "resource", "", is_private)
        if record.record_type != WarcRecordType.response:
            return None
        if (reply := parse_reply(block)) is None:
            return Rejection("not an HTTP reply")
        body = reply.page(self._max_bytes) if reply.status in _WITH_A_PAGE else b""
        if isinstance(body, Rejection):
            return body
        return Capture(url, _date(record), reply.status, kept_headers(reply.headers), body, private=is_private)


def _date(record: WarcRecord) -> float:
    """A capture from the future would outrank every later one."""
    return min(max(record.record_date.timestamp(), 0), time.time()) if record.record_date else 0.0
