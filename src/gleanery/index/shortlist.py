"""A close look at a few pages: their vectors, their keywords, and where words stand in them."""

from typing import NamedTuple, TypeVar

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, join
from gleanery.index.catalog import Catalog
from gleanery.index.segment import FULL_WEIGHT, Ranges, Segment, Zone

_Column = TypeVar("_Column", Integers, Floats)


class _Part(NamedTuple):
    """The pages of a shortlist that are in one segment."""

    segment: Segment
    places: Integers
    rows: Integers


class Shortlist:
    """Everything here is in the order of `pages`, whichever segments they are in. There must be at least one."""

    def __init__(self, catalog: Catalog, pages: Integers) -> None:
        self.lengths = catalog.lengths.take(pages, axis=0)
        homes, rows = catalog.table.segments[pages], catalog.table.rows[pages].astype(np.intp)
        self._parts: list[_Part] = []
        self._texts: list[Ranges] = []
        self._titles: list[Ranges] = []
        for number in set(homes.tolist()):
            places = (homes == number).nonzero()[0]
            self._parts.append(_Part(catalog.segments[number], places, rows[places]))

    def __len__(self) -> int:
        return len(self.lengths)

    def occurrences(self, pattern: Pattern) -> tuple[Integers, Integers]:
        """For each occurrence in a text, the place of its page in the shortlist and its position in that text."""
        self._texts = self._texts or self._zones(Zone.TEXT)
        return join(
            [
                (part.places[which], positions)
                for part, texts in zip(self._parts, self._texts, strict=True)
                for which, positions in part.segment.occurrences(pattern, texts)
            ]
        )

    def names(self) -> Integers:
        return self._gather([segment.rows.names[rows] for segment, _, rows in self._parts])

    def title_counts(self, unit: str) -> Integers:
        self._titles = self._titles or self._zones(Zone.TITLE)
        parts = zip(self._parts, self._titles, strict=True)
        return self._gather([part.segment.count(unit, titles) for part, titles in parts])

    def cosines(self, meaning: Floats) -> Floats:
        """Between each page's vector and one of unit length."""
        # A matrix product would round each row differently, depending on which others are beside it.
        return self._gather(
            [
                np.vecdot(segment.rows.vectors.take(rows, axis=0).astype(np.float32), meaning)
                * segment.rows.vector_scales[rows]
                for segment, _, rows in self._parts
            ]
        )

    def keywords(self) -> tuple[Integers, Floats]:
        """Each page's hashed keywords, and their weights as a unit vector."""
        ids = self._gather([segment.rows.keywords.take(rows, axis=0) for segment, _, rows in self._parts])
        weights = self._gather([segment.rows.keyword_weights.take(rows, axis=0) for segment, _, rows in self._parts])
        return ids, weights / np.float32(FULL_WEIGHT)

    def _zones(self, zone: Zone) -> list[Ranges]:
        return [segment.zones(rows, zone) for segment, _, rows in self._parts]

    def _gather(self, columns: list[_Column]) -> _Column:
        """One column for each part, as one in the order of the pages."""
        if len(columns) == 1:
            return columns[0]
        return np.concatenate(columns)[np.concatenate([part.places for part in self._parts]).argsort()]
