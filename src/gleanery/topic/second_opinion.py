"""Let a sentence model judge the pages that are in doubt.

Models differ in what their cosines mean, so each is first shown pages of which there is no doubt. How well it tells
those apart decides how much it is heard.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from gleanery.embedding import Embedding, Vectors
from gleanery.records import Page
from gleanery.topic.features import Floats, Numbers
from gleanery.topic.network import logistic
from gleanery.topic.profile import Profile

DOUBT = (0.1, 0.9)
_KNOWN_PAGES = 30
_OPENING_CHARACTERS = 600
_TRUST = 0.5
"""The model's evidence overlaps with what has been weighed already."""
_BAR = 0.5
"""Where the cosine is neutral, from 0 for a typical page off topic to 1 for one on it."""
_LEAST_SPREAD = 0.25
_MOST_ODDS = 3


class Calibration(Struct, frozen=True):
    """Says what a sentence model's cosines mean for one topic."""

    neutral: float = 0
    slope: float = 0
    """The log odds that a cosine adds for each unit above the neutral one."""


class SecondOpinion:
    """Compares pages with one topic through a sentence model."""

    def __init__(self, model: Embedding, profile: Profile, page: Callable[[int], Page]) -> None:
        self._model, self._page = model, page
        whole = profile.topic.description or ", ".join(part.text for part in profile.parts)
        self._whole = model.embed_query(whole)
        self._parts: Vectors = np.array([model.embed_query(part.text) for part in profile.parts])

    def calibrate(self, relevance: Floats, order: Numbers) -> Calibration:
        """Pages are taken in this order. Those off topic are the nearest misses, which the doubtful ones resemble."""
        on = order[relevance[order] >= DOUBT[1]][:_KNOWN_PAGES]
        off = order[relevance[order] <= DOUBT[0]]
        off = off[np.argsort(-relevance[off], kind="stable")[:_KNOWN_PAGES]]
        if not (len(on) and len(off)):
            return Calibration()
        high, low = self.cosines(on), self.cosines(off)
        gap = float(high.mean() - low.mean())
        if gap <= 0:
            return Calibration()
        variance = max(float(high.var() + low.var()) / 2, (_LEAST_SPREAD * gap) ** 2)
        return Calibration(float(low.mean()) + _BAR * gap, _TRUST * gap / variance)

    def revise(self, pages: Numbers, relevance: Floats, calibration: Calibration) -> Floats:
        evidence = (calibration.slope * (self.cosines(pages) - calibration.neutral)).clip(-_MOST_ODDS, _MOST_ODDS)
        return logistic(np.log(relevance / (1 - relevance)) + evidence)

    def cosines(self, pages: Numbers) -> Floats:
        """Half for the whole topic, and half for its nearest part."""
        openings = [f"{page.title}\n{page.text[:_OPENING_CHARACTERS]}" for page in map(self._page, pages.tolist())]
        vectors = self._model.embed(openings)
        cosines: Floats = (vectors @ self._whole + (vectors @ self._parts.T).max(axis=1)) / 2
        return cosines
