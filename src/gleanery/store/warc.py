"""Captures and notes are stored as WARC 1.1 records, one gzip member each."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http.client import responses
from typing import NamedTuple, get_args, get_type_hints
from urllib.parse import quote, unquote

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from isal import igzip, isal_zlib

from gleanery import __version__, urls
from gleanery.errors import FormatError
from gleanery.records import Capture, Note, kept_headers

Record = Capture | Note

FORMAT = 1
"""The version of our own fields, whose names start with Gleanery-."""

_MAX_HEADERS_BYTES = 16 << 20
_GZIP_MAGIC, _GZIP_WINDOW = b"\x1f\x8b\x08", 31
_CHUNK_BYTES = 1 << 15
_FIELDS_TYPE = "application/warc-fields"
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
_SECRET_HEADERS = frozenset({"set-cookie", "set-cookie2", "cookie", "authorization", "authentication-info"})
# Behind a login any header might echo a credential, so only these are stored.
_NEEDED_HEADERS = frozenset(
    {"content-type", "content-language", "location", "refresh", "last-modified", "x-robots-tag"}
)
_EVENTS = get_args(get_type_hints(Note)["event"])


class Member(NamedTuple):
    """A member is a stretch of one of our files: one record, or damage."""

    start: int
    end: int
    content: bytes
    """Decompressed, or empty for damage."""


def file_header() -> bytes:
    record = WarcRecord()
    record.init_headers(WarcRecordType.warcinfo)
    record.headers["Content-Type"] = _FIELDS_TYPE
    record.headers["Gleanery-Format"] = str(FORMAT)
    record.set_bytes_content(f"software: gleanery/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode())
    return _member(record)


def encode(item: Record) -> bytes:
    record = WarcRecord()
    fields = _fill_note(record, item) if isinstance(item, Note) else _fill_capture(record, item)
    record.record_date = datetime.fromtimestamp(item.fetched_at, UTC)
    for name, value in ({"WARC-Target-URI": item.url} | fields).items():
        if value:
            record.headers[name] = value
    return _member(record)


def members(data: bytes) -> Iterator[Member]:
    """Cut one of our files into its gzip members. After damage, reading resumes at the next whole one."""
    start = search_from = 0
    while (found := data.find(_GZIP_MAGIC, search_from)) >= 0:
        member = _inflate(memoryview(data), found)
        if member is None:
            search_from = found + 1
            continue
        if found > start:
            yield Member(start, found, b"")
        yield member
        start = search_from = member.end
    if start < len(data):
        yield Member(start, len(data), b"")


def read(member: Member) -> Iterator[Record]:
    """The record in a member of one of our files. A file's header gives none, and neither does damage."""
    for record in ArchiveIterator(io.BytesIO(member.content), parse_http=False, max_header_len=_MAX_HEADERS_BYTES):
        if int(found := record.headers.get("Gleanery-Format") or FORMAT) > FORMAT:
            raise FormatError(f"An archive file has format {found}, and this release reads {FORMAT}. Upgrade.")
        if item := decode(record):
            yield item


def _inflate(data: memoryview, start: int) -> Member | None:
    """The gzip member at `start`, if it is whole, its checksum holds, and it is WARC."""
    inflater, pieces, end = isal_zlib.decompressobj(_GZIP_WINDOW), [], start
    with suppress(isal_zlib.error):  # type: ignore[arg-type]
        while not inflater.eof and end < len(data):
            pieces.append(inflater.decompress(chunk := data[end : end + _CHUNK_BYTES]))
            end += len(chunk)
    content = b"".join(pieces)
    is_whole = inflater.eof and content.startswith(b"WARC/")
    return Member(start, end - len(inflater.unused_data), content) if is_whole else None


