"""A record table lists parsed records in 32 bytes each, so that any of them can be read where they are needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gleanery.parse.cache import RECORD, CachedParse, ParseCache, Rows
from gleanery.store.archive import Source
from gleanery.store.spill import Spill

Choice = NDArray[np.bool_] | NDArray[np.integer[Any]] | list[int] | slice
"""Some rows of a table."""


@dataclass(frozen=True, slots=True)
class RecordTable:
    """Each of the `rows` is a `RECORD`, and names its file by its place in `sources`."""

    cache: ParseCache
    sources: Sequence[Source]
    rows: Rows

    @classmethod
    def of(cls, cache: ParseCache, spill_folder: Path | None = None) -> "RecordTable":
        """All that have been parsed, in the order of the archive."""
        sources, rows = cache.ready(), Spill(RECORD, spill_folder)
        for number, table in enumerate(map(cache.table, sources)):
            table["source"] = number
            rows.add(table)
        return cls(cache, sources, rows.array())

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, choice: Choice) -> "RecordTable":
        return RecordTable(self.cache, self.sources, self.rows[choice])

    def by_key(self, size: int) -> Iterator["RecordTable"]:
        """Tables of about this size, with all the records of a URL in one."""
        groups = self.rows["key"] % max(ceil(len(self) / size), 1)
        return (self[rows] for rows in places_by_group(groups).values())

    def item(self, row: int) -> CachedParse:
        return next(self.cache.summaries_at(self.sources[self.rows["source"].item(row)], self.rows[row : row + 1]))

    def read(self) -> list[CachedParse]:
        """Read the summaries, in the order of the rows. Each file is visited once."""
        items: dict[int, CachedParse] = {}
        for source, rows in places_by_group(self.rows["source"]).items():
            items.update(
                zip(rows.tolist(), self.cache.summaries_at(self.sources[source], self.rows[rows]), strict=True)
            )
        return [items[row] for row in range(len(self))]


def places_by_group(groups: NDArray[np.integer[Any]]) -> dict[int, NDArray[np.intp]]:
    """For each number in an array, the lowest first, the places at which it stands."""
    if not len(groups):
        return {}
    order = groups.argsort(kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return {groups.item(places[0]): places for places in runs}
