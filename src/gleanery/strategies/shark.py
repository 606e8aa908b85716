"""Shark-Search (Hersovici et al. 1998): a link is as good as its ancestors and the words around it.

We depart from the paper twice. Inheritance gets half the say, where they gave it none. And as a greedy order sticks to
one site, one fetch in twenty explores. The crawl's tolerance limit stands in for their depth counter.
"""

from random import Random

import numpy as np

from gleanery.strategies.similarity import RELEVANT, Similarity, page_units
from gleanery.strategies.slots import Rows, Slots, highest
from gleanery.strategies.strategy import Keys, Priorities, Strategy, Visit
from gleanery.topic.features import Floats
from gleanery.topic.judge import Judge

DECAY = 0.5
"""δ: the share of relevance that a child inherits."""
INHERITED_SHARE = 0.5
"""γ"""
EXPLORE_EVERY = 20
CAPACITY = 200_000


class Shark(Strategy):
    """Orders URLs by the score that they inherit and the text around their links."""

    relevant = RELEVANT
    """A page that is less similar than this passes on what it inherited, and not its own similarity."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self.similarity = Similarity(judge.topics)
        self._slots = Slots(CAPACITY)
        self._inherited = np.zeros(CAPACITY)
        self._potential = np.zeros(CAPACITY)
        self._sightings = np.zeros(CAPACITY)
        self._visits = 0
        self._random = Random(0)

    def visit(self, visit: Visit, relevance: Floats) -> None:
        visit = visit._replace(links=visit.links[: CAPACITY // 2], link_keys=visit.link_keys[: CAPACITY // 2])
        if visit.depth == 0:
            self.similarity.take_words_from_seed(visit.page)
        own_row = self._slots.row(visit.key)
        sim = self.read(visit)
        inherited = DECAY * (sim if sim >= self.relevant or own_row is None else self._inherited[own_row])
        rows = self._rows(visit.link_keys)
        sightings = self._sightings[rows]
        self._inherited[rows] = np.maximum(self._inherited[rows], inherited)
        self._potential[rows] = self.pool(self._potential[rows], sightings, self.potentials(visit, inherited))
        self._sightings[rows] += 1
        self._visits += 1
        if self._visits % EXPLORE_EVERY == 0 and (unseen := rows[sightings == 0].tolist()):
            self._potential[self._random.choice(unseen)] = 1

    def read(self, visit: Visit) -> float:
        """The page's similarity to the topic."""
        return self.similarity.of(page_units(visit.page))

    def potentials(self, visit: Visit, inherited: float) -> Priorities:
        neighbourhoods: Priorities = np.array([self.similarity.neighbourhood(visit.page, link) for link in visit.links])
        return INHERITED_SHARE * inherited + (1 - INHERITED_SHARE) * neighbourhoods

    def pool(self, known: Priorities, sightings: Priorities, new: Priorities) -> Priorities:
        """A URL that is found again keeps its best potential."""
        return np.maximum(known, new)

    def priorities(self, keys: Keys) -> Priorities:
        return self._slots.look_up(keys, self._potential)

    def _rows(self, keys: Keys) -> Rows:
        if self._slots.room < len(keys):
            kept = highest(self._potential, CAPACITY // 2)
            self._slots.keep(kept)
            self._inherited[~kept] = self._potential[~kept] = self._sightings[~kept] = 0
        return self._slots.lend(keys.tolist())
