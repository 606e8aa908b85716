"""Work out what links say of each page: how much weight it has, and what it is called."""

from itertools import count, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from gleanery.graph.links import Numbers
from gleanery.graph.rank import Scores, authority, inflow, link_rank_shares, settle
from gleanery.index.arrays import NOWHERE
from gleanery.indexer.anchors import AnchorUses, anchor_uses, commonest_anchors
from gleanery.indexer.corpus import Corpus, Mask, Partition, places_by_range
from gleanery.indexer.links import LinkGraph, PartitionedLinks
from gleanery.indexer.removals import REMOVED
from gleanery.indexer.selection import SPAM, Selection
from gleanery.indexer.shared import Shared, SharedColumn
from gleanery.indexer.tasks import MOST_SHARES, Tasks
from gleanery.indexer.workload import Workload
from gleanery.store.files import Store
from gleanery.store.spill import spilled

DAY = 86400


class LinkScores(NamedTuple):
    """These are each page's percentile of link rank, and for each partition the anchors of its pages."""

    authority: Scores
    anchors: dict[int, list[Shared]]


class _Votes(NamedTuple):
    """These are the links of one partition, and what is needed to tell which of them count."""

    part: Partition
    graph: Shared
    kept: SharedColumn
    """The `Selection.kept` of the whole corpus."""
    has_say: Mask

    def links(self) -> LinkGraph:
        """A page inherits the links to its copies. A copy's own links keep their source, which has their anchors."""
        links, kept = self.graph.load(self.part.store, LinkGraph), self.kept.load(self.part.store)
        links = links._replace(targets=kept[links.targets])
        return links.where(self.has_say[links.sources - self.part.first] & (kept[links.sources] != links.targets))


class _Inlinks(NamedTuple):
    """These are links that lead into one range of pages."""

    sources: Numbers
    targets: Numbers
    """Counted from the range's first page."""
    shares: Scores
    """Of its source's rank, that each carries."""


def score_links(work: Workload, links: PartitionedLinks, selection: Selection, tasks: Tasks) -> LinkScores:
    """Links are sent on to the range of pages that their targets are in. Spam and removed pages have no say."""
    tasks.begin("Weighing links")
    corpus, has_say = work.corpus, ~selection.rejected_as(SPAM, REMOVED)
    kept, graphs = SharedColumn.of(selection.kept, tasks.store), zip(corpus.partitions, links.graphs, strict=True)
    votes = [_Votes(part, graph, kept, has_say[part.run]) for part, graph in graphs]
    ranges = corpus.firsts[:: ceil(len(votes) / MOST_SHARES) or 1]
    uses = tasks.shuffle(_anchor_uses, [(each, ranges) for each in votes])
    anchors = tasks.shuffle(commonest_anchors, [(tasks.store, pieces, corpus.firsts) for pieces in uses.values()])

    if work.baseline:  # a new page has no weight until the next full build
        rows = work.baseline.pages.rows_of(corpus.keys)
        return LinkScores(np.where(rows == NOWHERE, 0, work.baseline.pages.authority[rows]), anchors)
    ranked = authority(_rank(corpus, votes, ranges, selection.spam, tasks)[selection.is_searchable]).round(3)
    weights = np.zeros(len(corpus))
    weights[selection.is_searchable] = ranked
    return LinkScores(spilled(weights[selection.kept], tasks.spill_folder), anchors)


def _anchor_uses(votes: _Votes, ranges: Numbers) -> dict[int, AnchorUses]:
    return anchor_uses(votes.part, votes.links(), ranges)


def _rank(corpus: Corpus, votes: list[_Votes], ranges: Numbers, spam: Scores, tasks: Tasks) -> Scores:
    """In each round, a task works out what flows into one range of pages."""
    # Ages are counted at the newest capture, not today, so that one archive always gives one ranking.
    store, today = tasks.store, corpus.columns["fetched_at"].max(initial=0) // DAY
    sent = tasks.shuffle(_outlinks, [(each, ranges, today, spam[each.part.run]) for each in votes])
    sizes = [end - first for first, end in pairwise([*ranges.tolist(), len(corpus)])]
    inlinks = tasks.map_shared(_joined, [(store, sent[number]) for number in range(len(sizes))])
    rounds = count(1)

    def received_from(rank: Scores) -> Scores:
        tasks.begin(f"Ranking links, round {next(rounds)}")
        shared = SharedColumn.of(rank, store)
        flows = tasks.runner.map(_flow, [(store, *own, shared) for own in zip(inlinks, sizes, strict=True)])
        shared.discard(store)
        return np.concatenate([np.zeros(0), *flows])

    return settle(len(corpus), received_from)


def _outlinks(votes: _Votes, ranges: Numbers, today: float, spam: Scores) -> dict[int, _Inlinks]:
    part, links = votes.part, votes.links()
    sources = links.sources - part.first
    sizes = [len(part.rows(site)) for site in part.slices.values()]
    firsts, ends = np.repeat([(site.whole.start, site.whole.stop) for site in part.slices.values()], sizes, 0).T
    is_local = (firsts[sources] <= links.targets) & (links.targets < ends[sources])
    shares = link_rank_shares(sources, is_local, today - part.columns["day"].astype(np.float64), spam)
    return {
        number: _Inlinks(links.sources[own], links.targets[own] - ranges[number], shares[own])
        for number, own in places_by_range(ranges, links.targets).items()
    }


def _joined(store: Store, pieces: list[Shared]) -> _Inlinks:
    none = _Inlinks(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))
    return _Inlinks._make(map(np.concatenate, zip(none, *(each.load(store, _Inlinks) for each in pieces), strict=True)))


def _flow(job: tuple[Store, Shared, int, SharedColumn]) -> Scores:
    store, inlinks, size, rank = job
    return inflow(rank.load(store), *inlinks.load(store, _Inlinks), size)
