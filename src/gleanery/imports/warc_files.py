"""Cuts a WARC file from any tool into its records, and carries on after damage."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, BinaryIO, NamedTuple, cast

from fastwarc.warc import ArchiveIterator, WarcRecord

_MAX_HEADER_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 16
_GZIP_START, _PLAIN_START, _GZIP_WINDOW = b"\x1f\x8b\x08", b"WARC/1.", 31


class Damage(NamedTuple):
    """A stretch of a file that holds no whole record."""

    offset: int
    cause: str


def read_records(file: IO[bytes], max_bytes: int) -> Iterator[WarcRecord | Damage]:
    """Each record is detached from the file. One that is over `max_bytes` comes with its headers alone."""
    start_mark = _PLAIN_START if file.read(len(_PLAIN_START)) == _PLAIN_START else _GZIP_START
    start: int | None = 0
    is_lost = False
    while start is not None:
        file.seek(start)
        last, offset = None, start
        try:
            for record in ArchiveIterator(cast(BinaryIO, file), parse_http=False, max_header_len=_MAX_HEADER_BYTES):
                if last is not None:
                    is_lost = False
                    yield last
                last, offset = None, max(record.stream_pos, start)
                last = _detached(record, max_bytes)
        except (OSError, ValueError) as error:
            # A gzip member's checksum comes after its record, so the error may be about the last one.
            if last is not None and (not _is_member(file, offset) or _member_end(file, offset)):
                is_lost = False
                yield last
            if not is_lost:
                yield Damage(offset, str(error))
            is_lost = True
            start = _find(file, start_mark, offset + 1)
        else:
            if last is not None:
                yield last
            if (end := _member_end(file, offset)) and _is_member(file, end):  # too little of one to fail on
                yield Damage(end, "the last record is cut short")
            return


def _detached(record: WarcRecord, max_bytes: int) -> WarcRecord:
    if "Content-Length" not in record.headers:
        raise ValueError("a record's headers are cut short or malformed")
    length = record.content_length
    if length <= max_bytes:
        if len(block := record.reader.read()) < length:
            raise ValueError("a record is cut short")
        record.set_bytes_content(block)
    return record


def _is_member(file: IO[bytes], offset: int) -> bool:
    file.seek(offset)
    return file.read(len(_GZIP_START)) == _GZIP_START


def _member_end(file: IO[bytes], offset: int) -> int | None:
    """None unless a whole gzip member begins at the offset."""
    file.seek(offset)
    inflater = zlib.decompressobj(_GZIP_WINDOW)
    with suppress(zlib.error):
        while not inflater.eof and (chunk := file.read(_CHUNK_BYTES)):
            inflater.decompress(chunk)
    return file.tell() - len(inflater.unused_data) if inflater.eof else None


def _find(file: IO[bytes], mark: bytes, offset: int) -> int | None:
    while True:
        file.seek(offset)
        chunk = file.read(_CHUNK_BYTES + len(mark))
        if (found := chunk.find(mark)) >= 0:
            return offset + found
        if len(chunk) <= _CHUNK_BYTES:
            return None
        offset += _CHUNK_BYTES
