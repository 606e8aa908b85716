"""A parsed record is kept as a summary that a build holds in memory, and parts that it loads on demand."""

from typing import Literal, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct, msgpack
from msgspec.structs import replace
from numpy.typing import NDArray

from gleanery import urls
from gleanery.parse.facts import Facts
from gleanery.records import REDIRECTS, Capture, Note, Rejection
from gleanery.serialization import zstd

T = TypeVar("T")

Outcome = Literal[
    "page",
    "refused",  # it is there, and is nothing to index
    "moved",
    "diverted",  # by a temporary redirect
    "missing",
    "gone",
    "blocked",
    "unchanged",
    "failed",
    "host down",
    "disallowed",
    "cloaked",
    "noindex",  # said by a reply with no body
    "deleted",  # by the project's owner
]

LINK = np.dtype([("key", "<i8"), ("anchor", "<u4"), ("traits", "<u2")])
"""A page's links as numbers, so that a build can join millions of them without touching a string."""

_COMPRESSOR = zstd.ZstdCompressor(level=-1)  # making one costs more than using it


class Summary(Struct, frozen=True, array_like=True, gc=False):
    """A summary is what one record of the archive says of its URL."""

    url: str
    fetched_at: float
    outcome: Outcome
    rejection: Rejection | None = None
    """Why it is not to be indexed. A page that has one may still be a source of links and filters."""
    target: str = ""
    """Where it redirects."""
    via: str = ""
    private: bool = False
    kind: Literal["reply", "file", "record"] = "reply"
    """A reply from the web, an imported file, or an imported row of fields."""
    facts: Facts | None = None
    """It stays last, so that the rest can be read when its form has changed."""


class Parts(NamedTuple):
    """The parts are a page in packed pieces, each of which can be read alone."""

    links: bytes = b""
    anchors: bytes = b""
    page: bytes = b""


class ParseResult(NamedTuple):
    """This is all that parsing gives for one record."""

    summary: Summary
    parts: Parts = Parts()


def without_parsing(record: Capture | Note) -> ParseResult | None:
    """The result for a record that has no page in it."""
    url, at = record.url, record.fetched_at
    if isinstance(record, Note):
        return ParseResult(Summary(url, at, record.event, Rejection(record.event, record.detail)))
    if record.status in (200, 203):
        return None
    if record.status in REDIRECTS and (target := redirect_target(record)):
        outcome: Outcome = "moved" if record.status in (301, 308) else "diverted"
        return ParseResult(Summary(url, at, outcome, Rejection("redirected", f"to {target}"), target, record.via))
    by_status: dict[int, Outcome] = {304: "unchanged", 404: "missing", 410: "gone"}
    rejection = Rejection(f"HTTP {record.status}")
    return ParseResult(Summary(url, at, by_status.get(record.status, "failed"), rejection, via=record.via))


def unreadable(record: Capture | Note, cause: object) -> ParseResult:
    summary = Summary(record.url, record.fetched_at, "failed", Rejection("unreadable", str(cause)))
    is_file = isinstance(record, Capture) and record.kind == "resource"
    return ParseResult(replace(summary, kind="file") if is_file else summary)


def redirect_target(capture: Capture) -> str | None:
    location = capture.header("location")
    return urls.resolve(capture.url, location) if location.strip() else None


def pack(value: object) -> bytes:
    return _COMPRESSOR.compress(msgpack.encode(value), zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(packed: bytes, shape: type[T]) -> T:
    return msgpack.decode(zstd.decompress(packed), type=shape)


def host_key(host: str) -> int:
    return urls.key(host)


def link_table(packed: bytes) -> NDArray[np.void]:
    return np.frombuffer(packed, LINK)
