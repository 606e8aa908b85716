"""These are the files of an index, and the header that lists its segments."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gleanery.errors import UsageError
from gleanery.store.snapshots import File

FORMAT = 14
HEADER_FILE, OVERVIEW_FILE, SEGMENTS_FOLDER = "catalog.json", "overview", "segments"
TABLE_FILE, TEXTS_FILE, VECTORS_FILE, COMMON_FILE = "table", "texts", "vectors", "common"
TANTIVY_FILES = ("fast", "fieldnorm", "idx", "pos", "store", "term")
"""The rest of a segment's folder. Each file is named by the suffix that Tantivy gives it."""
_MAX_SHARES = 10_000


class Share(NamedTuple):
    """A share is one of some equal parts of an index's pages, counted from 1."""

    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> "Share":
        number, _, of = text.partition("/")
        if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of) <= _MAX_SHARES):
            raise UsageError(f"{text!r} is not a shard. Write 2/3 for the second of three.")
        return cls(int(number), int(of))

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


WHOLE = Share(1, 1)


class IndexConfig(Struct, frozen=True):
    """The configuration is all that shapes a segment besides its pages. Only with the same can one be reused."""

    format: int = 0
    analyser: str = ""
    own_words: list[str] = []
    model: str | None = None
    default_embedding: str = ""

    @classmethod
    def read(cls, folder: Path) -> "IndexConfig":
        """That of any release's index can be read, and refused."""
        return msgspec.json.decode((folder / HEADER_FILE).read_bytes(), type=_Configured).config


class _Configured(Struct):
    config: IndexConfig = IndexConfig()


class Segment(Struct, frozen=True):
    """This is what can be known of a segment without having its files."""

    name: str
    rows: int
    pages: int
    """The rows that are live."""
    centre: bytes
    """The mean of its vectors."""
    files: dict[str, File]

    def path(self, file: str = "") -> str:
        """From the index's folder."""
        return f"{SEGMENTS_FOLDER}/{self.name}/{file}"


class Span(NamedTuple):
    """A span says where a share lies."""

    segments: list[Segment]
    first: int
    """The number of their first row in the whole index."""
    pages: slice
    """Which of their pages are the share's."""


class Header(Struct, frozen=True):
    """The header lists the segments. A page's number is its row, counted through all of them in turn."""

    config: IndexConfig
    segments: list[Segment]

    @classmethod
    def read(cls, folder: Path) -> "Header":
        return msgspec.json.decode((folder / HEADER_FILE).read_bytes(), type=cls)

    def span(self, share: Share) -> Span:
        before = [*accumulate((segment.pages for segment in self.segments), initial=0)]
        start, end = (before[-1] * number // share.of for number in (share.number - 1, share.number))
        if start == end:
            return Span([], 0, slice(0))
        first, last = bisect_right(before, start) - 1, bisect_left(before, end)
        rows = sum(segment.rows for segment in self.segments[:first])
        return Span(self.segments[first:last], rows, slice(start - before[first], end - before[first]))


def files_of(segments: list[Segment]) -> dict[str, File]:
    return {segment.path(name): file for segment in segments for name, file in segment.files.items()}
