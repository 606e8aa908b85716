"""Gather all that a build has decided about each searchable page."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.build.anchors import anchor_digests
from gleanery.build.corpus import Corpus
from gleanery.build.filters import Filters
from gleanery.build.links import Links, most_used_anchors, rank, reverse
from gleanery.build.selection import REMOVED, SPAM, Selection
from gleanery.build.tasks import Tasks
from gleanery.graph.rank import Scores, authority, link_rank_shares
from gleanery.records import Entry

DAY = 86400


class Standing(NamedTuple):
    """What the links say of each page."""

    ranks: Scores
    anchors: Links


def standing(corpus: Corpus, links: Links, selection: Selection, tasks: Tasks) -> Standing:
    """A page inherits the links to its copies. Spam and removed pages have no say."""
    has_say = np.ones(len(corpus), bool)
    has_say[[page for page, why in selection.rejections.items() if why.reason in (SPAM, REMOVED)]] = False
    merged = Links(selection.kept[links.sources], selection.kept[links.targets], links.anchors)
    counts = has_say[links.sources] & (merged.sources != merged.targets)
    # A copy's links keep their own source, where their anchors are stored.
    links = merged._replace(sources=links.sources).where(counts)
    shares = link_rank_shares(corpus.urls, links.sources, links.targets, _ages(corpus), np.array(selection.spam))
    inbound = reverse(len(corpus), links, shares, tasks)
    return Standing(rank(len(corpus), inbound, tasks), most_used_anchors(inbound, tasks))


def entries(
    corpus: Corpus, selection: Selection, filters: Filters, standing: Standing, topics: tuple[str, ...]
) -> list[Entry]:
    digests = anchor_digests(len(corpus), standing.anchors)
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()

    def entry(page: int, authority: float) -> Entry:
        url, facts, history = corpus.urls[page], corpus.facts[page], corpus.holdings.histories[corpus.keys[page]]
        return Entry(
            url,
            facts.title,
            facts.lang,
            facts.date,
            facts.filetype,
            filters.facets.get(url, {}),
            digest=facts.digest ^ digests[page],
            changed_at=history.changed_at,
            checked_at=history.checked_at,
            relevance=max(compress(relevance[page], supports[page])),
            topics=tuple(compress(topics, supports[page])),
            authority=authority,
            spam=selection.spam[page],
            is_list=url in filters.lists,
            stale=corpus.holdings.is_stale(history),
            copies=tuple(corpus.urls[copy] for copy in selection.copies.get(page, ())),
        )

    return list(map(entry, selection.searchable, authority(standing.ranks[selection.searchable]).round(3).tolist()))


def _ages(corpus: Corpus) -> NDArray[np.float64]:
    """In days at the newest capture, not today, so that one archive always gives one ranking."""
    newest = max((summary.fetched_at for summary in corpus.summaries), default=0)
    dates = np.array([facts.date or "NaT" for facts in corpus.facts], "datetime64[D]")
    ages: NDArray[np.float64] = (np.datetime64(int(newest // DAY), "D") - dates) / np.timedelta64(1, "D")
    return ages
