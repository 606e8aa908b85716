"""A stored page is written as HTML for the cached view, with its structure kept and a search's matches marked.

Every tag is made here, and all that comes from the page is escaped.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from html import escape
from operator import attrgetter, itemgetter

from markupsafe import Markup

from gleanery.structure import CELL_SEPARATOR, Block, BlockKind, Structure

Spans = Sequence[tuple[int, int]]
LinkTarget = Callable[[str], str | None]
"""Gives the address of one of the page's links, if it is safe to follow."""

LANDING = "match"
"""The id of the element at which the view opens."""

_LISTS = {BlockKind.BULLET: "ul", BlockKind.NUMBERED: "ol"}
_ROWS = (BlockKind.ROW, BlockKind.FIRST_ROW, BlockKind.HEADER_ROW)
_TAGS = {BlockKind.CODE: "pre", BlockKind.QUOTE: "blockquote"}


def page_html(
    title: str, text: str, structure: Structure, marks: Spans, landing: int | None, resolve: LinkTarget
) -> Markup:
    """`marks` are spans of the text, in order. `landing` is the offset at which the view should open."""
    blocks = list(structure.blocks(text))
    if blocks and text[blocks[0].start : blocks[0].end] == title:
        del blocks[0]  # the view's own heading says it
    return Markup("".join(_HtmlWriter(text, structure, marks, landing, resolve).write(blocks)))


class _HtmlWriter:
    def __init__(self, text: str, structure: Structure, marks: Spans, landing: int | None, resolve: LinkTarget) -> None:
        self._text, self._links, self._marks = text, structure.links, marks
        self._landing, self._resolve = landing, resolve
        self._lists: list[str] = []
        """The tags of the open lists, each of which has an open item."""
        self._ranks: list[int] = []
        """The ranks of the headings above, as the page gave them."""
        self._is_in_table = False

    def write(self, blocks: Sequence[Block]) -> Iterator[str]:
        for block in blocks:
            if self._is_in_table and block.kind != BlockKind.ROW:
                yield self._close_table()
            yield from self._close_lists(0 if block.kind == BlockKind.HEADING else block.depth)
            attributes = ' dir="auto"'
            if self._landing is not None and self._landing < block.end:
                attributes, self._landing = f'{attributes} id="{LANDING}"', None
            if block.kind in _LISTS:
                yield from self._item(block, attributes)
            elif block.kind in _ROWS:
                yield from self._row(block, attributes)
            else:
                tag = self._heading_tag(block.depth) if block.kind == BlockKind.HEADING else _TAGS.get(block.kind, "p")
                term = ' class="term"' if block.kind == BlockKind.TERM else ""
                yield f"<{tag}{term}{attributes}>{self._linked(block.start, block.end)}</{tag}>"
        if self._is_in_table:
            yield self._close_table()
        yield from self._close_lists(0)

    def _heading_tag(self, rank: int) -> str:
        """Headings nest as the page's did, under the view's own h1 and with no level skipped."""
        self._ranks = [*(above for above in self._ranks if above < rank), rank]
        return f"h{min(len(self._ranks) + 1, 6)}"

    def _item(self, block: Block, attributes: str) -> Iterator[str]:
        tag, depth = _LISTS[block.kind], max(block.depth, 1)
        if self._lists[depth - 1 :] == [tag]:
            yield "</li>"
        else:
            yield from self._close_lists(depth - 1)
            self._lists.append(tag)
            yield f"<{tag}>"
        yield f"<li{attributes}>{self._linked(block.start, block.end)}"

    def _close_lists(self, depth: int) -> Iterator[str]:
        while len(self._lists) > depth:
            yield f"</li></{self._lists.pop()}>"

    def _row(self, block: Block, attributes: str) -> Iterator[str]:
        if not self._is_in_table:
            self._is_in_table = True
            yield '<div class="wide" tabindex="0"><table>'
        yield f"<tr{attributes}>"
        start = block.start
        for cell in self._text[block.start : block.end].split(CELL_SEPARATOR):
            tag = "th" if block.kind == BlockKind.HEADER_ROW and cell else "td"
            yield f"<{tag}>{self._linked(start, start + len(cell))}</{tag}>"
            start += len(cell) + len(CELL_SEPARATOR)
        yield "</tr>"

    def _close_table(self) -> str:
        self._is_in_table = False
        return "</table></div>"

    def _linked(self, start: int, end: int) -> str:
        parts = []
        for place in range(bisect_right(self._links, start, key=attrgetter("end")), len(self._links)):
            link = self._links[place]
            if link.start >= end:
                break
            first, last = max(link.start, start), min(link.end, end)
            if first < last and (target := self._resolve(link.href)):
                words = self._marked(first, last)
                parts += [self._marked(start, first), f'<a href="{escape(target)}" rel="nofollow">{words}</a>']
                start = last
        return "".join([*parts, self._marked(start, end)])

    def _marked(self, start: int, end: int) -> str:
        parts = []
        for place in range(bisect_right(self._marks, start, key=itemgetter(1)), len(self._marks)):
            first, last = max(self._marks[place][0], start), min(self._marks[place][1], end)
            if first >= end:
                break
            parts += [escape(self._text[start:first]), f"<mark>{escape(self._text[first:last])}</mark>"]
            start = last
        return "".join([*parts, escape(self._text[start:end])])
