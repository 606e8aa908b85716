"""Captures and notes as WARC 1.1 records, one gzip member each."""

import io
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http.client import responses
from typing import BinaryIO, get_args, get_type_hints

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from isal import igzip

from gleanery import __version__, urls
from gleanery.errors import FormatError
from gleanery.records import Capture, Note, kept_headers

Record = Capture | Note

FORMAT = 1
"""The version of our own fields, whose names start with Gleanery-."""

_MAX_HEADERS_BYTES = 16 << 20
_GZIP_MAGIC, _GZIP_WINDOW = b"\x1f\x8b", 31
_SECRET_HEADERS = frozenset({"set-cookie", "set-cookie2", "cookie", "authorization", "authentication-info"})
# Behind a login any header might echo a credential, so only these are stored.
_NEEDED_HEADERS = frozenset(
    {"content-type", "content-language", "location", "refresh", "last-modified", "x-robots-tag"}
)
_EVENTS = get_args(get_type_hints(Note)["event"])


class TornFile(Exception):
    """The file ends in, or is damaged at, a record that is not whole."""


def file_header() -> bytes:
    record = WarcRecord()
    record.init_headers(WarcRecordType.warcinfo)
    record.headers["Content-Type"] = "application/warc-fields"
    record.headers["Gleanery-Format"] = str(FORMAT)
    record.set_bytes_content(f"software: gleanery/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode())
    return _member(record)


def encode(item: Record) -> bytes:
    record = WarcRecord()
    record.init_headers(WarcRecordType.metadata if isinstance(item, Note) else getattr(WarcRecordType, item.kind))
    record.record_date = datetime.fromtimestamp(item.fetched_at, UTC)
    fields = {"WARC-Target-URI": item.url}
    if isinstance(item, Note):
        fields |= {"Content-Type": "text/plain; charset=utf-8", "Gleanery-Event": item.event}
        record.set_bytes_content(item.detail.encode())
    else:
        fields |= {"Gleanery-Via": item.via, "Gleanery-Private": "true" * item.private}
        if item.kind == "response":
            record.is_http = True
            record.set_bytes_content(_http_head(item) + item.body)
            record.parse_http("none", _MAX_HEADERS_BYTES)
        else:
            fields |= {"Content-Type": item.header("content-type"), "Gleanery-Robots": item.header("x-robots-tag")}
            record.set_bytes_content(item.body)
    for name, value in fields.items():
        if value:
            record.headers[name] = value
    return _member(record)


def read(file: BinaryIO, max_body: int = 1 << 30) -> Iterator[Record]:
    """Every whole record about a web address, ours or another tool's. Bodies over the limit are passed over."""
    is_ours, last = False, 0
    try:
        for record in ArchiveIterator(file, parse_http=False, max_header_len=_MAX_HEADERS_BYTES):
            if found := record.headers.get("Gleanery-Format"):
                if int(found) > FORMAT:
                    raise FormatError(f"An archive file has format {found}, and this release reads {FORMAT}. Upgrade.")
                is_ours = True
            last = record.stream_pos
            if record.content_length <= max_body and (item := _decode(record, max_body)):
                yield item
    except (OSError, ValueError, KeyError) as error:
        raise TornFile(str(error)) from error
    file.seek(0)
    if is_ours and file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC and _end_of_member(file, last) < file.tell():
        raise TornFile("its last record is not whole")


def whole_length(file: BinaryIO) -> int:
    """Where the last whole record of one of our files ends."""
    last = 0
    with suppress(OSError, ValueError):
        for record in ArchiveIterator(file, parse_http=False, max_header_len=_MAX_HEADERS_BYTES):
            last = record.stream_pos
    return _end_of_member(file, last)


def _end_of_member(file: BinaryIO, start: int) -> int:
    """`start` itself, if the gzip member there is not whole. Reads to the end of the file."""
    file.seek(start)
    tail = file.read()
    member = zlib.decompressobj(_GZIP_WINDOW)
    with suppress(zlib.error):
        member.decompress(tail)
    return start + len(tail) - len(member.unused_data) if member.eof else start


def _decode(record: WarcRecord, max_body: int) -> Record | None:
    fields = record.headers
    address = fields.get("WARC-Target-URI") or ""
    url = urls.normalise(address.strip("<>"))
    if url is None or "WARC-Truncated" in fields:
        return None
    if len(block := record.reader.read()) < int(fields["Content-Length"]):
        raise TornFile(f"the record for {url} is cut short")
    when = record.record_date.timestamp() if record.record_date else 0.0
    if (event := fields.get("Gleanery-Event")) in _EVENTS:
        return Note(url, when, event, block.decode(errors="replace"))  # type: ignore[arg-type]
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
        body = reply.reader.read(max_body + 1)
    except (OSError, ValueError):
        return None
    if len(body) > max_body or not (status := reply.http_headers.status_code):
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
