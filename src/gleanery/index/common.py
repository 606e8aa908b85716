"""A large segment keeps a plain list of the rows that hold each of its common words, from which matches are counted.

Tantivy has the same lists, but gives each row as three objects, which takes fifty times as long as reading it here.
"""

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from gleanery.index import arrays
from gleanery.index.arrays import Integers
from gleanery.index.schema import Pattern
from gleanery.index.slices import Slice, holding
from gleanery.words import STOP_WORDS

COMMON_ROWS = 128
"""A word is common in a segment if it is on so many rows."""
_LARGE_SEGMENT = 4000  # rows
_MOST_TERMS = 50_000
_ONWARD = 255
"""A byte is the step to the next row. This one steps as far, but lands on none."""


class _Lists(Struct, frozen=True):
    keys: Integers
    """Of the words, in rising order."""
    lists: Integers
    bounds: Integers


def save_common(path: Path, rows: int) -> None:
    """Write the file for the segment in the same folder."""
    lists = dict(sorted(_lists(path.parent, rows))) if rows >= _LARGE_SEGMENT else {}
    arrays.save(path, _Lists(np.array([*lists], np.uint64), *arrays.pack([*lists.values()])))


class CommonWords:
    """These are the lists of one segment. They include the rows that have died since."""

    def __init__(self, path: Path, rows: int) -> None:
        file = arrays.load(path, _Lists)
        self._keys, self._lists, self._bounds = file.keys.data, file.lists, file.bounds.data
        self._bitmap_bytes = ceil(rows / 8)

    def rows(self, pattern: Pattern) -> Integers | None:
        """The rows that hold a word, if it has a list."""
        number = bisect_left(self._keys, key := _key(pattern))
        if number == len(self._keys) or self._keys[number] != key:
            return None
        packed = self._lists[self._bounds[number] : self._bounds[number + 1]]
        if len(packed) == self._bitmap_bytes:
            return np.unpackbits(packed.view(np.uint8)).view(np.bool_).nonzero()[0]
        reached: Integers = np.add.accumulate(packed, dtype=np.intp).compress(packed != _ONWARD)
        return reached


def _lists(folder: Path, rows: int) -> Iterator[tuple[int, bytes]]:
    """A word matches by its stem, unless it is a stop word."""
    segment = Slice([(folder, np.ones(rows, np.bool_))], [0])
    stems = segment.searcher.terms_with_prefix("stems", "", limit=_MOST_TERMS)
    counts = {Pattern("stems", (stem,)): count for stem, count in stems}
    counts |= {Pattern("words", (word,)): segment.rows_with("words", word) for word in STOP_WORDS}
    for pattern, count in counts.items():
        if count >= COMMON_ROWS:
            yield _key(pattern), _packed(np.sort(segment.pages(holding(pattern), count)), rows)


def _key(pattern: Pattern) -> int:
    return xxh3_64_intdigest(" ".join((pattern.field, *pattern.terms)).encode())


def _packed(holders: Integers, rows: int) -> bytes:
    """The steps from row to row or, unless that is shorter, a bit for every row."""
    onward, last = np.divmod(np.diff(holders, prepend=0), _ONWARD)
    ends = (onward + 1).cumsum()
    if ends[-1] >= ceil(rows / 8):
        return np.packbits(np.bincount(holders, minlength=rows) > 0).tobytes()
    steps = np.full(ends[-1], _ONWARD, np.uint8)
    steps[ends - 1] = last
    return steps.tobytes()
