"""Importance by links: PageRank (Page et al. 1999), and a LinkRank that weighs links by place, age and honesty."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import Numbers
from gleanery.urls import host

Scores = NDArray[np.float64]

DAMPING = 0.85
SAME_HOST_WEIGHT = 0.2

_TOLERANCE = 1e-9
_HALF_LIFE_DAYS = 30
_OLDEST_WEIGHT = 0.2
_UNDATED_WEIGHT = 0.6


def page_rank(
    count: int, sources: Numbers, targets: Numbers, weights: Scores | None = None, passed: Scores | None = None
) -> Scores:
    """Each page's rank; they sum to 1.

    A page divides its rank among its links by their `weights`, which are positive. It hands on only the fraction
    `passed`. What it withholds, like the rank of a page with no links, is spread over all pages.
    """
    if count == 0:
        return np.zeros(0)
    # Numpy would widen the indexes on every round.
    tails, heads = sources.astype(np.intp), targets.astype(np.intp)
    shares = DAMPING * (1.0 if weights is None else weights) / np.bincount(tails, weights, count)[tails]
    if passed is not None:
        shares *= passed[tails]

    rank: Scores = np.full(count, 1 / count)
    flow = np.empty(len(tails))
    change = 1.0
    # Each round shrinks the change by the damping factor at least, so there are no more than about 130.
    while change > _TOLERANCE:
        np.multiply(rank.take(tails, out=flow, mode="clip"), shares, out=flow)
        received = np.bincount(heads, flow, count)
        previous, rank = rank, received + (1 - received.sum()) / count
        change = np.abs(rank - previous).sum()
    return rank


def link_rank(urls: Sequence[str], sources: Numbers, targets: Numbers, ages: Scores, spam: Scores) -> Scores:
    """PageRank in which links within a host count less, and old or spammy pages hand on less.

    `ages` are in days, NaN where unknown. Links from a page to itself, which merging copies makes, are ignored.
    """
    numbers: dict[str, int] = {}
    hosts = np.fromiter((numbers.setdefault(host(url), len(numbers)) for url in urls), np.int32)
    outward = sources != targets
    sources, targets = sources[outward], targets[outward]
    locality = np.where(hosts[sources] == hosts[targets], SAME_HOST_WEIGHT, 1.0)
    return page_rank(len(urls), sources, targets, locality, _time_weights(ages) * (1 - spam))


def authority(rank: Scores) -> Scores:
    """The share of the other pages that rank lower than each page. Without links, that is 0 for all."""
    # Equal ranks can differ in their last bits, by the order in which they were summed.
    _, places, ties = np.unique(rank.astype(np.float32), return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties)[places] / max(1, len(rank) - 1)


def _time_weights(ages: Scores) -> Scores:
    decayed = _OLDEST_WEIGHT + (1 - _OLDEST_WEIGHT) * np.exp2(-np.abs(ages) / _HALF_LIFE_DAYS)
    return np.where(ages >= 0, decayed, _UNDATED_WEIGHT)
