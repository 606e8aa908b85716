"""What speaks for a page: the topic's own words, the seeds, and the pages that resemble it or link to it.

Whatever is learned from the collection leaves the page itself out, so that no page can vouch for itself.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery.embedding import Vectors
from gleanery.embedding.static import DIMENSIONS, unit
from gleanery.topic.features import VOCABULARY, FeatureMatrix, Floats
from gleanery.topic.profile import Profile

_IMAGINED_PAGES = 2
"""Every average starts from so many neutral pages, which keeps a handful of real ones from saying too much."""
_RIDGE_PER_PAGE = 3 / DIMENSIONS
_LEAST_RARITY = 0.1
_NEUTRAL_LINKS = 0.3


@dataclass(frozen=True, slots=True)
class Contrast:
    """Pages as they differ from their collection."""

    gists: FeatureMatrix
    inside: int
    """1 if these pages are the collection, 0 if they are new to it."""
    vectors: Vectors
    """Centred, and at length one."""
    others: Floats
    """How many other pages hold each word."""
    weights: Floats
    """Each word's tf-idf, at length one for each page."""


class Background:
    """What is usual in a collection, whatever the topic."""

    def __init__(self, gists: FeatureMatrix) -> None:
        self.size = len(gists)
        self._centre = gists.vectors.sum(axis=0) / (self.size + _IMAGINED_PAGES)
        self.holders = tally(gists.words, gists.weights > 0)
        """How many pages hold each word."""
        self.pages = self.contrast(gists, inside=1)
        self.whitening = whitening(self.pages.vectors)
        self.leverage: Floats = np.vecdot(self.pages.vectors @ self.whitening, self.pages.vectors)

    def contrast(self, gists: FeatureMatrix, inside: int = 0) -> Contrast:
        others = np.maximum(self.holders.take(gists.words) - inside, 0)
        weights = unit(gists.weights * self.rarity(others))
        return Contrast(gists, inside, unit(gists.vectors - self._centre), others, weights)

    def rarity(self, holders: Floats) -> Floats:
        rarity: Floats = np.maximum(np.log((self.size + 1) / (holders + 1.5)), _LEAST_RARITY)
        return rarity


class Wording:
    """The evidence of the description and the terms."""

    def __init__(self, profile: Profile, background: Background) -> None:
        self._profile = profile
        self.directions = np.stack([profile.vector, unit(background.whitening @ profile.vector)], axis=1)
        self._words = unit(profile.words * background.rarity(background.holders))

    def measure(self, pages: Contrast, term_use: Floats) -> list[Floats]:
        gists = pages.gists
        matches = self._words.take(gists.words) * pages.weights
        by_meaning = [
            gists.vectors @ self._profile.vector,
            *(pages.vectors @ self.directions).T,
            (pages.vectors @ self._profile.parts.T).max(axis=1),
        ]
        return [
            # To the embedding, a description in another language resembles every page in that language.
            *(by_meaning * ~gists.foreign),
            np.sqrt(matches.sum(axis=1)),
            np.sqrt((matches * gists.in_lead).sum(axis=1)),
            self._profile.mentions(gists, term_use),
        ]


