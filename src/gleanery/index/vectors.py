"""Each page has a vector for its meaning and a short list of keywords, by which a shortlist is ranked again."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Floats, Integers, Records, best, signs

KEYWORD_IDS = 2**13
FULL_WEIGHT = 255
"""Keyword weights are stored as fractions of this."""

_KEYWORDS = 24
_MOST_STEPS = 7
_STEP = 0.35
"""Of a vector's root mean square. With 15 levels, this gives normally distributed numbers about the least error."""
_LEVELS = np.array([(byte // 16, byte % 16) for byte in range(256)], np.float32) - _MOST_STEPS
"""The two dimensions that each byte stands for."""


class SegmentVectors(Struct, frozen=True):
    """These are the vectors and keywords of one segment's rows."""

    rows: Records
    """`vector` has four bits a dimension, and `scale` brings it to unit length. `weights` are a unit vector too."""
    signs: Integers
    """The vectors at one bit a dimension, a column for each row."""

    @classmethod
    def of(cls, vectors: Sequence[Floats], keywords: Sequence[tuple[Integers, Integers]]) -> "SegmentVectors":
        exact = np.array(vectors, np.float32)
        exact = np.pad(exact, ((0, 0), (0, exact.shape[1] % 2)))
        shape = [("vector", "u1", exact.shape[1] // 2), ("scale", "<f4")]
        rows = np.zeros(len(exact), [*shape, ("keywords", "<u2", _KEYWORDS), ("weights", "u1", _KEYWORDS)])
        step = np.maximum(_STEP * np.sqrt(np.square(exact).mean(axis=1, keepdims=True)), 1e-9)
        levels = np.rint(exact / step).clip(-_MOST_STEPS, _MOST_STEPS)
        rows["vector"] = (levels[:, ::2] + _MOST_STEPS) * 16 + levels[:, 1::2] + _MOST_STEPS
        rows["scale"] = 1 / np.maximum(np.linalg.norm(levels, axis=1), 1)

        ids, counts = rows["keywords"], np.zeros((len(rows), _KEYWORDS), np.float32)
        for row, (own, uses) in enumerate(keywords):
            ids[row, : len(own)], counts[row, : len(own)] = own, uses
        weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
        rows["weights"] = np.rint(FULL_WEIGHT * weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1))
        return cls(rows, signs(exact).T)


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
    vectors: Floats = _levels(rows) * rows["scale"][:, None]
    return vectors


def cosines(rows: Records, meaning: Floats) -> Floats:
    # A matrix product would round each row differently, depending on which others are beside it.
    products: Floats = np.vecdot(_levels(rows)[:, : len(meaning)], meaning) * rows["scale"]
    return products


def _levels(rows: Records) -> Floats:
    return _LEVELS.view(np.uint64).ravel().take(rows["vector"]).view(np.float32)
