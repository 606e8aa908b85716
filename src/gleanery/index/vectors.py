"""Each page has a vector for its meaning and a short list of keywords, by which a shortlist is ranked again."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Floats, Integers, Records, best, signs

KEYWORD_IDS = 2**13
FULL_WEIGHT = 255
"""Keyword weights are stored as fractions of this."""

_KEYWORDS = 32


class SegmentVectors(Struct, frozen=True):
    """These are the vectors and keywords of one segment's rows."""

    rows: Records
    """`vector` has eight bits a dimension, and `scale` brings it to unit length. `weights` are a unit vector too."""
    signs: Integers
    """The vectors at one bit a dimension, a column for each row."""
    mean: Floats

    @classmethod
    def of(cls, vectors: Sequence[Floats], keywords: Sequence[tuple[Integers, Integers]]) -> "SegmentVectors":
        exact = np.array(vectors, np.float32)
        shape = [("vector", "i1", exact.shape[1]), ("scale", "<f4")]
        rows = np.zeros(len(exact), [*shape, ("keywords", "<u2", _KEYWORDS), ("weights", "u1", _KEYWORDS)])
        peaks = np.maximum(np.abs(exact).max(axis=1, keepdims=True), 1e-6)
        rows["vector"] = np.rint(exact * (np.iinfo(np.int8).max / peaks))
        rows["scale"] = 1 / np.maximum(np.linalg.norm(rows["vector"].astype(np.float32), axis=1), 1)

        ids, counts = rows["keywords"], np.zeros((len(rows), _KEYWORDS), np.float32)
        for row, (own, uses) in enumerate(keywords):
            ids[row, : len(own)], counts[row, : len(own)] = own, uses
        weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
        rows["weights"] = np.rint(FULL_WEIGHT * weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1))
        return cls(rows, signs(rows["vector"]).T, unit_vectors(rows).mean(axis=0))


def keywords_of(codes: bytes) -> tuple[Integers, Integers]:
    """The ids and counts of the commonest of a page's stems, from their `packed_codes`."""
    ids = np.sort(np.frombuffer(codes, "<u2") % KEYWORD_IDS)
    edges = np.ones(len(ids) + 1, np.bool_)
    edges[1:-1] = ids[1:] != ids[:-1]
    starts = edges.nonzero()[0]
    counts = starts[1:] - starts[:-1]
    commonest = best(counts, _KEYWORDS)
    return ids[starts[commonest]], counts[commonest]


def unit_vectors(rows: Records) -> Floats:
    vectors: Floats = rows["vector"] * rows["scale"][:, None]
    return vectors
