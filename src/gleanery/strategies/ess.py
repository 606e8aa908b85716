"""Enhanced Shark-Search adds richer topic words, and a weight against links that are noise.

Only that outline is the authors'. The formulas, in `expansion` and `prejudgement`, are reconstructed.
"""

from collections import Counter

import numpy as np

from gleanery.strategies import expansion
from gleanery.strategies.prejudgement import prejudge
from gleanery.strategies.shark import Shark
from gleanery.strategies.strategy import Priorities, Visit
from gleanery.topic.judge import Judge
from gleanery.topic.lexicon import TermMatcher, units

_SAMPLED_CHARACTERS = 5000
_PAGES_KEPT = 100
_MOST_WORDS = 200_000
_FIRST_EXPANSION = 3
_GROWTH = 1.08
_ANCHOR_SAY, _CONTEXT_SAY = 0.25, 0.45
_DOUBT = 0.6
"""A URL's mean starts from so many sightings that were worth nothing."""


class EnhancedShark(Shark):
    """Orders URLs as Shark-Search does, by words that it learns as it goes."""

    relevant = 0.0  # the wider vocabulary tells weak pages apart too

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self._own = list(map(TermMatcher, self.similarity.terms))
        self._best: list[list[tuple[float, expansion.PageWords]]] = [[] for _ in judge.topics]
        self._holders: Counter[str] = Counter()
        self._pages = 0
        self._next_expansion = float(_FIRST_EXPANSION)

    def read(self, visit: Visit) -> float:
        text = f"{visit.page.title}\n{visit.page.text[:_SAMPLED_CHARACTERS]}"
        samples = [expansion.sample(text, own) for own in self._own]
        for own, best, sample in zip(self._own, self._best, samples, strict=True):
            best.append((own.similarity(sample.units), sample))
            best.sort(key=lambda scored: -scored[0])
            del best[_PAGES_KEPT:]
        self._holders.update(samples[0].words if samples else ())
        if len(self._holders) > _MOST_WORDS:
            self._holders = Counter(dict(self._holders.most_common(_MOST_WORDS // 2)))
        self._pages += 1
        if self._pages >= self._next_expansion:
            self._next_expansion = self._pages * _GROWTH
            self._expand()
        return super().read(visit)

    def potentials(self, visit: Visit, inherited: float) -> Priorities:
        """With so many terms, one in an anchor proves little, so the context is always measured."""
        sim, potentials = self.similarity.of, []
        for link in visit.links:
            anchor, context = sim(units(link.anchor)), sim(units(visit.page.context(link)))
            potentials.append(prejudge(link) * (inherited + _ANCHOR_SAY * anchor + _CONTEXT_SAY * context))
        return np.array(potentials)

    def pool(self, known: Priorities, sightings: Priorities, new: Priorities) -> Priorities:
        """The mean, and not the best: a link that turns up on pages of every kind is noise."""
        return (known * (sightings + _DOUBT) + new) / (sightings + _DOUBT + 1)

    def _expand(self) -> None:
        for number, topic in enumerate(self.judge.topics):
            own, pages = self.similarity.terms[number], [sample for _, sample in self._best[number]]
            veto = {" ".join(units(word)) for word in topic.veto}
            self.similarity.expand(number, expansion.expand(own, pages, self._holders, self._pages, veto))
