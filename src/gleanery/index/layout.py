"""The files of a catalog, and its header."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gleanery.errors import UsageError

FORMAT = 4
HEADER_FILE, TABLE_FILE, LABELS_FILE, THESAURUS_FILE = "catalog.json", "table", "labels", "thesaurus"
SEGMENTS_FOLDER = "segments"
_MAX_SHARES = 10_000


class Share(NamedTuple):
    """One of some equal parts of a catalog's pages, counted from 1."""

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


class Recipe(Struct, frozen=True):
    """All that shapes a segment besides its pages. Catalogs can share segments only if they share this."""

    format: int = 0
    analyser: str = ""
    own_words: list[str] = []
    model: str | None = None


class Norms(Struct, frozen=True):
    """What is usual in the whole collection, so that any part of it can be scored alone."""

    zone_lengths: list[float] = []
    """Means over the pages that have the zone, so that one which few have is not held against them."""
    latest_day: int = 0
    centre: list[float] = []
    """About the mean of the pages' vectors."""


class Header(Struct, frozen=True):
    """Every field has a default, so that the header of any other release can be read, and refused."""

    recipe: Recipe = Recipe()
    segments: list[str] = []
    norms: Norms = Norms()

    @classmethod
    def read(cls, folder: Path) -> "Header":
        return msgspec.json.decode((folder / HEADER_FILE).read_bytes(), type=cls)
