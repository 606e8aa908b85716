"""A bitmap is a set of pages, with one bit for each row of an index. A million rows take 125 kB."""

import numpy as np
from numpy.typing import NDArray

from gleanery.index.arrays import Integers, Mask

Bitmap = NDArray[np.uint64]

_WORD = 64


def empty(rows: int) -> Bitmap:
    return np.zeros(rows // _WORD + 1, np.uint64)


def of(mask: Mask) -> Bitmap:
    bitmap, packed = empty(len(mask)), np.packbits(mask, bitorder="little")
    bitmap.view(np.uint8)[: len(packed)] = packed
    return bitmap


def sparse(pages: Integers) -> tuple[Integers, Bitmap]:
    """The words of some pages' bitmap that are not zero, after their places."""
    words: dict[int, int] = {}
    for page in pages.tolist():
        words[page // _WORD] = words.get(page // _WORD, 0) | 1 << page % _WORD
    return np.array([*words], np.intp), np.array([*words.values()], np.uint64)


def has(bitmap: Bitmap, page: int) -> bool:
    return bool(bitmap.item(page // _WORD) >> page % _WORD & 1)


def members(bitmap: Bitmap) -> Integers:
    return np.unpackbits(bitmap.view(np.uint8), bitorder="little").view(np.bool_).nonzero()[0]


class Runs:
    """Runs are ranges of rows, end to end. Counting a bitmap by runs never looks at a single page."""

    def __init__(self, edges: Integers) -> None:
        self._words = edges // _WORD
        self._from_edge = ~np.uint64(0) << (edges % _WORD).astype(np.uint64)

    def count(self, bitmap: Bitmap) -> Integers:
        """How many of the pages are in each run."""
        before = np.add.accumulate(np.bitwise_count(bitmap), dtype=np.intp).take(self._words)
        before -= np.bitwise_count(bitmap.take(self._words) & self._from_edge)
        counts: Integers = before[1:] - before[:-1]
        return counts
