"""The files of a catalog, and its header."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

FORMAT = 2
HEADER_FILE, TABLE_FILE, LABELS_FILE, THESAURUS_FILE = "catalog.json", "table", "labels", "thesaurus"
SEGMENTS_FOLDER = "segments"


class Share(NamedTuple):
    """One of some equal parts of a catalog's pages, counted from 1."""

    number: int
    of: int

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
