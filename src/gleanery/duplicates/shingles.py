"""Shingles are a text's overlapping runs of four words (Broder 1997), hashed with no Python object for a word."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Shingles = NDArray[np.uint64]

SHINGLE_WORDS = 4

_GAP, _LETTER, _WORD = range(3)
_PUNCTUATION = ((0x00, 0x2F), (0x3A, 0x40), (0x5B, 0x60), (0x7B, 0xBF), (0x2000, 0x2BFF), (0x3000, 0x303F))
# Thai and Lao, Myanmar, Khmer, kana, Han. With no spaces to go by, each character stands for a word.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


def odd_numbers(purpose: str, count: int) -> NDArray[np.uint64]:
    """Random-looking multipliers that are the same on every machine and with every release of numpy."""
    return np.array([xxh3_64_intdigest(purpose.encode(), seed) | 1 for seed in range(count)], np.uint64)


_BY_PLACE_IN_WORD = odd_numbers("letters", 256)
_BY_PLACE_IN_SHINGLE = odd_numbers("words", SHINGLE_WORDS)


def shingles(text: str) -> Shingles:
    """The hash of each shingle, in reading order and with repeats. Case and punctuation are ignored."""
    words = _word_hashes(text)
    if len(words) < SHINGLE_WORDS:
        return words[:0]
    return np.correlate(words, _BY_PLACE_IN_SHINGLE)


def distinct(hashes: Shingles) -> Shingles:
    """The shingles as a sorted set. `np.unique` is several times slower on arrays of this size."""
    ordered = np.sort(hashes)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def jaccard(first: Shingles, second: Shingles) -> float:
    """The share of their union that two sets of shingles have in common."""
    union = len(distinct(np.concatenate((first, second))))
    return (len(first) + len(second) - union) / union if union else 0.0


def _word_hashes(text: str) -> NDArray[np.uint64]:
    characters = np.frombuffer(f" {text}".lower().encode("utf-32-le", "replace"), np.uint32)
    kinds = _character_kinds().take(characters, mode="clip")
    # A word is hashed with the gap that follows it, whose characters count as zero.
    starts = np.flatnonzero((kinds[1:] == _WORD) | ((kinds[1:] == _LETTER) & (kinds[:-1] != _LETTER)))
    letters = (characters * (kinds != _GAP))[1:]
    lengths = np.diff(starts, prepend=0, append=len(letters))
    places = np.arange(len(letters)) - np.repeat(np.append(0, starts), lengths)
    hashes: NDArray[np.uint64] = np.add.reduceat(_BY_PLACE_IN_WORD.take(places.astype(np.uint8)) * letters, starts)
    hashes ^= hashes >> np.uint64(29)
    return hashes


@cache
def _character_kinds() -> NDArray[np.uint8]:
    kinds = np.full(0x10000, _LETTER, np.uint8)
    for kind, ranges in ((_GAP, _PUNCTUATION), (_WORD, _UNSPACED)):
        for first, last in ranges:
            kinds[first : last + 1] = kind
    return kinds
