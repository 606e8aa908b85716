"""These structures join relevant pages by the way the crawl reached them. A lookup here reads every node."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gleanery.browse.scores import NONE, Numbers, Scores, Visited


@dataclass(frozen=True)
class Rpat:
    """A Relevance Page Tree holds the pages of one topic, each under its nearest ancestor of that topic."""

    pages: Numbers
    scores: Scores
    parents: Numbers
    """Nodes, not pages."""

    @classmethod
    def build(cls, scores: Scores, forest: Numbers) -> Self:
        pages = np.flatnonzero(scores != NONE).astype(np.int32)
        return cls(pages, scores[pages], positions(pages, len(forest))[_nearest(scores != NONE, forest)[pages]])

    def visit(self, topic: int, low: int, high: int) -> Visited:
        return Visited(self.pages, self.scores)


@dataclass(frozen=True)
class Rpag:
    """A Relevance Page Graph holds each page once, with a score and a parent for each topic that it supports."""

    pages: Numbers
    scores: Scores
    parents: Numbers

    @classmethod
    def build(cls, table: Scores, forest: Numbers) -> Self:
        supports = table != NONE
        pages = np.flatnonzero(supports.any(axis=1)).astype(np.int32)
        ancestors = np.column_stack([_nearest(relevant, forest)[pages] for relevant in supports.T])
        return cls(pages, table[pages], positions(pages, len(forest))[np.where(supports[pages], ancestors, NONE)])

    def visit(self, topic: int, low: int, high: int) -> Visited:
        return Visited(self.pages, self.scores[:, topic])


def as_forest(parents: NDArray[np.integer]) -> Numbers:
    """Discovery parents with each cycle cut at its lowest page. Redirects and merged copies can close one."""
    # With one more element, NONE indexes itself.
    ancestors = np.append(parents, NONE)
    lowest_on_the_way = np.arange(len(ancestors))
    for _ in range(len(parents).bit_length()):
        if (ancestors == NONE).all():
            break
        lowest_on_the_way = np.minimum(lowest_on_the_way, lowest_on_the_way[ancestors])
        ancestors = ancestors[ancestors]
    # After more steps than there are pages, whatever has not reached a seed is going round a cycle.
    forest = parents.astype(np.int32)
    forest[lowest_on_the_way[ancestors[ancestors != NONE]]] = NONE
    return forest


def positions(chosen: NDArray[np.integer], count: int) -> Numbers:
    """Where each of `count` things stands among the chosen. The rest, and NONE itself, give NONE."""
    places = np.full(count + 1, NONE, np.int32)
    places[chosen] = np.arange(len(chosen))
    places[NONE] = NONE
    return places


def _nearest(relevant: NDArray[np.bool_], forest: Numbers) -> Numbers:
    """Each page's nearest relevant ancestor. Pointers double their reach each round, so deep paths cost little."""
    ancestors = forest.copy()
    settled = np.append(relevant, True)
    waiting = np.arange(len(forest))
    while len(waiting := waiting[~settled[ancestors[waiting]]]):
        ancestors[waiting] = ancestors[ancestors[waiting]]
    return ancestors
