"""OTIE (Guan et al. 2008): OPIC's cash, steered by content. The formula is reconstructed from their abstract.

A relevant page passes on more of its cash, and more of that goes to its promising links. The virtual page pays only
seeds and relevant pages.
"""

import numpy as np

from gleanery.strategies.opic import Opic
from gleanery.strategies.similarity import RELEVANT, Similarity, page_units
from gleanery.strategies.strategy import Priorities, Visit
from gleanery.topic.judge import Judge

DAMPING = 0.85
LEAST_FLOW = 0.1
LEAST_PROMISE = 0.01


class Otie(Opic):
    """Orders URLs by their cash, most of which flows along promising links."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self._similarity = Similarity(judge.topics)

    def shares(self, visit: Visit) -> Priorities:
        if visit.depth == 0:
            self._similarity.take_words_from_seed(visit.page)
        sim = self._similarity.of(page_units(visit.page))
        self.paid_by_virtual[self.slots.row(visit.key)] |= sim >= RELEVANT
        return divide(sim, self.promise(visit))

    def promise(self, visit: Visit) -> Priorities:
        return np.array([self._similarity.neighbourhood(visit.page, link) + LEAST_PROMISE for link in visit.links])


def divide(sim: float, promise: Priorities) -> Priorities:
    flow = DAMPING * (LEAST_FLOW + (1 - LEAST_FLOW) * min(1, sim / RELEVANT))
    shares: Priorities = flow * promise / promise.sum()
    return shares
