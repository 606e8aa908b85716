"""Cut work into tasks by the size of its data, never by the number of workers, so results are the same anywhere."""

from collections.abc import Callable, Iterable, Iterator
from math import ceil
from typing import TypeVar

T = TypeVar("T")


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


def even_batches(items: list[T], weight: Callable[[T], float], limit: float) -> list[list[T]]:
    """Batches of about one weight: one, or else an even number, as an odd one would be left to run alone."""
    total = sum(map(weight, items))
    return list(batches(items, weight, total if total <= limit else total / (2 * ceil(total / limit / 2))))
