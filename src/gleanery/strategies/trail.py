"""The latest fetched pages and their links, and what those links say of the URLs that wait."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.strategies.slots import Rows
from gleanery.topic.gist import Floats

_REACH = 3
"""So many links on either side of a link are its neighbours."""
_SUMS, _PEAKS = 11, 4


class Step(NamedTuple):
    """A fetched page's row, and its links in page order."""

    row: int
    targets: Rows
    in_text: NDArray[np.bool_]


class Links:
    """The links of some steps, end to end."""

    def __init__(self, steps: Sequence[Step]) -> None:
        sizes = np.array([len(step.targets) for step in steps])
        self.targets = np.concatenate([step.targets for step in steps])
        self.in_text = np.concatenate([step.in_text for step in steps])
        self.sources = np.array([step.row for step in steps]).repeat(sizes)
        self.ends = sizes.cumsum().repeat(sizes)
        self.starts = self.ends - sizes.repeat(sizes)


class Pool:
    """For one topic, the evidence of all the known links to each URL."""

    def __init__(self, capacity: int) -> None:
        self._sums = np.zeros((capacity, _SUMS), np.float32)
        self._peaks = np.zeros((capacity, _PEAKS), np.float32)

    def clear(self, extent: int) -> None:
        self._sums[:extent] = self._peaks[:extent] = 0

    def add(self, links: Links, fetched: NDArray[np.bool_], relevance: Floats, likeness: Floats) -> None:
        """Hear some links. The arrays are by row; `likeness` is how well each URL's name fits the topic."""
        is_fetched = fetched.take(links.targets)
        running = np.zeros((3, len(is_fetched) + 1))
        np.cumsum([is_fetched, relevance.take(links.targets), likeness.take(links.targets)], axis=1, out=running[:, 1:])

        places = np.flatnonzero(~is_fetched)
        targets, starts, ends = links.targets.take(places), links.starts.take(places), links.ends.take(places)
        parent, siblings, own_likeness = relevance.take(links.sources.take(places)), ends - starts, likeness[targets]
        tried, paid, alike = running.take(ends, 1) - running.take(starts, 1)
        # A parent's payoff is how its other links turned out. Until some are tried, it is guessed from the parent.
        payoff = (paid + parent / 2) / (tried + 1.5)
        first, last = np.maximum(places - _REACH, starts), np.minimum(places + _REACH + 1, ends)
        tried_near, paid_near, alike_near = running.take(last, 1) - running.take(first, 1)
        payoff_near = (paid_near + payoff) / (tried_near + 1)
        likeness_near = (alike_near - own_likeness) / (last - first)
        earliness = 1 / np.sqrt(1 + places - starts)

        sums = [
            np.ones(len(places)),
            parent,
            payoff,
            payoff_near,
            likeness_near,
            (alike - own_likeness) / siblings,
            earliness,
            parent * earliness,
            links.in_text.take(places),
            parent / siblings,
            1 / np.sqrt(siblings),
        ]
        _scatter(np.add, self._sums, targets, sums)
        _scatter(np.maximum, self._peaks, targets, [parent, payoff, payoff_near, likeness_near])

    def measure(self, rows: Rows) -> Floats:
        sums = self._sums[rows]
        parents, on_topic = sums[:, :1], sums[:, 1:2]
        counts = np.log1p(np.abs(np.hstack([parents, on_topic, parents - on_topic, 10 * sums[:, 9:10]])))
        return np.hstack([counts, sums[:, 1:] / (parents + 0.01), self._peaks[rows]])


def _scatter(combine: np.ufunc, table: Floats, rows: Rows, columns: Sequence[NDArray[np.generic]]) -> None:
    # `at` is many times faster on a flat array.
    cells = np.arange(len(columns))[:, None] + rows * len(columns)
    combine.at(table.ravel(), cells.ravel(), np.array(columns, np.float32).ravel())
