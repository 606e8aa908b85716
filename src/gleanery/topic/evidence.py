"""Measure the evidence of the pages that resemble a page.

Whatever is learned from a collection leaves the page itself out, so that no page can vouch for itself.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.embedding import Vectors
from gleanery.embedding.static import DIMENSIONS, unit
from gleanery.topic.features import VOCABULARY, FeatureMatrix, Flags, Floats, Numbers
from gleanery.topic.profile import Profile

_IMAGINED_PAGES = 2
"""Every average starts from so many neutral pages, which keeps a handful of real ones from saying too much."""
_RIDGE_PER_PAGE = 3 / DIMENSIONS
_LEAST_RARITY = 0.1
_EXEMPLARS = 64
_NEAREST = 3
_COPY = 0.999
_VAGUE = 0.08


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


class Namers(Struct, frozen=True):
    """What the pages that name each part of a topic have in common, as a ridge regression on their meaning.

    Belief may spread to the topic's neighbours, or gather in one of its parts. The use of its own words cannot.
    """

    shares: Floats
    slopes: Floats
    typical: Floats
    """What each regression gives for a typical page that names its part. It is low if they have little in common."""

    @classmethod
    def learn(cls, sample: Sample, naming: Floats) -> "Namers":
        """`naming` has a row for each part, and a column for each page."""
        shares = naming.mean(axis=1, keepdims=True)
        slopes = (naming - shares) @ sample.pages.vectors @ sample.whitening
        fitted = _left_out(slopes @ sample.pages.vectors.T, naming - shares, sample.leverage)
        typical = np.vecdot(fitted, naming**2) / (np.vecdot(naming, naming) + _IMAGINED_PAGES)
        return cls(shares, slopes, np.maximum(typical, 0)[:, None])

    def measure(self, pages: Contrast, naming: Floats, leverage: Floats) -> Floats:
        """How like each page is to those that name each part. A typical one of them is near 1."""
        fitted = _left_out(self.slopes @ pages.vectors.T, naming - self.shares, leverage)
        return (fitted / (self.typical + _VAGUE)).clip(-1, 3)


class Peers(Struct, frozen=True):
    """What the pages that are believed to be on topic have in common."""

    share: float
    slope: Floats
    """The ridge regression of belief on meaning."""
    exemplars: Vectors
    """Some of the pages, each as long as it is believed. A broad topic has several kinds, and no typical page."""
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
        best = np.argsort(-beliefs, kind="stable")[: max(round(float(beliefs.sum())), _NEAREST)]
        best = best[:: 1 + len(best) // _EXEMPLARS]
        return cls(
            share,
            sample.whitening @ ((beliefs - share) @ pages.vectors),
            pages.vectors[best] * beliefs[best, None],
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
            "regression": _left_out(pages.vectors @ self.slope, own - self.share, leverage),
            "nearest peers": _nearest(pages.vectors, self.exemplars),
            "likeness": _cosine_with_others(pages.vectors, self.centroid, sure),
            "plain likeness": _cosine_with_others(pages.features.vectors, self.plain_centroid, sure),
            "shared words": shared / (np.linalg.norm(self.word_centroid) + 0.05),
            "vote of words": np.vecdot(votes, voters) / (voters.sum(axis=1) + 0.1),
        }


def _left_out(fitted: Floats, actual: Floats, leverage: Floats) -> Floats:
    """What a ridge regression would have given each page, had that page been left out of its sample."""
    return np.asarray((fitted - leverage * actual) / (1 - leverage), np.float32)


def _nearest(vectors: Vectors, exemplars: Vectors) -> Floats:
    """The mean of the highest few products with an exemplar that is neither the page nor a copy of it."""
    products = vectors @ exemplars.T
    products[products > _COPY * np.linalg.norm(exemplars, axis=1)] = 0
    nearest: Floats = np.sort(products)[:, -_NEAREST:].sum(axis=1) / _NEAREST
    return nearest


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
        return _ridge_inverse(centred.T @ centred, ridge)
    # Woodbury's identity gives the same from a smaller inverse.
    explained = centred.T @ _ridge_inverse(centred @ centred.T, ridge) @ centred
    return (np.eye(DIMENSIONS, dtype=np.float32) - explained) / np.float32(ridge)


def _ridge_inverse(scatter: Floats, ridge: float) -> Floats:
    scatter[np.diag_indices_from(scatter)] += ridge
    return np.linalg.inv(scatter).astype(np.float32)


def _tally(slots: Numbers, amounts: Floats | Flags) -> Floats:
    """The sum of the amounts for each word's slot."""
    return np.bincount(slots.ravel(), amounts.ravel(), VOCABULARY).astype(np.float32)
