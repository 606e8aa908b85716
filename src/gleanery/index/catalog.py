"""A snapshot's pages, read-only, by page number. Safe to use from many threads."""

from bisect import bisect_left
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from gleanery.errors import FormatError
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER, Pattern
from gleanery.index.arrays import Floats, Integers, Mask, run_bounds
from gleanery.index.lexicon import Thesaurus
from gleanery.index.segment import ZONES, Segment
from gleanery.index.table import Labels, Table

FORMAT = 1
HEADER_FILE, TABLE_FILE, LABELS_FILE, THESAURUS_FILE = "catalog.json", "table", "labels", "thesaurus"
SEGMENTS_FOLDER = "segments"
_DEAD = -1
_SAMPLE = 200


class Recipe(Struct, frozen=True):
    """All that shapes a segment besides its pages. Catalogs can share segments only if they share this."""

    format: int = 0
    analyser: str = ""
    own_words: list[str] = []
    model: str | None = None


class Header(Struct, frozen=True):
    recipe: Recipe = Recipe()
    segments: list[str] = []

    @classmethod
    def read(cls, folder: Path) -> "Header":
        return msgspec.json.decode((folder / HEADER_FILE).read_bytes(), type=cls)


class Catalog:
    def __init__(self, folder: Path) -> None:
        header = Header.read(folder)
        if (header.recipe.format, header.recipe.analyser) != (FORMAT, ANALYSER):
            raise FormatError(
                f"The index in {folder} was made by another release. "
                "Run `gleanery build` to rebuild it from the archive; nothing needs fetching again."
            )
        self.model = header.recipe.model
        self.own_words = frozenset(header.recipe.own_words)
        self.table = arrays.load(folder / TABLE_FILE, Table)
        self.labels = msgspec.msgpack.decode((folder / LABELS_FILE).read_bytes(), type=Labels)
        self.thesaurus = msgspec.msgpack.decode((folder / THESAURUS_FILE).read_bytes(), type=Thesaurus)
        self.segments = [Segment(folder / SEGMENTS_FOLDER / name) for name in header.segments]

        self.lengths = np.zeros((len(self), ZONES), np.int32)
        """Words in each zone of each page."""
        self.signs = np.zeros((self.segments[0].rows.signs.shape[1] if self.segments else 0, len(self)), np.uint64)
        """The signs of each page's vector, one column a page."""
        self._page_slots = []
        for number, segment in enumerate(self.segments):
            pages = (self.table.segments == number).nonzero()[0]
            rows = self.table.rows[pages]
            self.lengths[pages], self.signs[:, pages] = segment.rows.lengths[rows], segment.rows.signs[rows].T
            slots = np.full(segment.rows.lengths.shape, _DEAD)
            slots[rows] = pages[:, None] * ZONES + np.arange(ZONES)
            self._page_slots.append(slots.ravel())
        self._has_dead_rows = sum(len(segment.rows.keys) for segment in self.segments) > len(self)

        sample = [self.vector(page) for page in range(0, len(self), len(self) // _SAMPLE + 1)]
        self.centre: Floats = np.mean(sample, axis=0) if sample else np.zeros(0)
        """About the mean of the pages' vectors."""

    def __len__(self) -> int:
        return len(self.table.rows)

    def postings(self, pattern: Pattern) -> tuple[Integers, Integers]:
        """The slots (page × `ZONES` + zone) that hold a pattern, and how often. Those of one page are together."""
        found = [
            (page_slots.take(slots), counts)
            for segment, page_slots in zip(self.segments, self._page_slots, strict=True)
            for slots, counts in segment.postings(pattern)
        ]
        slots, counts = arrays.join(found)
        if not self._has_dead_rows:
            return slots, counts
        live = slots != _DEAD
        return slots[live], counts[live]

    def holding(self, pattern: Pattern) -> Mask:
        """Which pages hold a pattern."""
        pages = np.zeros(len(self), np.bool_)
        pages[self.postings(pattern)[0] // ZONES] = True
        return pages

    def frequency(self, pattern: Pattern) -> int:
        """How many pages hold a pattern."""
        return len(run_bounds(self.postings(pattern)[0] // ZONES)) - 1

    def text(self, page: int, passages: range | None = None) -> bytes:
        return self.segments[self.table.segments.item(page)].text(self.table.rows.item(page), passages)

    def vector(self, page: int) -> Floats:
        rows, row = self.segments[self.table.segments.item(page)].rows, self.table.rows.item(page)
        vector: Floats = rows.vectors[row] * rows.vector_scales[row]
        return vector

    def find(self, url: str) -> int | None:
        """The number of the page at exactly this URL."""
        page = self._first_from(url)
        return page if page < len(self) and self.table.entry(page).url == url else None

    def under(self, prefix: str) -> slice:
        """The pages whose URLs start so."""
        return slice(self._first_from(prefix), self._first_from(prefix + "\U0010ffff"))

    def values_of(self, facet: str) -> range:
        """The places of a facet's values in `labels.values`."""
        number = bisect_left(self.labels.facets, facet)
        if self.labels.facets[number : number + 1] != [facet]:
            return range(0)
        return range(*self.labels.facet_bounds[number : number + 2])

    def labelled(self, places: list[int]) -> Mask:
        """Which pages have any of these facet values."""
        wanted, pages = np.zeros(len(self.labels.values), np.bool_), np.zeros(len(self), np.bool_)
        wanted[places] = True
        pages[self.table.value_bounds.searchsorted(wanted.take(self.table.values).nonzero()[0], "right") - 1] = True
        return pages

    def _first_from(self, url: str) -> int:
        return bisect_left(range(len(self)), url, key=lambda page: self.table.entry(page).url)
