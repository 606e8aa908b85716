"""A label is one value of one facet. Pages with the same labels share one set, and matches are counted by set.

Tantivy's own aggregation must find the matches again in every search. `benchmarks/index_parts.py` compares the two.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise

import msgspec
import numpy as np

from gleanery.index import bitmaps
from gleanery.index.arrays import NOTHING, Floats, Integers, bounds, spread
from gleanery.index.bitmaps import Bitmap, Runs
from gleanery.index.table import NUMBER, Label, Table

_MEMBER_BYTES = 4
_LONG_RUN = 8
_FEW_MEMBERS = 100_000
"""Up to here it is quicker to go through every set than to pick out those that are used."""


class LabelColumns:
    """These are the labels of all an index's tables. Each has a number, in order of facet and value."""

    def __init__(self, tables: Sequence[Table]) -> None:
        own = [msgspec.msgpack.decode(table.packed_labels.data, type=list[Label]) for table in tables]
        ordered = sorted(set().union(*own))
        numbers = {label: number for number, label in enumerate(ordered)}
        sizes = {name: len(list(group)) for name, group in groupby(name for name, _ in ordered)}
        self.values = [value for _, value in ordered]
        self.value_array = np.array(self.values, object)
        self.numbers: Floats = np.array([float(each) if NUMBER.fullmatch(each) else np.nan for each in self.values])
        """What each value is worth, if it is a number."""
        self.bounds = bounds(list(sizes.values()))
        self.facets = dict(zip(sizes, map(range, self.bounds.tolist(), self.bounds.tolist()[1:]), strict=False))

        firsts = bounds([len(table.set_sizes) for table in tables])
        sets = [table.columns["label_set"] + first for table, first in zip(tables, firsts, strict=False)]
        renumbered = (np.array([numbers[label] for label in labels], np.intp) for labels in own)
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
        return np.bincount(self._members[places], uses[present][which], len(self.values)).astype(np.int64)

    def places_with(self, labels: list[int]) -> Integers:
        """The `places` of the pages that have any of some labels."""
        is_chosen = np.zeros(self._set_count, np.bool_)
        is_chosen[self._set_bounds.searchsorted(np.isin(self._members, labels).nonzero()[0], "right") - 1] = True
        return np.flatnonzero(is_chosen.take(self._sets))

    def meant(self, name: str, typed: str) -> list[int]:
        """The labels that a person means: that very one, or else any in another case, or the same number."""
        own = self.facets[name]
        if (number := bisect_left(self.values, typed, own.start, own.stop)) in own and self.values[number] == typed:
            return [number]
        if NUMBER.fullmatch(sought := typed.strip().casefold()):
            return self.between(name, float(sought), float(sought))
        return [number for number in own if self.values[number].casefold() == sought]

    def between(self, name: str, low: float, high: float) -> list[int]:
        own = self.facets[name]
        numbers = self.numbers[own.start : own.stop]
        found: list[int] = (own.start + ((low <= numbers) & (numbers <= high)).nonzero()[0]).tolist()
        return found

    def _sets_by_label(self) -> tuple[Integers, Integers]:
        """The sets that have each label in turn, and where those of each start."""
        owners, _ = spread(self._set_bounds[:-1], self._set_bounds[1:])
        return owners[self._members.argsort(kind="stable")], bounds(np.bincount(self._members))[:-1]


def _distinct(members: Integers, edges: Integers) -> tuple[Integers, Integers, Integers]:
    """Segments have many sets in common. This gives each its number among the distinct ones, and lays those out."""
    packed, numbers = members.astype(np.int32).tobytes(), dict[bytes, int]()
    own = (packed[start:end] for start, end in pairwise((edges * _MEMBER_BYTES).tolist()))
    shared = np.fromiter((numbers.setdefault(each, len(numbers)) for each in own), np.intp)
    distinct = np.frombuffer(b"".join(numbers), np.int32).astype(np.intp)
    return shared, distinct, bounds([len(each) // _MEMBER_BYTES for each in numbers])
