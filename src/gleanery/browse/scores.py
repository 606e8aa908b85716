"""Hold relevance as whole numbers, so that a bound compares exactly with the four decimals that are exported."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int32]
Scores = NDArray[np.int16]

FULL_SCORE = 10_000
NONE = -1
"""In place of a score, the page does not support the topic. In place of a number, there is no such page or node."""
ANY_TOPIC = -1
"""The last column of a table of scores holds each page's best."""

_RELEVANCES = np.arange(FULL_SCORE + 1) / FULL_SCORE


def score_table(relevance: NDArray[np.floating], supports: NDArray[np.bool_]) -> Scores:
    """A row for each page, with a column for each topic and one more for `ANY_TOPIC`."""
    scores = np.rint(relevance * FULL_SCORE).astype(np.int16)
    supported = np.column_stack((supports, supports.any(axis=1)))
    return np.where(supported, np.column_stack((scores, scores.max(axis=1))), NONE)


def score_bounds(low: float, high: float) -> tuple[int, int]:
    """The least and the greatest score whose relevance is within inclusive bounds."""
    return int(np.searchsorted(_RELEVANCES, low)), int(np.searchsorted(_RELEVANCES, high, side="right")) - 1


def level(scores: NDArray[np.number], lowest: float, highest: float, levels: int) -> Numbers:
    """Cut a span into equal gaps, level 0 the highest. Scores outside the span go to the nearest level."""
    if highest == lowest:
        return np.zeros(len(scores), np.int32)
    gaps_below_top = (highest - scores.astype(np.float64)) * levels // (highest - lowest)
    return np.clip(gaps_below_top, 0, levels - 1).astype(np.int32)


class Visited(NamedTuple):
    """The nodes that a lookup had to read. They include every match."""

    pages: Numbers
    scores: Scores

    def best(self, low: int, high: int, count: int) -> tuple[int, Numbers, Scores]:
        """How many pages are within the bounds, and the first `count` of them: best first, ties by page number."""
        within = np.flatnonzero((self.scores >= low) & (self.scores <= high))
        keys = (FULL_SCORE - self.scores[within]).astype(np.int64) << 32 | self.pages[within]
        first = np.sort(np.partition(keys, count)[:count] if count < len(keys) else keys)
        return len(keys), first.astype(np.int32), (FULL_SCORE - (first >> 32)).astype(np.int16)
