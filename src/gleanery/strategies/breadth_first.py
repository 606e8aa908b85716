"""Fetch URLs in the order in which they were found."""

import numpy as np

from gleanery.strategies.strategy import Keys, Priorities, Strategy, Visit
from gleanery.topic.features import Floats


class BreadthFirst(Strategy):
    """Gives every URL the same priority."""

    def visit(self, visit: Visit, relevance: Floats) -> None:
        """No page changes the order."""

    def priorities(self, keys: Keys) -> Priorities:
        return np.zeros(len(keys))
