"""The crawl's one view of its topics and its strategy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.records import Link, Page
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.gist import Gist


class Visit(NamedTuple):
    key: int
    page: Page
    gist: Gist
    depth: int
    fetched_at: float
    links: Sequence[Link]
    link_keys: NDArray[np.int64]


class Verdict(NamedTuple):
    relevance: float
    on_topic: bool


class Focus:
    def __init__(self, topics: Sequence[Topic], strategy: str, marks: Sequence[Mark] = ()) -> None:
        self._topics = topics

    def visit(self, visit: Visit) -> Verdict:
        return Verdict(1.0, True)

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:
        pass

    def drop(self, key: int) -> None:
        pass

    def priorities(self, keys: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.zeros(len(keys))
