"""A signature is a Bloom filter of one chunk's terms. With it, a snippet needs little of a long page."""

from collections.abc import Iterable, Sequence

import numpy as np
from xxhash import xxh32_digest

_BITS = 1024
SIZE = _BITS // 8
_SECOND_BIT = 6
"""A term's code has 16 bits. The lowest ten say which bit it sets, and so do the highest ten."""
_SET_IN = [bytes(byte >> bit & 1 for byte in range(256)) for bit in range(8)]


def code(term: str) -> int:
    return int.from_bytes(packed_codes(term.encode()), "little")


def packed_codes(terms: bytes) -> bytes:
    """Two bytes for each of some terms that have spaces between. No byte is a space, so spaces can pad them."""
    return b"".join(map(xxh32_digest, terms.split()))[::2].replace(b" ", b"!")


def signatures(chunks: Sequence[bytes]) -> bytes:
    """The signatures of some chunks, end to end, from the `packed_codes` of each."""
    codes = np.frombuffer(b"".join(chunks), "<u2")
    starts = np.arange(0, len(chunks) * _BITS, _BITS).repeat([len(chunk) // 2 for chunk in chunks])
    bits = np.zeros(len(chunks) * _BITS, np.bool_)
    bits[starts + codes % _BITS] = bits[starts + (codes >> _SECOND_BIT)] = True
    return np.packbits(bits, bitorder="little").tobytes()


def holding(signed: bytes, codes: Iterable[int]) -> int:
    """Which chunks may hold any of some terms, as a number with a byte of 0 or 1 for each, the first lowest."""
    chunks = 0
    for each in codes:
        low, high = each % _BITS, each >> _SECOND_BIT
        first = int.from_bytes(signed[low >> 3 :: SIZE].translate(_SET_IN[low & 7]), "little")
        chunks |= first & int.from_bytes(signed[high >> 3 :: SIZE].translate(_SET_IN[high & 7]), "little")
    return chunks
