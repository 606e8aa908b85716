"""Gather all that a build has decided about each searchable page."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.rank import Scores, authority, link_rank_shares
from gleanery.indexer.anchors import anchor_digests
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.facets import Filters
from gleanery.indexer.links import LinkGraph, most_used_anchors, rank, reverse
from gleanery.indexer.removals import REMOVED
from gleanery.indexer.selection import SPAM, Selection
from gleanery.indexer.tasks import Tasks
from gleanery.records import Entry

DAY = 86400


class LinkScores(NamedTuple):
    """What the links say of each page."""

    ranks: Scores
    anchors: LinkGraph


def standing(corpus: Corpus, links: LinkGraph, selection: Selection, tasks: Tasks) -> LinkScores:
    """A page inherits the links to its copies. Spam and removed pages have no say."""
    has_say = np.ones(len(corpus), bool)
    has_say[[page for page, why in selection.rejections.items() if why.reason in (SPAM, REMOVED)]] = False
    merged = LinkGraph(selection.kept[links.sources], selection.kept[links.targets], links.anchors)
    counts = has_say[links.sources] & (merged.sources != merged.targets)
    # A copy's links keep their own source, where their anchors are stored.
    links = merged._replace(sources=links.sources).where(counts)
    shares = link_rank_shares(corpus.urls, links.sources, links.targets, _ages(corpus), np.array(selection.spam))
    inbound = reverse(len(corpus), links, shares, tasks)
    return LinkScores(rank(len(corpus), inbound, tasks), most_used_anchors(inbound, tasks))


def entries(
    corpus: Corpus, selection: Selection, filters: Filters, standing: LinkScores, topics: tuple[str, ...]
) -> list[Entry]:
    digests = anchor_digests(len(corpus), standing.anchors)
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()

    def entry(page: int, authority: float) -> Entry:
        url, facts, history = corpus.urls[page], corpus.facts[page], corpus.histories.by_url[corpus.keys[page]]
        return Entry(
            url,
            facts.title,
            facts.lang,
            facts.date,
            facts.filetype,
            filters.facets.get(url, {}),
            digest=facts.digest ^ digests[page],
            text_digest=facts.digest,
            changed_at=history.changed_at,
            checked_at=history.checked_at,
            relevance=max(compress(relevance[page], supports[page])),
            topics=tuple(compress(topics, supports[page])),
            authority=authority,
            spam=selection.spam[page],
            is_list=url in filters.lists,
            stale=corpus.histories.is_stale(history),
            translation_of=facts.translation_of,
            copies=tuple(corpus.urls[copy] for copy in selection.copies.get(page, ())),
        )

    return list(map(entry, selection.searchable, authority(standing.ranks[selection.searchable]).round(3).tolist()))


def _ages(corpus: Corpus) -> NDArray[np.float64]:
    """In days at the newest capture, not today, so that one archive always gives one ranking."""
    newest = max((summary.fetched_at for summary in corpus.summaries), default=0)
    dates = np.array([facts.date or "NaT" for facts in corpus.facts], "datetime64[D]")
    ages: NDArray[np.float64] = (np.datetime64(int(newest // DAY), "D") - dates) / np.timedelta64(1, "D")
    return ages
