"""Each page has a vector for its meaning and a short list of keywords, by which a shortlist is ranked again."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Floats, Integers, Records, signs

KEYWORD_IDS = 2**14
FULL_WEIGHT = 255
"""Keyword weights are stored as fractions of this."""

_KEYWORDS = 32
_BAG_OPENING = 20_000


class SegmentVectors(Struct, frozen=True):
    """These are the vectors and keywords of one segment's rows."""

    rows: Records
    """`vector` has eight bits a dimension, and `scale` brings it to unit length. `weights` are a unit vector too."""
    signs: Integers
    """The vectors at one bit a dimension, a column for each row."""
    mean: Floats

    @classmethod
    def of(cls, vectors: Sequence[Floats], keywords: Sequence[list[tuple[str, int]]]) -> "SegmentVectors":
        exact = np.array(vectors, np.float32)
        shape = [("vector", "i1", exact.shape[1]), ("scale", "<f4")]
        rows = np.zeros(len(exact), [*shape, ("keywords", "<u2", _KEYWORDS), ("weights", "u1", _KEYWORDS)])
        peaks = np.maximum(np.abs(exact).max(axis=1, keepdims=True), 1e-6)
        rows["vector"] = np.rint(exact * (np.iinfo(np.int8).max / peaks))
        rows["scale"] = 1 / np.maximum(np.linalg.norm(rows["vector"].astype(np.float32), axis=1), 1)

        ids, counts = rows["keywords"], np.zeros((len(rows), _KEYWORDS), np.float32)
        for row, own in enumerate(keywords):
            ids[row, : len(own)] = [crc32(term.encode()) % KEYWORD_IDS for term, _ in own]
            counts[row, : len(own)] = [count for _, count in own]
        weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
        rows["weights"] = np.rint(FULL_WEIGHT * weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1))
        return cls(rows, signs(rows["vector"]).T, unit_vectors(rows).mean(axis=0))


def keywords_of(bag: str) -> list[tuple[str, int]]:
    """The commonest of a page's stems, with their counts."""
    common = Counter(bag[:_BAG_OPENING].split()).most_common()[: 2 * _KEYWORDS]
    return [each for each in common if not each[0].isdigit()][:_KEYWORDS]


def unit_vectors(rows: Records) -> Floats:
    vectors: Floats = rows["vector"] * rows["scale"][:, None]
    return vectors
