"""Learn one topic from a collection that nobody has labelled.

This is iterative classification (Neville and Jensen 2000). A first guess picks the pages nearest to the description and
the seeds. Each round then measures every page against the current beliefs about all the others, and a small network
turns those measures into a new belief. The networks know no topic: they have learned only how far to trust each kind of
evidence, in collections large and small, with few, most or none of their pages on topic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gleanery.topic.evidence import Background, Contrast, Neighbours, Peers, Wording
from gleanery.topic.features import Floats
from gleanery.topic.network import Network, logistic, shipped_networks
from gleanery.topic.profile import Profile

_FIRST_GUESSES = 20
_LEAST_GAP = 0.03
_LEAST_CLOSENESS = 0.1
_NO_LINKS = np.zeros(0, np.int32)
_MARK_REACH = (0.25, 0.7)
"""A mark starts to sway a page at the first cosine, and counts in full at the second."""


@dataclass(frozen=True, slots=True)
class Clues:
    """What is known of some pages besides their gists."""

    term_use: Floats
    excluded: NDArray[np.bool_]
    mark: Floats
    """1 for an example or a page marked on topic, 0 for one marked off, otherwise NaN."""
    seed: NDArray[np.bool_]

    @property
    def marked(self) -> NDArray[np.bool_]:
        return self.mark >= 0

    @property
    def barred(self) -> NDArray[np.bool_]:
        """Marked off the topic, or holding an excluded term and not marked on it."""
        return np.where(self.marked, self.mark == 0, self.excluded)

    def __getitem__(self, pages: NDArray[np.intp]) -> "Clues":
        return Clues(self.term_use[pages], self.excluded[pages], self.mark[pages], self.seed[pages])

    def overrule(self, guesses: Floats) -> Floats:
        return np.where(self.marked, self.mark, guesses)


class Model:
    """A topic, fitted to the pages of a `Background`."""

    def __init__(
        self,
        profile: Profile,
        background: Background,
        clues: Clues,
        neighbours: Neighbours | None = None,
        networks: Sequence[Network] | None = None,
    ) -> None:
        self.profile, self.background, self._clues = profile, background, clues
        self._neighbours = neighbours or Neighbours(_NO_LINKS, _NO_LINKS, background.size)
        self._marked = np.flatnonzero(clues.marked)
        self._seeds = clues.seed | (clues.mark == 1)
        self.wording = Wording(profile, background)
        self._worded = self.wording.measure(background.pages, clues.term_use)
        closeness, *_, mentions = self._worded
        # On a site that is wholly on topic, even the pages that fit the description least fit it somewhat.
        self._quartiles = np.sort([closeness, mentions])[:, np.arange(1, 4) * background.size // 4].ravel()

        self.beliefs = self._first_guess()
        """The relevance of each page of the background."""
        self._networks = _shipped() if networks is None else networks
        for network in self._networks:
            guesses = network.probability(self.next_inputs())
            self._errors = (clues.mark - guesses)[self._marked]
            self.beliefs = self._corrected(guesses, background.pages, clues)
        if not (mentions.any() or np.any(clues.mark == 1)):
            # No word and no example ties these pages to the topic, so their likeness to one another proves nothing.
            self.beliefs *= closeness >= _LEAST_CLOSENESS
        self.beliefs = self._settled(self.beliefs, background.pages, clues, mentions)

    def judge(self, pages: Contrast, clues: Clues, by_links: list[Floats] | None = None) -> Floats:
        """The relevance of pages that the model was not fitted to."""
        by_links = by_links or [np.full(len(pages.vectors), self.peers.share, np.float32)] * 2
        worded = self.wording.measure(pages, clues.term_use)
        measures = np.array([*worded, *self.peers.measure(pages), *by_links]).T
        guesses = self._networks[-1].probability(self._inputs(measures, pages, clues))
        return self._settled(self._corrected(guesses, pages, clues), pages, clues, mentions=worded[-1])

    def next_inputs(self) -> Floats:
        """Start a round: measure every page against the current beliefs."""
        pages, beliefs = self.background.pages, self.beliefs
        # A seed may be a mere list of links, so it is trusted only as far as it seems to be on topic.
        trust = self._seeds * np.minimum(1, 2 * beliefs)
        self.peers = Peers(self.profile, self.background, beliefs, trust)
        share = self.peers.share
        by_links = self._neighbours.measure(beliefs, share)
        measures = np.array([*self._worded, *self.peers.measure(pages), *by_links]).T

        typical_on = _mean(measures, beliefs**2)
        self._typical_off = _mean(measures, 1 - beliefs)
        self._gap = np.maximum(typical_on - self._typical_off, 0) + _LEAST_GAP
        # What the network is told of the collection as a whole.
        self._setting = np.array(
            [
                *typical_on,
                *self._gap,
                *self._relative(_mean(measures, trust)) * trust.any(),
                share,
                np.log(share + 1e-3),
                np.log(len(beliefs)),
                min(trust.sum(), 3),
                np.any(self._worded),
                np.log1p(min(self.profile.size, 100)),
                np.any(self._clues.mark == 1),
                *self._quartiles,
                self._neighbours.linked,
            ],
            np.float32,
        )
        return self._inputs(measures, pages, self._clues)

    def _inputs(self, measures: Floats, pages: Contrast, clues: Clues) -> Floats:
        """Each measure as it is, and on the scale from a typical page off topic to one on it; then the setting."""
        setting = np.broadcast_to(self._setting, (len(measures), len(self._setting)))
        flags = np.array([clues.seed, self._by_words_alone(pages)]).T
        return np.hstack([measures, self._relative(measures), flags, setting])

    def _by_words_alone(self, pages: Contrast) -> NDArray[np.bool_]:
        return pages.gists.foreign | ~self.profile.vector.any()

    def _relative(self, measures: Floats) -> Floats:
        relative: Floats = (measures - self._typical_off) / self._gap
        return relative.clip(-2, 3)

    def _first_guess(self) -> Floats:
        seeds = self._seeds.astype(np.float32)
        like_seeds = Peers(self.profile, self.background, seeds, seeds).measure(self.background.pages)[:2]
        scores = np.mean([measure / (measure.std() + _LEAST_GAP) for measure in (*self._worded, *like_seeds)], axis=0)
        bar = np.sort(scores)[-min(_FIRST_GUESSES, 1 + len(scores) // 3)]
        guesses = np.maximum(logistic(3 * (scores - bar)), seeds / 4)
        return self._clues.overrule(guesses)

    def _corrected(self, guesses: Floats, pages: Contrast, clues: Clues) -> Floats:
        """Obey the operator's marks, and pass what each mark corrects on to the pages that resemble it."""
        if len(self._marked):
            near, full = _MARK_REACH
            cosines = pages.vectors @ self.background.pages.vectors[self._marked].T
            sway = np.clip((cosines - near) / (full - near), 0, 1)
            guesses = np.clip(guesses + sway @ self._errors / np.maximum(sway.sum(axis=1), 1), 0, 1)
        return clues.overrule(guesses)

    def _settled(self, beliefs: Floats, pages: Contrast, clues: Clues, mentions: Floats) -> Floats:
        """The rules that say nothing of similar pages, and so come after all learning.

        A page that the embedding cannot read is at least as relevant as its words show. An excluded one is not at all.
        """
        return np.maximum(beliefs, mentions * self._by_words_alone(pages)) * ~clues.barred


def _mean(rows: Floats, weights: Floats) -> Floats:
    mean: Floats = (weights + 1e-6) @ rows / (weights + 1e-6).sum()
    return mean


@cache
def _shipped() -> list[Network]:
    return shipped_networks("gleanery.topic")
