"""The costlier evidence, which is gathered for the best few matches only. Each signal runs from 0 to about 1."""

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, best
from gleanery.index.segment import KEYWORD_IDS, Zone
from gleanery.index.shortlist import Shortlist
from gleanery.search.passages import weigh_windows

_SENTENCE_PASSAGES = 3
_STEEP = 8
"""Closeness is for pages that have nearly all of the query in one place. Some of it together tells little."""
_LONGEST_NAME = 12
_FEEDBACK_PAGES = 5
_FEEDBACK_TEMPERATURE = 0.15


def closeness(shortlist: Shortlist, weights: dict[Pattern, float]) -> Floats:
    """How much of the query stands within one sentence or so, by the weights of its words."""
    windows, starts = weigh_windows(shortlist, weights.items(), _SENTENCE_PASSAGES)
    return (np.maximum.reduceat(windows, starts[:-1]) / sum(weights.values())) ** _STEEP


def in_order(shortlist: Shortlist, sequence: Pattern) -> Floats:
    """Whether the text holds the query word for word."""
    holds = np.zeros(len(shortlist))
    holds[shortlist.occurrences(sequence)[0]] = 1
    return holds


def naming(shortlist: Shortlist, sequence: Pattern) -> Floats:
    """How nearly the query is the page's title: all of the one is in the other, and little else."""
    if len(sequence) > _LONGEST_NAME:
        return np.zeros(len(shortlist))
    shared = sum(np.minimum(shortlist.title_counts(unit), sequence.count(unit)) for unit in set(sequence))
    likeness: Floats = (shared / len(sequence)) ** 3 * shared / np.maximum(shortlist.lengths[:, Zone.TITLE], 1)
    return likeness


def feedback(shortlist: Shortlist, scores: Floats) -> Floats:
    """How like each page's keywords are to those of the best pages so far.

    This is pseudo-relevance feedback (Rocchio 1971), except that it only reorders: it never adds a match.
    """
    leaders = best(scores, _FEEDBACK_PAGES)
    trust = np.exp((scores[leaders] - scores[leaders[0]]) / _FEEDBACK_TEMPERATURE)
    keywords, weights = shortlist.keywords()
    shares = weights[leaders] * (trust / trust.sum())[:, None]
    centroid = np.zeros(KEYWORD_IDS, np.float32)
    np.add.at(centroid, keywords[leaders].ravel(), shares.astype(np.float32).ravel())
    likeness: Floats = np.vecdot(centroid.take(keywords), weights)
    return likeness