def _fill_note(record: WarcRecord, note: Note) -> dict[str, str]:
    """Replay tools follow a revisit record to the page, and pass over metadata only if it is `warc-fields`."""
    fields = {"Gleanery-Event": note.event, "Gleanery-Detail": quote(note.detail, " /:,()")}
    if note.event == "unchanged":
        record.init_headers(WarcRecordType.revisit)
        fields |= {"WARC-Profile": _NOT_MODIFIED, "WARC-Refers-To-Target-URI": note.url}
        with suppress(ValueError):
            captured = datetime.fromtimestamp(float(note.detail), UTC)
            fields["WARC-Refers-To-Date"] = f"{captured:%Y-%m-%dT%H:%M:%S.%fZ}"
        record.set_bytes_content(b"")
    else:
        record.init_headers(WarcRecordType.metadata)
        fields["Content-Type"] = _FIELDS_TYPE
        record.set_bytes_content(f"event: {note.event}\r\n".encode())
    return fields


def _fill_capture(record: WarcRecord, capture: Capture) -> dict[str, str]:
    record.init_headers(getattr(WarcRecordType, capture.kind))
    fields = {"Gleanery-Via": capture.via, "Gleanery-Private": "true" * capture.private}
    if capture.kind == "response":
        record.is_http = True
        record.set_bytes_content(_http_head(capture) + capture.body)
        record.parse_http("none", _MAX_HEADERS_BYTES)
    else:
        fields |= {"Content-Type": capture.header("content-type"), "Gleanery-Robots": capture.header("x-robots-tag")}
        record.set_bytes_content(capture.body)
    return fields


def decode(record: WarcRecord) -> Record | None:
    """Read back a record that we wrote, unless it is not about a web address."""
    fields = record.headers
    if (url := urls.normalise(fields.get("WARC-Target-URI") or "")) is None:
        return None
    block = record.reader.read()
    when = record.record_date.timestamp() if record.record_date else 0.0
    if (event := fields.get("Gleanery-Event")) in _EVENTS:
        # Release 0.1.0 wrote the detail as the record's text.
        is_text = (fields.get("Content-Type") or "").startswith("text/")
        detail = block.decode(errors="replace") if is_text else unquote(fields.get("Gleanery-Detail") or "")
        return Note(url, when, event, detail)  # type: ignore[arg-type]
    via, private = fields.get("Gleanery-Via") or "", "Gleanery-Private" in fields
    if record.record_type in (WarcRecordType.resource, WarcRecordType.conversion):
        named = (("Content-Type", fields.get("Content-Type")), ("X-Robots-Tag", fields.get("Gleanery-Robots")))
        headers = tuple((name, value) for name, value in named if value)
        imported = record.record_type == WarcRecordType.resource
        return Capture(url, when, 200, headers, block, "resource" if imported else "conversion", via, private)
    if record.record_type != WarcRecordType.response or not record.is_http:
        return None
    # Parsed apart from the file, so that a reply that was recorded badly says nothing about the next.
    reply = WarcRecord()
    reply.init_headers(WarcRecordType.response)
    reply.is_http = True
    reply.set_bytes_content(block)
    try:
        reply.parse_http("all", _MAX_HEADERS_BYTES, quirks_mode=True)
        body = reply.reader.read()
    except (OSError, ValueError):
        return None
    if not (status := reply.http_headers.status_code):
        return None
    headers = kept_headers(reply.http_headers.items_bytes())
    return Capture(url, when, status, headers, body, "response", via, private)


def _http_head(capture: Capture) -> bytes:
    lines = [f"HTTP/1.1 {capture.status} {responses.get(capture.status, 'Unknown')}"]
    for name, value in capture.headers:
        if name.lower() in _NEEDED_HEADERS or not (capture.private or name.lower() in _SECRET_HEADERS):
            lines.append(f"{name}: {value}")
    return "\r\n".join([*lines, f"Content-Length: {len(capture.body)}", "", ""]).encode()


def _member(record: WarcRecord) -> bytes:
    plain = io.BytesIO()
    record.write(plain, checksum_data=True)
    return igzip.compress(plain.getbuffer(), mtime=0)
