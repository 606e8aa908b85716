"""These are the files of an index, and the header that lists its segments."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gleanery.errors import UsageError

FORMAT = 13
HEADER_FILE, THESAURUS_FILE, SEGMENTS_FOLDER = "catalog.json", "thesaurus", "segments"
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


class Header(Struct, frozen=True):
    """The header lists the segments. Every field has a default, so that any release's can be read, and refused."""

    config: IndexConfig = IndexConfig()
    segments: list[str] = []

    @classmethod
    def read(cls, folder: Path) -> "Header":
        return msgspec.json.decode((folder / HEADER_FILE).read_bytes(), type=cls)
