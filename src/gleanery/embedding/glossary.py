"""The glossary spells the words of 38 languages in the tokens of the English embedding.

One vector space therefore serves them all, and a text in one language can be compared with a text in another. It also
respells the rarer English words by their meaning: the tokens "ok" and "api" do not say that an okapi is an animal.
`training.embedding` makes its two files, which are mapped and never read whole.
"""

from bisect import bisect_left
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from gleanery import words

TOKENS_PER_WORD = 6
FULL_WEIGHT = 128
WEIGHTED_TOKEN = np.dtype([("token", "<u2"), ("weight", "u1")])
ENTRY = np.dtype(
    [
        ("spelling", WEIGHTED_TOKEN, TOKENS_PER_WORD),  # padded with zeros
        ("zipf", "u1"),  # ten times the logarithm of its uses in a billion words, where it is commonest
        ("origin", "u1"),
    ]
)
ENGLISH, TRANSLATED, FOREIGN = range(3)
"""The origins of entries. A foreign word is translated too, and is a sign that a text is not in English."""
_ENTRY_BYTES, _SPELLING_BYTES = ENTRY.itemsize, ENTRY["spelling"].itemsize
_SHORTEST_STEM = 4
_LONGEST_STEM = 20
_BUCKET_SHIFT = 18


def key(word: str) -> int:
    return xxh32_intdigest(word.encode(errors="replace"))


class Glossary:
    """Looks up words in the form that `words.lower` gives. Accents count, as they tell languages apart."""

    def __init__(self, folder: Path) -> None:
        keys = np.load(folder / "glossary-keys.npy", mmap_mode="r")
        # A call of numpy for one word costs several times as much as a search of a few keys in Python.
        self._keys = keys.data
        starts = keys.searchsorted(np.arange(0, 1 << 32, 1 << _BUCKET_SHIFT, dtype=np.uint32))
        self._buckets = np.append(starts, len(keys)).astype(np.uint32).data
        self.entries: NDArray[np.void] = np.asarray(np.load(folder / "glossary.npy", mmap_mode="r"))
        self.origins = self.entries["origin"].data
        self._bytes = self.entries.view(np.uint8).data

    def row(self, word: str) -> int | None:
        wanted = key(word)
        start, end = self._buckets[wanted >> _BUCKET_SHIFT], self._buckets[(wanted >> _BUCKET_SHIFT) + 1]
        row = bisect_left(self._keys, wanted, start, end)
        return row if row < end and self._keys[row] == wanted else None

    def spelling(self, row: int) -> bytes:
        """An entry's weighted tokens, without the padding."""
        start = row * _ENTRY_BYTES
        return self._bytes[start : start + _SPELLING_BYTES].tobytes().rstrip(b"\0")

    def zipf(self, word: str) -> float:
        """The logarithm of the word's uses in a billion words, or zero if it is too rare to be listed."""
        return 0 if (row := self.row(word)) is None else int(self.entries[row]["zipf"]) / 10

    def rows(self, word: str) -> list[int]:
        """The word's own row or, for a foreign inflection or compound, those of its known parts."""
        if (row := self.row(word)) is not None:
            return [row]
        shortest = 1 if words.is_unspaced(word) else _SHORTEST_STEM
        for cut in range(min(len(word) - 1, _LONGEST_STEM), shortest - 1, -1):
            if (start := self.row(word[:cut])) is None:
                continue
            # A letter may join the parts, as in Arbeit-s-markt.
            for rest in word[cut:], word[cut + 1 :]:
                if len(rest) >= shortest and (end := self.row(rest)) is not None:
                    if self.origins[end] == FOREIGN:
                        return [start, end]
                    break
            else:
                if len(word) - cut <= cut // 2 and self.origins[start] == FOREIGN:
                    return [start]
        return []
