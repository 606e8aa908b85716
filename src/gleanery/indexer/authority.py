"""Work out what links say of each page: how much weight it has, and what it is called."""

from itertools import count
from typing import NamedTuple

import numpy as np

from gleanery.graph.links import Numbers
from gleanery.graph.rank import Indexes, Scores, authority, inflow, link_rank_shares, settle
from gleanery.indexer.anchors import AnchorUses, anchor_uses
from gleanery.indexer.corpus import NOWHERE, Corpus, Mask, Partition
from gleanery.indexer.links import LinkGraph, PartitionedLinks
from gleanery.indexer.removals import REMOVED
from gleanery.indexer.selection import SPAM, Selection
from gleanery.indexer.tasks import Shared, Tasks
from gleanery.indexer.workload import Workload
from gleanery.store.files import Store

DAY = 86400
_FLOWS_AT_ONCE = 256


class LinkScores(NamedTuple):
    """These are each page's percentile of link rank, and for each partition the `AnchorUses` that name its pages."""

    authority: Scores
    anchors: dict[int, list[Shared]]


class _Votes(NamedTuple):
    """These are the links of one partition, and what is needed to tell which of them count."""

    part: Partition
    graph: Shared
    kept: Shared
    """The `Selection.kept` of the whole corpus."""
    has_say: Mask

    def links(self) -> LinkGraph:
        """A page inherits the links to its copies. A copy's own links keep their source, which has their anchors."""
        links, kept = self.graph.load(self.part.store, LinkGraph), self.kept.load(self.part.store, np.ndarray)
        links = links._replace(targets=kept[links.targets])
        return links.where(self.has_say[links.sources - self.part.first] & (kept[links.sources] != links.targets))


class _Outflow(NamedTuple):
    """This says how a partition's pages hand on their rank."""

    sources: Indexes
    """Counted from the partition's first page."""
    places: Indexes
    """Of each link's target, in `targets`."""
    shares: Scores
    targets: Numbers


def score_links(work: Workload, links: PartitionedLinks, selection: Selection, tasks: Tasks) -> LinkScores:
    """Spam and removed pages have no say."""
    tasks.begin("Weighing links")
    corpus, kept, has_say = work.corpus, Shared.of(selection.kept, tasks.store), ~selection.rejected_as(SPAM, REMOVED)
    graphs = zip(corpus.partitions, links.graphs, strict=True)
    votes = [_Votes(part, graph, kept, has_say[part.run]) for part, graph in graphs]
    firsts = np.array([part.first for part in corpus.partitions], np.int32)
    anchors = tasks.shuffle(_anchor_uses, [(each, firsts) for each in votes])

    if work.baseline:  # a new page has no weight until the next full build
        rows = work.baseline.pages.rows_of(corpus.keys)
        return LinkScores(np.where(rows == NOWHERE, 0, work.baseline.pages.authority[rows]), anchors)
    weights, is_searchable = np.zeros(len(corpus)), selection.is_searchable
    weights[is_searchable] = authority(_rank(corpus, votes, selection.spam, tasks)[is_searchable]).round(3)
    return LinkScores(weights[selection.kept], anchors)


def _anchor_uses(votes: _Votes, firsts: Numbers) -> dict[int, AnchorUses]:
    return anchor_uses(votes.part, votes.links(), firsts)


def _rank(corpus: Corpus, votes: list[_Votes], spam: Scores, tasks: Tasks) -> Scores:
    """In each round, a task is given the rank of one partition's pages, and says where it flows."""
    # Ages are counted at the newest capture, not today, so that one archive always gives one ranking.
    today = corpus.columns["fetched_at"].max(initial=0) // DAY
    outflows = tasks.map_shared(_outflow, [(each, today, spam[each.part.run]) for each in votes])
    targets = [outflow.load(tasks.store, _Outflow).targets for outflow in outflows]

    rounds = count(1)

    def received_from(rank: Scores) -> Scores:
        tasks.begin(f"Ranking links, round {next(rounds)}")
        jobs = [(tasks.store, outflow, rank[each.part.run]) for each, outflow in zip(votes, outflows, strict=True)]
        received = np.zeros(len(corpus))
        for start in range(0, len(jobs), _FLOWS_AT_ONCE):
            flows = tasks.runner.map(_flow, jobs[start : start + _FLOWS_AT_ONCE])
            for pages, flow in zip(targets[start:], flows, strict=False):
                received[pages] += flow
        return received

    return settle(len(corpus), received_from)


def _outflow(votes: _Votes, today: float, spam: Scores) -> _Outflow:
    part, links = votes.part, votes.links()
    sources = links.sources - part.first
    sizes = [len(part.rows(site)) for site in part.slices.values()]
    firsts, ends = np.repeat([(site.whole.start, site.whole.stop) for site in part.slices.values()], sizes, 0).T
    is_local = (firsts[sources] <= links.targets) & (links.targets < ends[sources])
    shares = link_rank_shares(sources, is_local, today - part.columns["day"].astype(np.float64), spam)
    targets, places = np.unique(links.targets, return_inverse=True)
    return _Outflow(sources.astype(np.intp), places, shares, targets)


def _flow(job: tuple[Store, Shared, Scores]) -> Scores:
    store, outflow, rank = job
    sources, places, shares, targets = outflow.load(store, _Outflow)
    return inflow(rank, sources, places, shares, len(targets))
