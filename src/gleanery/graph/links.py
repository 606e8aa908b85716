"""Which links count, and which links lead to a page."""

import numpy as np
from numpy.typing import NDArray

from gleanery.records import Trait

Numbers = NDArray[np.int32]

NO_CREDIT = int(Trait.NOFOLLOW | Trait.SPONSORED | Trait.ADVERT | Trait.HIDDEN | Trait.PIXEL)
"""A link with any of these traits is no recommendation: leave it out of the graph."""


class ReverseLinks:
    """The links of a graph, grouped by the page that they lead to."""

    def __init__(self, count: int, targets: Numbers) -> None:
        self._links = np.argsort(targets, kind="stable").astype(np.int32)
        self._starts = np.append(0, np.cumsum(np.bincount(targets, minlength=count)))

    def to(self, page: int) -> Numbers:
        """The positions of a page's incoming links, ascending: use them to look up sources or anchors."""
        return self._links[self._starts[page] : self._starts[page + 1]]
