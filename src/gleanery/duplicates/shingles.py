"""Shingles are a text's overlapping runs of four words (Broder 1997), hashed with no Python object for a word."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Shingles = NDArray[np.uint64]

SHINGLE_WORDS = 4

_GAP, _WHOLE_WORD = 0, 128
"""Each character becomes a byte. Those between these two are letters, and those from the second up are words."""
_LAST_CASED = 0x1FFF
_PUNCTUATION = ((0x00, 0x2F), (0x3A, 0x40), (0x5B, 0x60), (0x7B, 0xBF), (0x2000, 0x2BFF), (0x3000, 0x303F))
# Thai and Lao, Myanmar, Khmer, kana, Han. With no spaces to go by, each character stands for a word.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


def odd_numbers(purpose: str, count: int) -> NDArray[np.uint64]:
    """Random-looking multipliers that are the same on every machine and with every release of numpy."""
    return np.array([xxh3_64_intdigest(purpose.encode(), seed) | 1 for seed in range(count)], np.uint64)


_FOR_HEAD, _FOR_TAIL = odd_numbers("letters", 2)
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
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
    """A word is known by its length and its first and last eight letters, each of which is read as one number."""
    codes = _character_codes().take(np.frombuffer(f"{'':8}{text}{'':8}".encode("utf-16-le", "replace"), np.uint16))
    is_letter = codes.view(np.int8) > _GAP
    is_apart, is_in_word = ~(is_letter[:-1] & is_letter[1:]), codes != _GAP
    starts = (is_apart & is_in_word[1:]).nonzero()[0] + 1
    ends = (is_apart & is_in_word[:-1]).nonzero()[0] + 1
    lengths = ends - starts
    eights: NDArray[np.uint64] = np.ndarray(len(codes) - 7, "<u8", codes, strides=1)
    heads = eights[starts] & _MASKS.take(lengths, mode="clip")
    tails = (eights[ends - 8] + lengths.astype(np.uint64)) * (lengths > 8)
    hashes: NDArray[np.uint64] = heads * _FOR_HEAD + tails * _FOR_TAIL
    hashes ^= hashes >> np.uint64(29)
    return hashes


@cache
def _character_codes() -> NDArray[np.uint8]:
    points = np.arange(0x10000)
    points[:_LAST_CASED] = [ord(chr(point).lower()[0]) for point in range(_LAST_CASED)]
    codes = 1 + points % (_WHOLE_WORD - 1)
    for first, last in _PUNCTUATION:
        codes[first : last + 1] = _GAP
    for first, last in _UNSPACED:
        codes[first : last + 1] += _WHOLE_WORD
    return codes.astype(np.uint8)
