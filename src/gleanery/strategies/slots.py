"""Keep facts about URLs in bounded memory."""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from gleanery.strategies.strategy import Keys, Priorities

Rows = NDArray[np.intp]


class Slots:
    """Lends each URL a row of the owner's arrays. The owner decides whom to forget when there is no room."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.extent = 0
        """No row from this one on has ever been lent."""
        self._rows: dict[int, int] = {}
        self._free: list[int] = []

    @property
    def room(self) -> int:
        return self.capacity - len(self._rows)

    def find(self, keys: Keys) -> Rows:
        """-1 for a key that has no row."""
        return np.fromiter(map(self._rows.get, keys.tolist(), repeat(-1)), np.intp, len(keys))

    def row(self, key: int) -> int | None:
        return self._rows.get(key)

    def lend(self, keys: list[int]) -> Rows:
        """Each key's row, old or new. The owner has seen to it that there is room."""
        rows = self._rows
        return np.array([rows[key] if key in rows else self._new_row(key) for key in keys], np.intp)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Take back every row but these. The owner clears what they held."""
        is_kept = kept.tolist()
        self._rows = {key: row for key, row in self._rows.items() if is_kept[row]}
        self._free = sorted(set(range(self.extent)).difference(self._rows.values()))

    def look_up(self, keys: Keys, values: NDArray[np.floating]) -> Priorities:
        """The value in each key's row, or NaN."""
        rows = self.find(keys)
        return np.where(rows >= 0, values[rows], np.nan).astype(np.float64)

    def _new_row(self, key: int) -> int:
        if not self._free:
            self._free.append(self.extent)
            self.extent += 1
        self._rows[key] = self._free.pop()
        return self._rows[key]


def highest(values: NDArray[np.floating], count: int) -> NDArray[np.bool_]:
    chosen = np.zeros(len(values), bool)
    chosen[np.argsort(-values, kind="stable")[:count]] = True
    return chosen
