"""Find where in a text the words of a query stand closest together."""

from collections.abc import Iterable

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, bounds
from gleanery.index.segment import PASSAGE, Zone
from gleanery.index.shortlist import Shortlist


def weigh_windows(
    shortlist: Shortlist, weights: Iterable[tuple[Pattern, float]], width: int
) -> tuple[Floats, Integers]:
    """The weight of the distinct patterns in each window of `width` passages, and each page's `bounds` in that.

    A page's nth window is the one that ends with its nth passage.
    """
    starts = bounds(shortlist.lengths[:, Zone.TEXT] // PASSAGE + width)
    windows = np.zeros(starts[-1], np.float32)
    shifts = np.arange(width)[:, None]
    for pattern, weight in weights:
        places, positions = shortlist.occurrences(pattern)
        # An index that repeats is still added to only once.
        windows[starts[places] + positions // PASSAGE + shifts] += weight
    return windows, starts
