"""Finds the navigation at the two ends of a page's text, which old or plain templates do not mark as such."""

from collections.abc import Iterable
from itertools import islice

from gleanery.extract.hints import Hint
from gleanery.extract.layout import Layout

_REACH = 24  # blocks from either end
_MOST_LINKS = 200  # of the first, among which a bar's would be
_MOST_WORDING = 120  # characters, such as a motto or a credit, outside the bars at one end
_LONGEST_PAGER = 6  # blocks
_TURNS = ("next", "prev", "previous", "up")
_NAV, _RELATED = Hint.NAV.value, Hint.RELATED.value
_OWN = (Hint.MAIN | Hint.ARTICLE | Hint.HEADING).value


def between_bars(layout: Layout, kept: list[int], title: str) -> slice:
    """The blocks that lie below the masthead and above the links to the next pages. `kept` are the text's, in order.

    A bar is a block of links above the page's own matter that comes again at the foot, or that turns the page.
    """
    blocks, linked = layout.blocks, layout.linked
    first, end = kept[:_REACH], _pager_start(layout, kept[-1])
    own = _own_start(layout, first, title)
    if not (above := [at for at in first if at < own]):
        return slice(end)
    # With no heading in reach, what comes again below may be a column of a table.
    below = [at for at in kept[-_REACH:] if own < at < end] if own < first[-1] else []
    turning = {at for link, at in islice(layout.anchors, _MOST_LINKS) if 0 <= at < own and link.attr("rel") in _TURNS}
    repeated = {blocks[at] for at in below if linked[at]}
    bars = {blocks[at] for at in above if linked[at] and (blocks[at] in repeated or at in turning)}
    menus = {zone.start for zone in layout.zones if zone.hints & _NAV}
    top, foot = _edge(blocks, above, bars), _edge(blocks, reversed(below), bars)
    starts = [at + 1 for at in top if blocks[at] in bars or at + 1 in menus]
    return slice(max(starts, default=0), min((at for at in foot if blocks[at] in bars), default=end))


def _own_start(layout: Layout, first: list[int], title: str) -> int:
    """The first block that is surely the page's own: its title, a heading, or the start of its main element."""
    blocks = layout.blocks
    titled = next((at for at in first if blocks[at] in title and 3 * len(blocks[at]) > len(title)), first[-1])
    return titled if titled == first[0] else min([titled, *(box.start for box in layout.boxes if box.hints & _OWN)])


def _edge(blocks: list[str], inward: Iterable[int], bars: set[str]) -> list[int]:
    """The blocks from one end, for as long as little is said outside the bars."""
    edge, wording = [], 0
    for at in inward:
        if blocks[at] not in bars and (wording := wording + len(blocks[at])) > _MOST_WORDING:
            break
        edge.append(at)
    return edge


def _pager_start(layout: Layout, last: int) -> int:
    """A text may end in links to the pages beside it, whose titles a search should not find here."""
    for box in reversed(layout.boxes):
        is_last = box.hints & _RELATED and box.start <= last < box.end <= box.start + _LONGEST_PAGER
        if is_last and all(layout.linked[at] >= len(layout.blocks[at]) for at in range(box.start, box.end)):
            return box.start
    return last + 1
