"""Sum up what the links of the latest fetched pages say of the URLs that wait."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.strategies.slots import Rows
from gleanery.topic.features import Floats

_REACH = 3
"""So many links on either side of a link are its neighbours."""
_MEANS = (
    "parent",
    "parent's share",
    "payoff",
    "payoff nearby",
    "share found",
    "telling payoff",
    "siblings' likeness",
    "likeness nearby",
    "earliness",
    "early parent",
    "fewness",
)
"""What is averaged over the links to a URL. Their number is summed first."""
_COUNTS = (
    "parents",
    "parents on topic",
    "parents off topic",
    "cash",
    "all payoff",
    "all payoff nearby",
    "all found",
    "all telling",
)
_SUMS = 1 + len(_MEANS)


class Step(NamedTuple):
    """The row of a fetched page, and those of its links in page order."""

    row: int
    targets: Rows


class LinkBatch:
    """The links of some steps, end to end. `starts` and `ends` bound the page that each is on."""

    def __init__(self, steps: Sequence[Step]) -> None:
        sizes = np.array([len(step.targets) for step in steps])
        self.targets = np.concatenate([step.targets for step in steps])
        self.sources = np.array([step.row for step in steps]).repeat(sizes)
        self.ends = sizes.cumsum().repeat(sizes)
        self.starts = self.ends - sizes.repeat(sizes)


class InlinkEvidence:
    """Holds, for one topic, the evidence of all the known links to each URL."""

    def __init__(self, capacity: int) -> None:
        self._sums = np.zeros((capacity, _SUMS), np.float32)

    def add(
        self, links: LinkBatch, fetched: NDArray[np.bool_], parents: Floats, relevance: Floats, likeness: Floats
    ) -> None:
        """Hear some links. The arrays are by row; `likeness` is how well each URL's name fits the topic."""
        is_fetched = fetched.take(links.targets)
        # That a page links to one which all the others link to says little about it.
        telling, found = is_fetched / np.sqrt(parents.take(links.targets)), relevance.take(links.targets)
        running = np.zeros((5, len(is_fetched) + 1))
        np.cumsum(
            [is_fetched, found, likeness.take(links.targets), telling, telling * found], axis=1, out=running[:, 1:]
        )

        places = np.flatnonzero(~is_fetched)
        targets, starts, ends = links.targets[places], links.starts[places], links.ends[places]
        parent, siblings, own_likeness = relevance[links.sources[places]], ends - starts, likeness[targets]
        tried, paid, alike, all_telling, telling_paid = running.take(ends, 1) - running.take(starts, 1)
        # A parent's payoff is how its other links turned out. Until some are tried, it is guessed from the parent.
        payoff = (paid + parent / 2) / (tried + 1.5)
        first, last = np.maximum(places - _REACH, starts), np.minimum(places + _REACH + 1, ends)
        tried_near, paid_near, alike_near = running[:3].take(last, 1) - running[:3].take(first, 1)
        earliness = 1 / np.sqrt(1 + places - starts)
        evidence = [
            np.ones(len(places)),
            parent,
            parent / siblings,
            payoff,
            (paid_near + payoff) / (tried_near + 1),
            paid / (siblings + 5),
            (telling_paid + parent / 8) / (all_telling + 0.5),
            (alike - own_likeness) / siblings,
            (alike_near - own_likeness) / (last - first),
            earliness,
            parent * earliness,
            1 / np.sqrt(siblings),
        ]
        # `at` is many times faster on a flat array.
        cells = np.arange(_SUMS)[:, None] + targets * _SUMS
        np.add.at(self._sums.ravel(), cells.ravel(), np.array(evidence, np.float32).ravel())

    def measure(self, rows: Rows) -> dict[str, Floats]:
        """How many parents there are, on topic and off, and how much they pass on; then the mean of each sum."""
        sums = self._sums[rows].T
        parents, on_topic, cash, payoff, payoff_nearby, found, telling = sums[:7]
        counts = np.log1p([parents, on_topic, parents - on_topic, 10 * cash, payoff, payoff_nearby, 5 * found, telling])
        return dict(zip(_COUNTS + _MEANS, [*counts, *(sums[1:] / (parents + 0.01))], strict=True))
