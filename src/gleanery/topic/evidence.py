"""Measure the evidence of other pages: those that resemble a page, and those that it is linked with.

Whatever is learned from a collection leaves the page itself out, so that no page can vouch for itself.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.embedding import Vectors
from gleanery.embedding.static import DIMENSIONS, unit
from gleanery.topic.features import VOCABULARY, FeatureMatrix, Flags, Floats, Numbers
from gleanery.topic.network import Measures
from gleanery.topic.profile import Profile

_IMAGINED_PAGES = 2
"""Every average starts from so many neutral pages, which keeps a handful of real ones from saying too much."""
_RIDGE_PER_PAGE = 3 / DIMENSIONS
_LEAST_RARITY = 0.1
_NEUTRAL_LINKS = 0.3


class Contrast(NamedTuple):
    """Pages as they differ from their collection."""

    features: FeatureMatrix
    vectors: Vectors
    """Centred, and at length one."""
    others: Floats
    """How many other pages hold each word."""
    weights: Floats
    """Each word's tf-idf, at length one for each page."""


class Background(Struct, frozen=True):
    """What is usual in a collection, whatever the topic. A site's template is usual there, and so counts for little."""

    size: int
    centre: Vectors
    holders: Floats
    """How many pages hold each word."""

    def contrast(self, pages: FeatureMatrix, *, inside: bool = False) -> Contrast:
        others = np.maximum(self.holders.take(pages.slots) - inside, 0)
        weights = unit(np.log1p(pages.counts) * self.rarity(others))
        return Contrast(pages, unit(pages.vectors - self.centre), others, weights)

    def rarity(self, holders: Floats) -> Floats:
        rarity: Floats = np.maximum(np.log((self.size + 1) / (holders + 1.5)), _LEAST_RARITY)
        return rarity


class Sample:
    """The pages that a topic is fitted to."""

    def __init__(self, pages: FeatureMatrix) -> None:
        centre = pages.vectors.sum(axis=0) / (len(pages) + _IMAGINED_PAGES)
        self.background = Background(len(pages), centre, _tally(pages.slots, pages.counts > 0))
        self.pages = self.background.contrast(pages, inside=True)
        self.whitening = whitening(self.pages.vectors)
        self.leverage: Floats = np.vecdot(self.pages.vectors @ self.whitening, self.pages.vectors)


class Peers(Struct, frozen=True):
    """What the pages that are believed to be on topic have in common."""

    share: float
    slope: Floats
    """The ridge regression of belief on meaning."""
    centroid: Vectors
    plain_centroid: Vectors
    """Of the vectors as they are. It shows whether a page is like them at all, and not only more than the rest are."""
    word_centroid: Floats
    believers: Floats
    """For each word, the summed belief in the pages that hold it."""

    @classmethod
    def learn(cls, sample: Sample, beliefs: Floats, profile: Profile) -> "Peers":
        pages, share, sure = sample.pages, float(beliefs.mean()), beliefs**2
        slots = pages.features.slots
        return cls(
            share,
            sample.whitening @ ((beliefs - share) @ pages.vectors),
            sure @ pages.vectors,
            sure @ pages.features.vectors,
            _tally(slots, pages.weights * sure[:, None]) * profile.learnable,
            _tally(slots, (pages.weights > 0) * beliefs[:, None]),
        )

    def measure(self, pages: Contrast, profile: Profile, own: Floats, leverage: Floats) -> dict[str, Floats]:
        """`own` and `leverage` are each page's part in what was learned, which is zero if it had none."""
        slots, sure = pages.features.slots, own**2
        weights = pages.weights * profile.learnable.take(slots)
        voters = weights * (pages.others > 0)
        votes = (self.believers.take(slots) - own[:, None] - pages.others * self.share) / (
            pages.others + _IMAGINED_PAGES
        )
        shared = np.vecdot(self.word_centroid.take(slots) - sure[:, None] * weights, weights)
        return {
            "regression": (pages.vectors @ self.slope - leverage * (own - self.share)) / (1 - leverage),
            "likeness": _cosine_with_others(pages.vectors, self.centroid, sure),
            "plain likeness": _cosine_with_others(pages.features.vectors, self.plain_centroid, sure),
            "shared words": shared / (np.linalg.norm(self.word_centroid) + 0.05),
            "vote of words": np.vecdot(votes, voters) / (voters.sum(axis=1) + 0.1),
        }


def link_votes(sources: Numbers, targets: Numbers, beliefs: Floats) -> Measures:
    """The mean belief in the pages that each page links to, and in those that link to it.

    A link says less when its other end has many.
    """
    size, between_pages = len(beliefs), sources != targets
    ends = sources[between_pages], targets[between_pages]
    measures: Measures = {}
    for name, (here, there) in (("links out", ends), ("links in", ends[::-1])):
        voice = 1 / np.sqrt(1 + np.bincount(there, minlength=size))
        voices = np.bincount(here, voice.take(there), size)
        votes = np.bincount(here, (voice * beliefs).take(there), size)
        measures[name] = np.sqrt(votes / (voices + _NEUTRAL_LINKS)).astype(np.float32)
        measures[f"weight of {name}"] = (voices / (voices + _NEUTRAL_LINKS)).astype(np.float32)
    return measures


def _cosine_with_others(vectors: Vectors, total: Vectors, own: Floats) -> Floats:
    """The cosine with a weighted sum of unit vectors, less each page's own term. A faint sum counts for less."""
    products = vectors @ total
    length = np.sqrt(np.maximum(total @ total - 2 * own * products + own**2, 0))
    cosines: Floats = (products - own) / (length + 0.05)
    return cosines


def whitening(centred: Vectors) -> Floats:
    """The inverse of the vectors' scatter, with a ridge. It plays down the directions in which they all vary."""
    ridge = _IMAGINED_PAGES + _RIDGE_PER_PAGE * len(centred)
    if len(centred) >= DIMENSIONS * 2 / 3:
        return np.linalg.inv(centred.T @ centred + ridge * np.eye(DIMENSIONS)).astype(np.float32)
    # Woodbury's identity gives the same from a smaller inverse.
    inner = np.linalg.inv(centred @ centred.T + ridge * np.eye(len(centred))).astype(np.float32)
    return ((np.eye(DIMENSIONS) - centred.T @ inner @ centred) / ridge).astype(np.float32)


def _tally(slots: Numbers, amounts: Floats | Flags) -> Floats:
    """The sum of the amounts for each word's slot."""
    return np.bincount(slots.ravel(), amounts.ravel(), VOCABULARY).astype(np.float32)
