"""A close look at a few pages: their vectors, their keywords, and where words stand in them."""

from collections.abc import Callable

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, join
from gleanery.index.catalog import Catalog
from gleanery.index.segment import ZONES, Rows, Zone


class Shortlist:
    """Everything here is in the order of `pages`, whichever segments they are in. There must be at least one."""

    def __init__(self, catalog: Catalog, pages: Integers) -> None:
        self.lengths = catalog.lengths[pages]
        homes, rows = catalog.table.segments[pages], catalog.table.rows[pages].astype(np.int64)
        self._parts = []
        for number in set(homes.tolist()):
            places = (homes == number).nonzero()[0]
            self._parts.append((catalog.segments[number], places, rows[places]))

    def __len__(self) -> int:
        return len(self.lengths)

    def occurrences(self, pattern: Pattern, zone: Zone) -> tuple[Integers, Integers]:
        """For each occurrence in a zone, the place of its page in the shortlist and its position in that zone."""
        return join(
            [
                (places[which], positions)
                for segment, places, rows in self._parts
                for which, positions in segment.occurrences(pattern, rows * ZONES + zone.value)
            ]
        )

    def vectors(self) -> Floats:
        """Of unit length, or zero."""
        vectors = self._gather(lambda rows: rows.vectors).astype(np.float32)
        vectors /= np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, vectors), 1))[:, None]
        return vectors

    def keywords(self) -> tuple[Integers, Floats]:
        """Each page's hashed keywords, and their weights as a unit vector."""
        weights = self._gather(lambda rows: rows.keyword_weights)
        return self._gather(lambda rows: rows.keywords), weights / np.float32(np.iinfo(weights.dtype).max)

    def _gather(self, column: Callable[[Rows], Integers]) -> Integers:
        sample = column(self._parts[0][0].rows)
        gathered = np.empty((len(self), sample.shape[1]), sample.dtype)
        for segment, places, rows in self._parts:
            gathered[places] = column(segment.rows).take(rows, axis=0)
        return gathered
