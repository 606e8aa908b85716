"""Reads an HTTP reply as another tool recorded it. Its headers often describe a body that was since decoded."""

import io
import re
from contextlib import suppress
from typing import NamedTuple

from gleanery.extract.formats import sniff
from gleanery.records import Rejection

_HEAD = re.compile(rb"\s*HTTP/\S+ +([1-5]\d\d)[^\n]*\n?((?:[^\r\n][^\n]*\n?)*+)(?:\r?\n)?", re.IGNORECASE)
_HEADER = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\n]*(?:\n[ \t][^\n]*)*)", re.MULTILINE)
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")


class RecordedReply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    payload: bytes
    """The body as it was recorded, in any coding."""

    def header(self, name: bytes) -> str:
        return b", ".join(value for key, value in self.headers if key.lower() == name).decode("latin-1")

    def page(self, max_bytes: int) -> bytes | Rejection:
        """The decoded body if that is a page, and else the recorded one if that is. It may be over `max_bytes`."""
        transfer = self.header(b"transfer-encoding").lower()
        body = _unchunked(self.payload) if "chunked" in transfer else self.payload
        codings = [*self.header(b"content-encoding").split(","), *transfer.replace("chunked", "").split(",")]
        decoded = _decoded(body, ", ".join(filter(None, map(str.strip, codings))), max_bytes)
        first = None
        for candidate in filter(None, (decoded, body)):
            found = sniff(candidate, self.header(b"content-type").partition(",")[0])
            if not isinstance(found, Rejection):
                return candidate
            first = first or found
        return first or Rejection("empty")


def parse_reply(block: bytes) -> RecordedReply | None:
    """None if the block is not an HTTP reply."""
    head = _HEAD.match(block)
    while head and head[1].startswith(b"1"):  # such as 100 Continue, before the real reply
        head = _HEAD.match(block, head.end())
    if head is None:
        return None
    headers = [(name, b" ".join(value.split())) for name, value in _HEADER.findall(head[2])]
    return RecordedReply(int(head[1]), headers, block[head.end() :])


def _unchunked(body: bytes) -> bytes:
    """As many chunks as there are, or the body itself if it is not in chunks."""
    chunks, at = [], 0
    while size := _CHUNK_SIZE.match(body, at):
        at = size.end() + int(size[1], 16)
        chunks.append(body[size.end() : at])
        if not chunks[-1]:
            break
    return b"".join(chunks) if chunks else body


def _decoded(body: bytes, codings: str, max_bytes: int) -> bytes:
    """As much as can be decoded of a body that may be cut short; nothing if it is not in those codings."""
    if codings:
        from urllib3 import HTTPResponse
        from urllib3.exceptions import HTTPError

        with suppress(HTTPError):
            reply = HTTPResponse(io.BytesIO(body), {"content-encoding": codings}, preload_content=False)
            return reply.read(max_bytes + 1)
    return b""
