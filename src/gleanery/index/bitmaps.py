"""A bitmap is a set of pages, with one bit for each row of an index. A million rows take 125 kB."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.index.arrays import Integers, Mask

Bitmap = NDArray[np.uint64]

_WORD = 64
_BITS = np.uint64(1) << np.arange(_WORD, dtype=np.uint64)
_SPARSE = 200
"""Rows for each page that is set."""
_FEW_ROWS = 100_000


def empty(rows: int) -> Bitmap:
    return np.zeros(rows // _WORD + 1, np.uint64)


def of(places: Integers, rows: int) -> Bitmap:
    mask = np.zeros((rows // _WORD + 1) * _WORD, np.bool_)
    mask[places] = True
    return np.packbits(mask, bitorder="little").view(np.uint64)


class Sparse(NamedTuple):
    """A sparse bitmap keeps only the words that have a bit set. Most terms are on few pages."""

    words: Integers
    bits: Bitmap


def compact(places: Integers, rows: int) -> Bitmap | Sparse:
    """The same pages as `of` gives, in whichever form is quicker to make and to `add`."""
    if len(places) * _SPARSE > rows - _FEW_ROWS:
        return of(places, rows)
    words, within = np.divmod(np.sort(places), _WORD)
    is_first = np.ones(len(words), np.bool_)
    is_first[1:] = words[1:] != words[:-1]
    starts = is_first.nonzero()[0]
    return Sparse(words.take(starts), np.bitwise_or.reduceat(_BITS.take(within), starts))


def add(bitmap: Bitmap, other: Bitmap | Sparse) -> None:
    if isinstance(other, Sparse):
        bitmap[other.words] |= other.bits
    else:
        bitmap |= other


def has(bitmap: Bitmap | Sparse, place: int) -> bool:
    word, within = divmod(place, _WORD)
    if isinstance(bitmap, Sparse):
        at = int(bitmap.words.searchsorted(word))
        return at < len(bitmap.words) and bitmap.words.item(at) == word and has(bitmap.bits, at * _WORD + within)
    return bool(bitmap.item(word) >> within & 1)


def unpacked(bitmap: Bitmap) -> Mask:
    return np.unpackbits(bitmap.view(np.uint8), bitorder="little").view(np.bool_)


def members(bitmap: Bitmap) -> Integers:
    return unpacked(bitmap).nonzero()[0]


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
