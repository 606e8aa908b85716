"""The words of a segment as they are spelt, for completing and correcting what a person types."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Integers, best, pack
from gleanery.words import fold

_LONGEST_WORD = 40


class Vocabulary(Struct, frozen=True):
    """Sorted by folded spelling. Some words may be those of dead rows only."""

    spellings: Integers
    bounds: Integers
    uses: Integers
    lengths: Integers
    letters: Integers
    """A bit for each letter that the word holds."""

    @classmethod
    def of(cls, spellings: Sequence[str], counts: Integers) -> "Vocabulary":
        """A spelling may be given more than once."""
        uses: dict[str, int] = {}
        for word, count in zip(spellings, counts.tolist(), strict=True):
            if word[:1].isalpha() and len(word) <= _LONGEST_WORD:
                uses[word] = uses.get(word, 0) + count
        words = sorted(uses, key=fold)
        folded = [word if word.isascii() else fold(word) for word in words]
        letters, letter_bounds = pack(list(map(str.encode, folded)))
        return cls(
            *pack(list(map(str.encode, words))),
            uses=np.fromiter(map(uses.__getitem__, words), np.int32),
            lengths=np.fromiter(map(len, folded), np.int16),
            letters=np.bitwise_or.reduceat(_letter_bits(letters), letter_bounds[:-1]),
        )

    def starting_with(self, prefix: str, limit: int) -> dict[str, int]:
        """The commonest words that start with a folded prefix, and how often each is used."""
        first, last = (
            bisect_left(range(len(self.uses)), edge, key=lambda number: fold(self._word(number)))
            for edge in (prefix, prefix + "\U0010ffff")
        )
        return {self._word(number): int(self.uses[number]) for number in first + best(self.uses[first:last], limit)}

    def resembling(self, folded: str, edits: int) -> list[str]:
        """A quick sieve for the words within so many edits: each changes at most the length by one and two letters."""
        letters = np.bitwise_or.reduce(_letter_bits(np.frombuffer(folded.encode(), np.uint8)))
        changed = np.bitwise_count(self.letters ^ letters)
        close = (changed <= 2 * edits).nonzero()[0]
        close = close[changed[close] + np.abs(self.lengths[close].astype(np.int32) - len(folded)) <= 2 * edits]
        spellings = self.spellings.data
        edges = zip(self.bounds[close].tolist(), self.bounds[close + 1].tolist(), strict=True)
        return [str(spellings[start:end], "utf-8") for start, end in edges]

    def _word(self, number: int) -> str:
        return self.spellings[self.bounds[number] : self.bounds[number + 1]].tobytes().decode()


def _letter_bits(utf8: Integers) -> Integers:
    # The first byte of a longer sequence tells the script, not the letter.
    return np.where(utf8 < 0xC0, np.uint32(1) << (utf8 & 31), 0).astype(np.uint32)
