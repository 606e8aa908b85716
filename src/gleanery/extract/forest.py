"""Evaluates boosted oblivious trees for all of a page's blocks at once.

Every node on one level of such a tree asks the same question, so a leaf's number is just the answers read as bits.
"""

from collections.abc import Iterable
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from gleanery.extract.features import Floats


class Forest:
    """A forest gives each block its chance of being main text.

    `features` and `thresholds` are indexed by level and tree, and `leaves` by tree and leaf. `names` says what each
    feature's number meant when the trees were trained.
    """

    def __init__(self, names: Iterable[str], features: NDArray[np.int16], thresholds: Floats, leaves: Floats) -> None:
        self._names = tuple(map(str, names))
        # Many trees ask the same question, which is then answered once.
        questions, asked = np.unique([features.ravel(), thresholds.ravel()], axis=1, return_inverse=True)
        self._features, self._thresholds = questions[0].astype(np.intp), questions[1, :, None].astype(np.float32)
        self._asked = asked.reshape(features.shape)[::-1]
        self._first_leaves = (np.arange(len(leaves)) * leaves.shape[1])[:, None]
        self._leaves = leaves.ravel()

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        """Read the arrays from a file that `numpy.savez` wrote."""
        with np.load(file) as arrays:
            return cls(arrays["names"], arrays["features"], arrays["thresholds"], arrays["leaves"])

    def chances(self, names: tuple[str, ...], columns: Floats) -> Floats:
        """For each column of features, the probability that its block is main text."""
        if names != self._names:
            changed = sorted(set(names) ^ set(self._names)) or "their order"
            raise ValueError(f"The features have changed ({changed}), so the trees must be trained again.")
        answers = (columns.take(self._features, axis=0) > self._thresholds).view(np.uint8)
        reached, *levels = answers.take(self._asked, axis=0)
        for level in levels:
            reached += reached
            reached += level
        odds = self._leaves.take(reached + self._first_leaves).sum(axis=0)
        chances: Floats = 1 / (1 + np.exp(-odds))
        return chances
