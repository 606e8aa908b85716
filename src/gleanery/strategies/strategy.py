"""Define what a strategy is told, and what it must answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.records import Link, Page
from gleanery.topic.features import Floats, TopicFeatures
from gleanery.topic.judge import Judge

Keys = NDArray[np.int64]
"""URLs, as `urls.key` gives them."""
Priorities = NDArray[np.float64]


class Visit(NamedTuple):
    """A fetched page."""

    key: int
    """That of the URL which was asked for."""
    page: Page
    features: TopicFeatures
    depth: int
    """Zero for a seed or an example."""
    fetched_at: float
    links: Sequence[Link]
    """Those within the crawl's scope, one for each target, whether or not it has been fetched."""
    link_keys: Keys


class Strategy(ABC):
    """Decides the order in which a crawl fetches its waiting URLs."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge

    @abstractmethod
    def visit(self, visit: Visit, relevance: Floats) -> None:
        """Learn from a page, whose relevance to each topic the judge has just given."""

    @abstractmethod
    def priorities(self, keys: Keys) -> Priorities:
        """Higher is fetched sooner, and ties go in order of discovery. NaN leaves a URL's priority as it was."""

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:  # noqa: B027
        """Take note of a URL that came by no link: a seed, a redirect, or a sitemap's entry with its YYYY-MM-DD."""

    def drop(self, key: int) -> None:  # noqa: B027
        """Take note that a URL will give no page."""
