"""Rank pages by PageRank (Page et al. 1999), with links weighed by place, age and honesty: that is LinkRank."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import Numbers

Scores = NDArray[np.float64]

DAMPING = 0.85
SAME_HOST_WEIGHT = 0.2

_TOLERANCE = 1e-9
_HALF_LIFE_DAYS = 30
_OLDEST_WEIGHT = 0.2
_UNDATED_WEIGHT = 0.6


def link_rank_shares(sources: Numbers, is_local: NDArray[np.bool_], ages: Scores, spam: Scores) -> Scores:
    """LinkRank's part of its source's rank for each link: less within a host, and less from old or spammy pages.

    `is_local` says which links stay on their host. The pages' `ages` are in days, and NaN where unknown.
    """
    locality = np.where(is_local, SAME_HOST_WEIGHT, 1.0)
    return shares_by_weight(len(ages), sources, locality, time_weight(ages) * (1 - spam))


def inflow(rank: Scores, sources: Numbers, targets: Numbers, shares: Scores, count: int) -> Scores:
    """What some links bring to each of `count` targets in one round."""
    flow = rank.take(sources, mode="clip")
    flow *= shares
    return np.bincount(targets, flow, count).astype(np.float64, copy=False)


def settle(count: int, received_from: Callable[[Scores], Scores]) -> Scores:
    """Hand rank along the links until it stops moving. What no link carries is spread over all pages."""
    rank: Scores = np.ones(count) / count
    change = float(count)
    # Each round shrinks the change by the damping factor at least, so there are no more than about 130.
    while change > _TOLERANCE:
        received = received_from(rank)
        received += (1 - received.sum()) / count
        rank -= received
        change, rank = np.abs(rank, out=rank).sum(), received
    return rank


def authority(rank: Scores) -> Scores:
    """The share of the other pages that rank lower than each page. Without links, that is 0 for all."""
    # Equal ranks can differ in their last bits, by the order in which they were summed.
    rounded = rank.astype(np.float32)
    return np.sort(rounded).searchsorted(rounded) / max(1, len(rank) - 1)


def shares_by_weight(count: int, sources: Numbers, weights: Scores | None, passed: Scores | None) -> Scores:
    """A page divides its rank among its links by their positive `weights`, and hands on only the fraction `passed`."""
    shares: Scores = DAMPING * (1.0 if weights is None else weights) / np.bincount(sources, weights, count)[sources]
    return shares if passed is None else shares * passed[sources]


def time_weight(ages: Scores) -> Scores:
    """Ages are in days. An unknown one is NaN, and weighs the same as a date in the future."""
    decayed = _OLDEST_WEIGHT + (1 - _OLDEST_WEIGHT) * np.exp2(-np.abs(ages) / _HALF_LIFE_DAYS)
    return np.where(ages >= 0, decayed, _UNDATED_WEIGHT)
