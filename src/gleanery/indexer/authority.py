"""Work out what links say of each page: how much weight it has, and what it is called."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.rank import Scores, authority, link_rank_shares
from gleanery.indexer.anchors import AnchorTable
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.links import LinkGraph, most_used_anchors, rank, reverse
from gleanery.indexer.removals import REMOVED
from gleanery.indexer.selection import SPAM, Selection
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload

DAY = 86400


class LinkScores(NamedTuple):
    """These are each page's percentile of link rank, and the anchors of all pages."""

    authority: Scores
    anchors: AnchorTable


def score_links(work: Workload, links: LinkGraph, selection: Selection, tasks: Tasks) -> LinkScores:
    """A page inherits the links to its copies. Spam and removed pages have no say."""
    corpus = work.corpus
    has_say = np.ones(len(corpus), bool)
    has_say[[page for page, why in selection.rejections.items() if why.reason in (SPAM, REMOVED)]] = False
    merged = LinkGraph(selection.kept[links.sources], selection.kept[links.targets], links.anchors)
    counts = has_say[links.sources] & (merged.sources != merged.targets)
    # A copy's links keep their own source, where their anchors are stored.
    links = merged._replace(sources=links.sources).where(counts)
    shares = link_rank_shares(corpus.urls, links.sources, links.targets, _ages(corpus), np.array(selection.spam))
    inbound = reverse(len(corpus), links, shares, tasks)
    anchors = AnchorTable.of(corpus, most_used_anchors(inbound, tasks))

    if work.baseline:  # a new page has no weight until the next full build
        rows = work.baseline.pages.rows_of(np.array(corpus.keys, np.int64))
        weights = np.where(rows == NOWHERE, 0, work.baseline.pages.authority[rows])
        return LinkScores(weights, work.baseline.anchors.extended(anchors))
    weights = np.zeros(len(corpus))
    weights[selection.searchable] = authority(rank(len(corpus), inbound, tasks)[selection.searchable]).round(3)
    return LinkScores(weights[selection.kept], anchors)


def _ages(corpus: Corpus) -> NDArray[np.float64]:
    """In days at the newest capture, not today, so that one archive always gives one ranking."""
    newest = max((summary.fetched_at for summary in corpus.summaries), default=0)
    dates = np.array([facts.date or "NaT" for facts in corpus.facts], "datetime64[D]")
    ages: NDArray[np.float64] = (np.datetime64(int(newest // DAY), "D") - dates) / np.timedelta64(1, "D")
    return ages
