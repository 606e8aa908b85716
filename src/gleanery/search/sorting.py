"""Results can be sorted by a date, by title or by a facet. Pages without one come last, either way."""

import re
from functools import lru_cache

import numpy as np

from gleanery.index.arrays import Floats, Integers
from gleanery.index.metadata import IndexMetadata
from gleanery.index.table import NUMBER, facet_values
from gleanery.search.plan import Sort
from gleanery.words import fold

_REMEMBERED_SORTS = 16
_DIGITS = re.compile(r"([0-9]{1,300})")


class SortKeys:
    """A sort's keys are a number for each page of one shard."""

    def __init__(self, metadata: IndexMetadata) -> None:
        self._metadata = metadata
        self.of = lru_cache(_REMEMBERED_SORTS)(self._keys)
        """The highest key comes first."""

    def texts(self, sort: Sort, pages: Integers) -> list[str]:
        """What each page goes by in a sort `by_text`. Of several values, it is that which comes first."""
        entries, first = map(self._metadata.entry, pages.tolist()), max if sort.falling else min
        if not sort.is_facet:
            return [entry.title for entry in entries]
        own = ([value for name, value in facet_values(entry) if name == sort.name] for entry in entries)
        return [values[0] if len(values) == 1 else first(values, key=_natural, default="") for values in own]

    def _keys(self, sort: Sort) -> Floats:
        if not sort.by_text:
            return _directed(self._metadata.columns[sort.name].astype(np.float64), sort)
        keys, pages = np.zeros(len(self._metadata.live)), self._metadata.live.nonzero()[0]
        keys[pages] = keys_of_texts(self.texts(sort, pages), sort)
        return keys


def keys_of_texts(texts: list[str], sort: Sort) -> Floats:
    """They can be compared only with one another."""
    places = {text: place for place, text in enumerate(sorted({*texts} - {""}, key=_natural), 1)}
    return _directed(np.array([places.get(text, 0) for text in texts], np.float64), sort)


def _directed(values: Floats, sort: Sort) -> Floats:
    return np.where(values == 0, -np.inf, values if sort.falling else -values)


def _natural(value: str) -> tuple[float, list[str | int], str]:
    """Numbers come first, by size. In other text, too, "Part 9" comes before "Part 10"."""
    if NUMBER.fullmatch(value):
        return float(value), [], value
    return np.inf, [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(fold(value)))], value