class Peers:
    """The evidence of the other pages, given how far each is believed to be on topic and trusted as a seed."""

    def __init__(self, profile: Profile, background: Background, beliefs: Floats, trust: Floats) -> None:
        pages = background.pages
        self._background, self._beliefs, self._trust = background, beliefs, trust
        self._learnable = profile.learnable
        self.share = float(beliefs.mean())
        self.slope: Floats = background.whitening @ ((beliefs - self.share) @ pages.vectors)
        """The ridge regression of belief on meaning."""
        self.believers = tally(pages.gists.words, (pages.weights > 0) * beliefs[:, None])
        """For each word, the summed belief in the pages that hold it."""
        seeds = np.flatnonzero(trust)
        self.seed_vector: Floats = trust[seeds] @ pages.vectors[seeds]
        self._seed_words = tally(pages.gists.words[seeds], pages.weights[seeds] * trust[seeds, None]) * self._learnable
        self._all_trust = float(trust.sum())

    def measure(self, pages: Contrast) -> list[Floats]:
        words = pages.gists.words
        nothing = np.zeros(1, np.float32)
        own, trust, leverage = (
            (self._beliefs, self._trust, self._background.leverage) if pages.inside else (nothing, nothing, nothing)
        )
        other_trust = self._all_trust - trust + 0.1
        by_meaning = self.share + (pages.vectors @ self.slope - leverage * (own - self.share)) / (1 - leverage)

        votes = (self.believers.take(words) - own[:, None] + _IMAGINED_PAGES * self.share) / (
            pages.others + _IMAGINED_PAGES
        ) - self.share
        learnable = pages.weights * self._learnable.take(words)
        voters = learnable * (pages.others > 0)
        lead_voters = voters * pages.gists.in_lead
        shared_with_seeds = np.vecdot(self._seed_words.take(words) - trust[:, None] * learnable, learnable)
        like_seeds = ((pages.vectors @ self.seed_vector - trust) / other_trust).astype(np.float32)
        return [
            like_seeds,
            np.sqrt(np.maximum(shared_with_seeds, 0) / other_trust),
            by_meaning,
            self.share + np.vecdot(votes, voters) / (voters.sum(axis=1) + 0.1),
            self.share + np.vecdot(votes, lead_voters) / (lead_voters.sum(axis=1) + 0.1),
        ]


class Neighbours:
    """The evidence of links. A link says less when its other end has many."""

    def __init__(self, sources: NDArray[np.int32], targets: NDArray[np.int32], size: int) -> None:
        between_pages = sources != targets
        self.ends = sources[between_pages], targets[between_pages]
        self._size = size
        self.linked = bool(between_pages.any())

    def among(self, pages: NDArray[np.intp]) -> "Neighbours":
        """The links between some of the pages, which are renumbered in the order given."""
        places = np.full(self._size, -1, np.int32)
        places[pages] = np.arange(len(pages))
        sources, targets = places[self.ends[0]], places[self.ends[1]]
        inside = (sources >= 0) & (targets >= 0)
        return Neighbours(sources[inside], targets[inside], len(pages))

    def measure(self, beliefs: Floats, share: float) -> list[Floats]:
        """The mean belief in the pages that each page links to, and in those that link to it."""
        means = []
        for here, there in (self.ends, self.ends[::-1]):
            voice = 1 / np.sqrt(1 + np.bincount(there, minlength=self._size))
            votes = np.bincount(here, (voice * (beliefs - share)).take(there), self._size)
            voices = np.bincount(here, voice.take(there), self._size)
            means.append((share + votes / (voices + _NEUTRAL_LINKS)).astype(np.float32))
        return means


def whitening(centred: Vectors) -> Floats:
    """The inverse of the vectors' scatter, with a ridge. It plays down the directions in which they all vary."""
    ridge = _IMAGINED_PAGES + _RIDGE_PER_PAGE * len(centred)
    if len(centred) >= DIMENSIONS * 2 / 3:
        return np.linalg.inv(centred.T @ centred + ridge * np.eye(DIMENSIONS)).astype(np.float32)
    # Woodbury's identity gives the same from a smaller inverse.
    inner = np.linalg.inv(centred @ centred.T + ridge * np.eye(len(centred))).astype(np.float32)
    return ((np.eye(DIMENSIONS) - centred.T @ inner @ centred) / ridge).astype(np.float32)


def tally(words: NDArray[np.intp], amounts: Floats | NDArray[np.bool_]) -> Floats:
    """The sum of the amounts for each word id."""
    return np.bincount(words.ravel(), amounts.ravel(), VOCABULARY).astype(np.float32)
