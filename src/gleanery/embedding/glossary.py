"""The glossary spells the common words of 38 languages in the tokens of the English embedding.

One vector space therefore serves them all, and a text in one language can be compared with a text in another.
`training.embedding` makes its two files, which are mapped and never read whole.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from gleanery import words

TOKENS_PER_WORD = 8
ENTRY = np.dtype(
    [
        ("tokens", "<u2", TOKENS_PER_WORD),
        ("weights", "u1", TOKENS_PER_WORD),  # in 255ths, and zero where a word needs fewer tokens
        ("zipf", "u1"),  # ten times the logarithm of its uses in a billion words, where it is commonest
        ("foreign", "?"),  # it is a sign that a text is not in English
    ]
)
_SHORTEST_STEM = 4
_LONGEST_STEM = 20


def key(word: str) -> int:
    return xxh32_intdigest(word.encode(errors="replace"))


class Glossary:
    """Looks up words in the form that `words.lower` gives. Accents count, as they tell languages apart."""

    def __init__(self, folder: Path) -> None:
        self._keys: NDArray[np.uint32] = np.asarray(np.load(folder / "glossary-keys.npy", mmap_mode="r"))
        self.entries: NDArray[np.void] = np.asarray(np.load(folder / "glossary.npy", mmap_mode="r"))

    def row(self, word: str) -> int | None:
        wanted = np.uint32(key(word))
        row = int(self._keys.searchsorted(wanted))
        return row if row < len(self._keys) and self._keys[row] == wanted else None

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
            ends = (self.row(end) for end in (word[cut:], word[cut + 1 :]) if len(end) >= shortest)
            parts = [start, *[end for end in ends if end is not None][:1]]
            if (len(parts) > 1 or len(word) - cut <= cut // 2) and self.entries[parts[-1]]["foreign"]:
                return parts
        return []
