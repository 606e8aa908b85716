"""Results can be sorted by a date, by title or by a facet. Pages without one come last, either way."""

import re
from functools import lru_cache

import numpy as np

from gleanery.index.arrays import Floats
from gleanery.index.metadata import IndexMetadata
from gleanery.index.table import NUMBER, facet_values
from gleanery.search.plan import Sort
from gleanery.words import fold

_REMEMBERED_SORTS = 16
_DIGITS = re.compile(r"([0-9]{1,300})")


class SortKeys:
    """A sort's keys are a number for every page of the index, so those of different shards can be compared."""

    def __init__(self, metadata: IndexMetadata) -> None:
        self._metadata = metadata
        self.of = lru_cache(_REMEMBERED_SORTS)(self._keys)
        """The highest key comes first."""

    def _keys(self, sort: Sort) -> Floats:
        if sort.is_facet or sort.name == "title":
            values = self._ranks(sort)
        else:
            values = self._metadata.columns[sort.name].astype(np.float64)
        return np.where(values == 0, -np.inf, values if sort.falling else -values)

    def _ranks(self, sort: Sort) -> Floats:
        """Each page's place from 1, or else 0. One that has several values goes by that which comes first."""
        own: dict[int, list[str]] = {}
        for page in self._metadata.live.nonzero()[0].tolist():
            entry = self._metadata.entry(page)
            pairs = facet_values(entry) if sort.is_facet else [("title", entry.title)]
            own[page] = [value for name, value in pairs if name == sort.name and value]
        ordered = sorted({value for values in own.values() for value in values}, key=_natural)
        places, first = {value: place for place, value in enumerate(ordered, 1)}, max if sort.falling else min
        ranks = np.zeros(len(self._metadata.live))
        ranks[list(own)] = [first(map(places.__getitem__, values), default=0) for values in own.values()]
        return ranks


def _natural(value: str) -> tuple[float, list[str | int], str]:
    """Numbers come first, by size. In other text, too, "Part 9" comes before "Part 10"."""
    if NUMBER.fullmatch(value):
        return float(value), [], value
    return np.inf, [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(fold(value)))], value
