"""A snapshot's pages, or one share of them, read-only. Safe to use from many threads."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, Mask, join, run_bounds
from gleanery.index.directory import Directory
from gleanery.index.layout import SEGMENTS_FOLDER, WHOLE, Share
from gleanery.index.segment import ZONES, Segment

_DEAD = -1
_COMMON = 10
_MAX_REMEMBERED = 50_000


class Catalog(Directory):
    """A share is a catalog in its own right: it numbers its pages from 0, and opens only the segments they are in."""

    def __init__(self, folder: Path, share: Share = WHOLE) -> None:
        super().__init__(folder)
        self.numbers: Integers = np.arange(len(self))
        """For each page, its number in the whole."""
        self._is_whole = share == WHOLE
        if not self._is_whole:
            stored = np.lexsort((self.table.rows, self.table.segments))
            self.numbers = np.sort(np.array_split(stored, share.of)[share.number - 1])
            self.table = self.table.select(self.numbers)
        self.segments = {
            number: Segment(folder / SEGMENTS_FOLDER / self.header.segments[number])
            for number in np.bincount(self.table.segments).nonzero()[0].tolist()
        }

        self.lengths = np.zeros((len(self), ZONES), np.int32)
        """Words in each zone of each page."""
        self.signs = np.zeros((-(-len(self.centre) // 64), len(self)), np.uint64)
        """The signs of each page's vector, one column a page."""
        self._page_slots: list[tuple[Segment, Integers]] = []
        for number, segment in self.segments.items():
            pages = (self.table.segments == number).nonzero()[0]
            rows = self.table.rows[pages]
            self.lengths[pages], self.signs[:, pages] = segment.rows.lengths[rows], segment.rows.signs[rows].T
            slots = np.full(segment.rows.lengths.shape, _DEAD)
            slots[rows] = pages[:, None] * ZONES + np.arange(ZONES)
            self._page_slots.append((segment, slots.ravel()))
        self._frequencies: dict[Pattern, int] = {}
        self._has_dead_rows = sum(len(segment.rows.keys) for segment in self.segments.values()) > len(self)

    def own(self, numbers: Sequence[int] | Integers) -> Integers:
        """Those of the whole's pages that are in this share, by their numbers here."""
        wanted = np.asarray(numbers, np.intp)
        return wanted if self._is_whole else self.numbers.searchsorted(wanted[np.isin(wanted, self.numbers)])

    def postings(self, pattern: Pattern) -> tuple[Integers, Integers]:
        """The slots (page × `ZONES` + zone) that hold a pattern, and how often. Those of one page are together."""
        slots, counts = join(
            [
                (page_slots.take(slots), counts)
                for segment, page_slots in self._page_slots
                for slots, counts in segment.postings(pattern)
            ]
        )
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
        if (pages := self._frequencies.get(pattern)) is None:
            pages = len(run_bounds(self.postings(pattern)[0] // ZONES)) - 1
            # Only the common words are costly to count, or likely to be asked for again.
            if pages >= _COMMON and len(pattern) == 1 and len(self._frequencies) < _MAX_REMEMBERED:
                self._frequencies[pattern] = pages
        return pages

    def text(self, page: int, passages: range | None = None) -> bytes:
        return self.segments[self.table.segments.item(page)].text(self.table.rows.item(page), passages)

    def vector(self, page: int) -> Floats:
        return self.segments[self.table.segments.item(page)].vector(self.table.rows.item(page))
