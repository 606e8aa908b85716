"""The last stage: cut from each hit's text the part that best shows the query's words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gleanery.index.catalog import Catalog
from gleanery.index.segment import PASSAGE, Zone
from gleanery.index.shortlist import Shortlist
from gleanery.queries import Hit
from gleanery.search.highlighting import Highlighter
from gleanery.search.passages import weigh_windows
from gleanery.search.plan import Clause
from gleanery.search.retrieval import Ranked
from gleanery.urls import host

_WINDOW = 2
_PASSAGES_AFTER = 1
_UNSPACED_PASSAGES_AFTER = 4
"""Where a position is one character, a passage is short."""


def make_hits(catalog: Catalog, ranked: Sequence[Ranked], marks: Sequence[Clause]) -> list[Hit]:
    if not ranked:
        return []
    shortlist = Shortlist(catalog, np.array([each.page for each in ranked]))
    windows, window_bounds = weigh_windows(shortlist, ((mark.pattern, mark.weight) for mark in marks), _WINDOW)
    highlighter = Highlighter(mark.pattern for mark in marks)
    reach = _WINDOW + (_UNSPACED_PASSAGES_AFTER if highlighter.runs else _PASSAGES_AFTER)

    hits = []
    lengths = shortlist.lengths[:, Zone.TEXT].tolist()
    for each, length, (start, end) in zip(ranked, lengths, pairwise(window_bounds.tolist()), strict=True):
        entry = catalog.table.entry(each.page)
        first = max(int(windows[start:end].argmax()) + 1 - _WINDOW, 0)
        utf8 = catalog.text(each.page, range(first, first + reach))
        snippet = highlighter.html(utf8, entry.lang, opens=first == 0, closes=(first + reach) * PASSAGE >= length)
        hits.append(
            Hit(
                url=entry.url,
                title=entry.title,
                score=round(each.score, 4),
                snippet=snippet,
                site=host(entry.url),
                lang=entry.lang,
                date=entry.date or None,
                filetype=entry.filetype,
                relevance=entry.relevance,
                facets=entry.facets,
                changed_at=entry.changed_at,
                stale=entry.stale,
                copies=entry.copies,
                explain=each.parts,
            )
        )
    return hits
