"""A signature is a Bloom filter of one chunk's terms. With it, a snippet needs little of a long page.

A term sets two bits of one byte. A page's signatures are stored with the first byte of each together, then the second,
and so on. So one short slice says which of all its chunks may hold a term.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_digest

_SIZE = 128
_BIT_PAIRS = [1 << first | 1 << second for first in range(8) for second in range(first)]
_MASKS = np.resize(np.array(_BIT_PAIRS, np.uint8), 2**16 // _SIZE)
"""A term's code has 16 bits. The lowest choose its byte, and the others one of these."""


class Probe(NamedTuple):
    """A probe looks for one term."""

    place: int
    table: bytes
    """For each value of the byte at that place, the term's weight if it may be held, or else zero."""


def probe(term: str, weight: int = 1) -> Probe:
    mask, place = divmod(int.from_bytes(packed_codes(term.encode()), "little"), _SIZE)
    return Probe(place, _table(_MASKS.item(mask), weight))


def packed_codes(terms: bytes) -> bytes:
    """Two bytes for each of some terms that have spaces between. No byte is a space, so spaces can pad them."""
    digests = xxh32_digest(terms) if terms.isalnum() else b"".join(map(xxh32_digest, terms.split()))
    return digests[::2].replace(b" ", b"!")


def signatures(chunks: Sequence[bytes]) -> bytes:
    """The signatures of a page's chunks, from the `packed_codes` of each."""
    codes = np.frombuffer(b"".join(chunks), "<u2").astype(np.intp)
    numbers = np.arange(len(chunks)).repeat([len(chunk) // 2 for chunk in chunks])
    signed = np.zeros(_SIZE * len(chunks), np.uint8)
    np.bitwise_or.at(signed, (codes & _SIZE - 1) * len(chunks) + numbers, _MASKS.take(codes // _SIZE))
    return signed.tobytes()


def weigh(signed: memoryview, words: list[list[Probe]]) -> bytes:
    """For each chunk, the sum of the weights of the words that it may hold, which must fit in a byte."""
    chunks, sums = len(signed) // _SIZE, 0
    for probes in words:
        held = 0
        for place, table in probes:
            held |= int.from_bytes(signed[place * chunks : (place + 1) * chunks].tobytes().translate(table))
        sums += held
    return sums.to_bytes(chunks)


@cache
def _table(mask: int, weight: int) -> bytes:
    return bytes(weight if byte & mask == mask else 0 for byte in range(256))
