"""The graph as a whole, for telling a skewed or fragmented crawl from a healthy one."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from gleanery.graph.links import Numbers

TAIL_STARTS_AT = 6
_MIN_TAIL_PAGES = 10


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
    """Number each page's strongly connected component, by Tarjan's algorithm (1972) without recursion."""
    linked = targets[sources.argsort()].data
    ends = np.bincount(sources, minlength=count).cumsum().tolist()
    unread = [iter(linked[start:end]) for start, end in pairwise([0, *ends])]
    # A page's place on the stack is 0 before it is met, and `count + 1` once its component is known.
    place, labels, components = [0] * count, np.zeros(count, np.int32), 0
    stack: list[int] = []
    for root in range(count):
        path = [] if place[root] else [root]
        lowest = [count] * len(path)
        while path:
            if not place[page := path[-1]]:
                stack.append(page)
                place[page] = lowest[-1] = len(stack)
            for target in unread[page]:
                if not place[target]:
                    path.append(target)
                    lowest.append(count)
                    break
                lowest[-1] = min(lowest[-1], place[target])
            else:
                path.pop()
                if (low := lowest.pop()) < place[page]:
                    lowest[-1] = min(lowest[-1], low)
                    continue
                for member in stack[low - 1 :]:
                    labels[member], place[member] = components, count + 1
                del stack[low - 1 :]
                components += 1
    return labels
