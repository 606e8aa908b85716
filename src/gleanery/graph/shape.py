"""The graph as a whole, for telling a skewed or fragmented crawl from a healthy one."""

import numpy as np
from msgspec import Struct

from gleanery.graph.links import Numbers

TAIL_STARTS_AT = 6
_MIN_TAIL_PAGES = 10
_LINKS_AT_ONCE = 100_000


class Shape(Struct, frozen=True):
    """The sizes, degrees and components of a link graph."""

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
    import rustworkx

    graph: rustworkx.PyDiGraph[None, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from([None] * count)
    for start in range(0, len(sources), _LINKS_AT_ONCE):
        chunk = slice(start, start + _LINKS_AT_ONCE)
        graph.add_edges_from_no_data(list(zip(sources[chunk].tolist(), targets[chunk].tolist(), strict=True)))
    labels = np.zeros(count, np.int32)
    for label, pages in enumerate(rustworkx.strongly_connected_components(graph)):
        labels[pages] = label
    return labels
