"""Cut from each hit's text the part that best shows the query's words."""

from itertools import pairwise

from gleanery.index.arrays import Floats
from gleanery.index.catalog import Catalog
from gleanery.index.segment import PASSAGE, Zone
from gleanery.index.shortlist import Shortlist
from gleanery.queries import Hit
from gleanery.records import Entry
from gleanery.search.highlighting import Highlighter
from gleanery.search.passages import weigh_windows
from gleanery.search.plan import Clause
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Shard
from gleanery.urls import host

_WINDOW = 2
_PASSAGES_AFTER = 1
_UNSPACED_PASSAGES_AFTER = 4
"""Where a position is one character, a passage is short."""


def make_hits(shard: Shard, ranked: list[Ranked], marks: list[Clause]) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number."""
    catalog, by_number = shard.catalog, {each.page: each for each in ranked}
    if not len(pages := catalog.own(list(by_number))):
        return {}
    shortlist = Shortlist(catalog, pages)
    windows, window_bounds = weigh_windows(shortlist, marks, _WINDOW)
    highlighter = Highlighter(mark.pattern for mark in marks)

    hits = {}
    lengths = shortlist.lengths[:, Zone.TEXT].tolist()
    for page, length, (start, end) in zip(pages.tolist(), lengths, pairwise(window_bounds.tolist()), strict=True):
        entry, each = catalog.table.entry(page), by_number[catalog.numbers.item(page)]
        hits[each.page] = Hit(
            url=entry.url,
            title=entry.title,
            score=round(each.score, 4),
            snippet=_snippet(catalog, page, entry, highlighter, windows[start:end], length),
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
            link=entry.url,
        )
    return hits


def _snippet(catalog: Catalog, page: int, entry: Entry, highlighter: Highlighter, windows: Floats, length: int) -> str:
    first = max(int(windows.argmax()) + 1 - _WINDOW, 0)
    last = first + _WINDOW + (_UNSPACED_PASSAGES_AFTER if highlighter.unspaced else _PASSAGES_AFTER)
    utf8, closes = catalog.text(page, range(first, last)), last * PASSAGE >= length
    heading, _, body = utf8.partition(b"\n")
    if first == 0 and body and heading in entry.title.encode(errors="replace"):
        # The title stands just above the snippet, so it is repeated only if nothing after it shows the words.
        snippet = highlighter.html(body, entry.lang, opens=True, closes=closes)
        if "<mark>" in snippet or not windows[0]:
            return snippet
    return highlighter.html(utf8, entry.lang, opens=first == 0, closes=closes)
