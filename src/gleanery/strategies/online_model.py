"""Learn during a crawl which kinds of URL pay: a host, a folder, a word in an anchor, a place in the menu."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from gleanery.records import Link
from gleanery.strategies.slots import Rows
from gleanery.topic.features import VOCABULARY, Floats

_LEARNING_RATE = 0.1
_KINDS = 5
_VARYING = re.compile(r"\d+|(?<==)[^&]*")


class OnlineModel:
    """An online logistic regression on hashed features, which corrects the odds that a URL is on some topic."""

    def __init__(self, capacity: int) -> None:
        self._kinds = np.zeros((capacity, _KINDS), np.uint16)
        self._weights = np.zeros(VOCABULARY, np.float32)

    def note(self, rows: Rows, links: Sequence[Link]) -> None:
        self._kinds[rows] = [[crc32(kind.encode()) % VOCABULARY for kind in _kinds(link)] for link in links]

    def log_odds(self, rows: Rows) -> Floats:
        correction: Floats = self._weights.take(self._kinds[rows]).sum(axis=1)
        return correction

    def learn(self, row: int, error: float) -> None:
        """`error` is the relevance that was found, less that which was expected."""
        self._weights[self._kinds[row]] += _LEARNING_RATE * error


def _kinds(link: Link) -> list[str]:
    address, _, query = link.url.partition("?")
    _, _, host, *folders, leaf = address.split("/")
    top = f"{host}/{folders[0] if folders else ''}"
    shape = _VARYING.sub("", f"{host}/{'/'.join(folders[:3])}/{len(folders)}?{query}")
    return [host, top, shape, f"{host} {link.traits}", f"{host} {link.anchor[:30] or leaf}"]
