"""A High-Efficient Relevance page Tree holds one topic's pages in levels of equal relevance span."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gleanery.browse.discovery import Rpat, positions
from gleanery.browse.scores import NONE, Numbers, Scores, Visited, level


@dataclass(frozen=True)
class Hert:
    """Stores its nodes level by level, best first, so node 0 is the root."""

    pages: Numbers
    """An empty level holds one dummy, with NONE for page and score, so that the level below has a parent."""
    scores: Scores
    parents: Numbers
    range_index: Numbers
    """The first node of each level, and then the number of nodes."""
    span: Scores
    """The lowest and the highest score."""

    @classmethod
    def build(cls, tree: Rpat, levels: int) -> Self:
        span = np.array((tree.scores.min(), tree.scores.max()) if len(tree.pages) else (0, 0), np.int16)
        lowest, highest = span.tolist()
        levels = levels if highest > lowest else 1
        real_levels = level(tree.scores, lowest, highest, levels)
        empty_levels = np.flatnonzero(np.bincount(real_levels, minlength=levels) == 0)
        dummies = np.full(len(empty_levels), NONE, np.int32)
        node_levels, scores = np.append(real_levels, empty_levels), np.append(tree.scores, dummies).astype(np.int16)

        order = np.lexsort((-scores, node_levels))
        node_levels = node_levels[order]
        range_index = np.searchsorted(node_levels, np.arange(levels + 1)).astype(np.int32)

        # A page keeps its parent if that is one level up. Otherwise it hangs from that level's first node.
        inherited = positions(order, len(order))[np.concatenate((tree.parents, dummies))[order]]
        is_one_up = (inherited != NONE) & (node_levels[inherited] == node_levels - 1)
        parents = np.where(is_one_up, inherited, range_index[np.maximum(node_levels - 1, 0)])
        parents[0] = NONE
        return cls(np.concatenate((tree.pages, dummies))[order], scores[order], parents, range_index, span)

    def visit(self, topic: int, low: int, high: int) -> Visited:
        """The levels that the bounds touch."""
        lowest, highest = self.span.tolist()
        first, last = level(np.array((high, low)), lowest, highest, len(self.range_index) - 1)
        nodes = slice(self.range_index[first], self.range_index[last + 1])
        return Visited(self.pages[nodes], self.scores[nodes])
