"""Find where in a text the words of a query stand closest together."""

from collections.abc import Iterable

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, bounds
from gleanery.index.segment import PASSAGE, Zone
from gleanery.index.shortlist import Shortlist


def weigh_windows(shortlist: Shortlist, weights: Iterable[tuple[Pattern, float]]) -> tuple[Floats, Integers]:
    """For each passage, the weight of the distinct patterns in it or the next; and each page's `bounds` in that."""
    # A spare passage before each text keeps the windows of one page out of the last.
    starts = bounds(shortlist.lengths[:, Zone.TEXT] // PASSAGE + 2)
    windows = np.zeros(starts[-1], np.float32)
    for pattern, weight in weights:
        places, positions = shortlist.occurrences(pattern, Zone.TEXT)
        before = starts[places] + positions // PASSAGE
        # An index that repeats is still added to only once.
        windows[np.concatenate((before, before + 1))] += weight
    return windows, starts
