"""The graph as a whole, for telling a skewed or fragmented crawl from a healthy one."""

import numpy as np
from msgspec import Struct

from gleanery.graph.links import Numbers

TAIL_STARTS_AT = 6
_MIN_TAIL_PAGES = 10


class Shape(Struct, frozen=True):
    pages: int
    links: int
    in_degrees: dict[int, int]
    """How many pages have each number of incoming links."""
    exponent: float | None
    """Of the power law that best fits the in-degrees. The web at large has about 2.1; templates distort it."""
    components: int
    """Strongly connected: sets of pages that can all reach one another."""
    largest_component: int


def shape(count: int, sources: Numbers, targets: Numbers) -> Shape:
    """Describe a graph. This loads scipy, which takes longer than ranking a small collection does."""
    degrees = np.bincount(targets, minlength=count).astype(np.int32)
    values, pages = np.unique(degrees, return_counts=True)
    sizes = np.bincount(strong_components(count, sources, targets))
    histogram = dict(zip(values.tolist(), pages.tolist(), strict=True))
    return Shape(count, len(sources), histogram, power_law_exponent(degrees), len(sizes), int(sizes.max(initial=0)))


def power_law_exponent(degrees: Numbers) -> float | None:
    """The discrete maximum-likelihood estimate of Clauset, Shalizi and Newman (2009), if there is a tail to fit."""
    tail = degrees[degrees >= TAIL_STARTS_AT]
    if len(tail) < _MIN_TAIL_PAGES:
        return None
    return float(1 + len(tail) / np.log(tail / (TAIL_STARTS_AT - 0.5)).sum())


def strong_components(count: int, sources: Numbers, targets: Numbers) -> Numbers:
    """The number of each page's strongly connected component."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    matrix = csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(count, count))
    labels: Numbers = connected_components(matrix, connection="strong")[1]
    return labels
