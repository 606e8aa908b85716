"""Cut work into tasks by the size of its data, never by the number of workers, so results are the same anywhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

T = TypeVar("T")


class Lazy(Sequence[T]):
    """These jobs are made when they are wanted, so that the data of all of them is never held at once."""

    def __init__(self, make: Callable[[Any], T], items: Sequence[Any]) -> None:
        self._make, self._items = make, items

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, place: int) -> T: ...

    @overload
    def __getitem__(self, place: slice) -> "Lazy[T]": ...

    def __getitem__(self, place: int | slice) -> "T | Lazy[T]":
        return Lazy(self._make, self._items[place]) if isinstance(place, slice) else self._make(self._items[place])

    def __iter__(self) -> Iterator[T]:
        return map(self._make, self._items)


def batches(items: Iterable[T], weight: Callable[[T], float], limit: float) -> Iterator[list[T]]:
    """Runs of consecutive items, each ending with the item that takes it to the limit."""
    batch: list[T] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch


def even_runs(weights: ArrayLike, limit: float) -> list[slice]:
    """Runs of items of about one weight: one, or else an even number, as an odd one would be left to run alone."""
    totals = np.cumsum(weights)
    if not len(totals):
        return []
    count = 1 if totals[-1] <= limit else 2 * ceil(totals[-1] / limit / 2)
    ends = totals.searchsorted(np.arange(1, count) * (totals[-1] / count)) + 1
    return [slice(first, end) for first, end in pairwise(sorted({0, *ends.tolist(), len(totals)}))]
