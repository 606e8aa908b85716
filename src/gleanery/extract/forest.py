"""Boosted oblivious trees, evaluated for all of a page's blocks at once.

Every node on one level of such a tree asks the same question, so a leaf's number is just the answers read as bits.
"""

from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from gleanery.extract.features import Floats


class Forest:
    """`features` and `thresholds` are indexed by level and tree, `leaves` by tree and leaf."""

    def __init__(self, features: NDArray[np.int16], thresholds: Floats, leaves: Floats) -> None:
        self._features = features.astype(np.intp)
        self._thresholds = thresholds[:, :, None]
        self._bits = (1 << np.arange(len(features), dtype=np.uint8))[:, None, None]
        self._first_leaves = (np.arange(len(leaves)) * leaves.shape[1])[:, None]
        self._leaves = leaves.ravel()

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        """Read the three arrays from a file that `numpy.savez` wrote."""
        with np.load(file) as arrays:
            return cls(arrays["features"], arrays["thresholds"], arrays["leaves"])

    def chances(self, columns: Floats) -> Floats:
        """For each column of features, the probability that its block is main text."""
        answers = (columns[self._features] > self._thresholds).view(np.uint8)
        reached = (answers * self._bits).sum(axis=0, dtype=np.uint8)
        odds = self._leaves.take(reached + self._first_leaves).sum(axis=0)
        chances: Floats = 1 / (1 + np.exp(-odds))
        return chances
