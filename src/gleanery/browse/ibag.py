"""An Index-Based Acyclic Graph holds several topics' pages in levels of mean relevance, chained by topic.

The multilevel form, M-IBAG, splits crowded levels into runs. We depart from the papers twice. A chain is a
stretch of an array, not a linked list. And a mean cannot bound one topic's score, so the index holds each
chain's lowest and highest score within each run.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import Self

import numpy as np

from gleanery.browse.discovery import Rpag, positions
from gleanery.browse.scores import ANY_TOPIC, NONE, Numbers, Scores, Visited, level


@dataclass(frozen=True)
class Ibag:
    """Finds the pages of one or all topics within a band of relevance."""

    pages: Numbers
    """A node for each page, by descending mean score."""
    parents: Numbers
    """By node and topic. A parent that comes later than its child is dropped, so the graph has no cycle."""
    chain_pages: Numbers
    """Every topic's chain, one after another, each in the order of the nodes."""
    chain_scores: Scores
    heads: Numbers
    """By topic and run, where the run starts in the chains; and in a last column, where the topic's chain ends."""
    spans: Scores
    """By topic and run, the lowest and the highest score."""

    @classmethod
    def build(cls, graph: Rpag, levels: int, *, multilevel: bool) -> Self:
        by_topic = graph.scores[:, :ANY_TOPIC]
        means = by_topic.mean(axis=1, where=by_topic != NONE)
        order = np.argsort(-means, kind="stable")
        pages, table, means = graph.pages[order], graph.scores[order], means[order]
        parents = positions(order, len(order))[graph.parents[order]]
        parents[parents > np.arange(len(order))[:, np.newaxis]] = NONE

        node_levels = level(means, means[-1], means[0], levels) if len(means) else means
        level_starts = np.searchsorted(node_levels, np.arange(levels + 1)).tolist()
        longest = max(1, ceil(len(pages) / levels) if multilevel else len(pages))
        runs = [node for start, end in pairwise(level_starts) for node in range(start, end, longest)]

        topics, nodes = np.nonzero(table.T != NONE)
        scores = table[nodes, topics]
        run_starts = np.add.outer(np.arange(table.shape[1]) * len(pages), [*runs, len(pages)])
        heads = np.searchsorted(topics * len(pages) + nodes, run_starts).astype(np.int32)
        spans = np.array([[_span(scores[start:end]) for start, end in pairwise(row)] for row in heads], np.int16)
        return cls(pages, parents, pages[nodes], scores, heads, spans.reshape(len(heads), len(runs), 2))

    def visit(self, topic: int, low: int, high: int) -> Visited:
        """The topic's chain, in the runs whose scores reach into the bounds."""
        heads = self.heads[topic]
        lowest, highest = self.spans[topic].T
        chains = [slice(heads[run], heads[run + 1]) for run in np.flatnonzero((lowest <= high) & (highest >= low))]
        chains = chains or [slice(0)]
        return Visited(
            np.concatenate([self.chain_pages[chain] for chain in chains]),
            np.concatenate([self.chain_scores[chain] for chain in chains]),
        )


def _span(scores: Scores) -> tuple[int, int]:
    return (int(scores.min()), int(scores.max())) if len(scores) else (NONE, NONE)
