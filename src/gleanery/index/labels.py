"""A label is one value of one facet. Pages with the same labels share one set, and matches are counted by set.

Tantivy's own aggregation must find the matches again in every search. `benchmarks/index_parts.py` compares the two.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise, starmap

import numpy as np

from gleanery.index import bitmaps
from gleanery.index.arrays import NOTHING, Floats, Integers, bounds, spread
from gleanery.index.bitmaps import Bitmap, Runs
from gleanery.index.table import NUMBER, Table

_MEMBER_BYTES = 4
_LONG_RUN = 8
_FEW_MEMBERS = 100_000
"""Up to here it is quicker to go through every set than to pick out those that are used."""


class LabelList:
    """These are the labels of a whole index. Each has a number, in order of facet and value."""

    def __init__(self, by_facet: Mapping[str, list[str]]) -> None:
        self.values = [value for values in by_facet.values() for value in values]
        self.value_array = np.array(self.values, object)
        self.numbers: Floats = np.array([float(each) if NUMBER.fullmatch(each) else np.nan for each in self.values])
        """What each value is worth, if it is a number."""
        self.bounds = bounds(list(map(len, by_facet.values())))
        self.facets = dict(zip(by_facet, starmap(range, pairwise(self.bounds.tolist())), strict=True))

    def number(self, name: str, value: str) -> int:
        """That of a label, or else of the one that would follow it."""
        own = self.facets[name]
        return bisect_left(self.values, value, own.start, own.stop)

    def meant(self, name: str, typed: str) -> list[int]:
        """The labels that a person means: that very one, or else any in another case, or the same number."""
        own = self.facets[name]
        if (number := self.number(name, typed)) in own and self.values[number] == typed:
            return [number]
        if NUMBER.fullmatch(sought := typed.strip().casefold()):
            return self.between(name, float(sought), float(sought))
        return [number for number in own if self.values[number].casefold() == sought]

    def between(self, name: str, low: float, high: float) -> list[int]:
        own = self.facets[name]
        numbers = self.numbers[own.start : own.stop]
        found: list[int] = (own.start + ((low <= numbers) & (numbers <= high)).nonzero()[0]).tolist()
        return found


class LabelSets:
    """These say which labels each row of some tables has."""

    def __init__(self, tables: Sequence[Table], labels: LabelList) -> None:
        self._label_count = len(labels.values)
        firsts = bounds([len(table.set_sizes) for table in tables])
        sets = [table.columns["label_set"] + first for table, first in zip(tables, firsts, strict=False)]
        renumbered = (np.fromiter(starmap(labels.number, table.labels()), np.intp) for table in tables)
        members = [new[table.set_members] for table, new in zip(tables, renumbered, strict=True)]
        sizes_of_sets = np.concatenate([NOTHING, *(table.set_sizes for table in tables)])
        shared, self._members, self._set_bounds = _distinct(np.concatenate([NOTHING, *members]), bounds(sizes_of_sets))
        self._set_count = len(self._set_bounds) - 1

        set_of_page = shared[np.concatenate([NOTHING, *sets])]
        order = set_of_page.astype(np.min_scalar_type(self._set_count)).argsort(kind="stable")
        self.places: Integers = np.empty_like(order)
        """Each page's place in a bitmap. The pages of one set are neighbours there, and so are counted at once."""
        self.places[order] = np.arange(len(order))
        self._sets = set_of_page.take(order)
        has_runs = _LONG_RUN * self._set_count < len(order)
        self._runs = Runs(bounds(np.bincount(self._sets))) if has_runs else None
        self._holders = self._sets_by_label() if len(self._members) <= _FEW_MEMBERS else None

    def count_by_set(self, pages: Bitmap) -> Integers:
        """How many of the pages at some `places` have each set."""
        if self._runs:
            return self._runs.count(pages)
        return np.bincount(self._sets.take(bitmaps.members(pages)), minlength=self._set_count)

    def count(self, uses: Integers) -> Integers:
        """How many pages have each label, given how many have each set."""
        if self._holders:
            sets, starts = self._holders
            return np.add.reduceat(uses.take(sets), starts)
        present = uses.nonzero()[0]
        which, places = spread(self._set_bounds[present], self._set_bounds[present + 1])
        return np.bincount(self._members[places], uses[present][which], self._label_count).astype(np.int64)

    def places_with(self, labels: list[int]) -> Integers:
        """The `places` of the pages that have any of some labels."""
        is_chosen = np.zeros(self._set_count, np.bool_)
        is_chosen[self._set_bounds.searchsorted(np.isin(self._members, labels).nonzero()[0], "right") - 1] = True
        return np.flatnonzero(is_chosen.take(self._sets))

    def _sets_by_label(self) -> tuple[Integers, Integers] | None:
        """The sets that have each label in turn, and where those of each start. A shard's may lack some labels."""
        owners, _ = spread(self._set_bounds[:-1], self._set_bounds[1:])
        uses = np.bincount(self._members, minlength=self._label_count)
        return (owners[self._members.argsort(kind="stable")], bounds(uses)[:-1]) if uses.all() else None


def _distinct(members: Integers, edges: Integers) -> tuple[Integers, Integers, Integers]:
    """Segments have many sets in common. This gives each its number among the distinct ones, and lays those out."""
    packed, numbers = members.astype(np.int32).tobytes(), dict[bytes, int]()
    own = (packed[start:end] for start, end in pairwise((edges * _MEMBER_BYTES).tolist()))
    shared = np.fromiter((numbers.setdefault(each, len(numbers)) for each in own), np.intp)
    distinct = np.frombuffer(b"".join(numbers), np.int32).astype(np.intp)
    return shared, distinct, bounds([len(each) // _MEMBER_BYTES for each in numbers])
