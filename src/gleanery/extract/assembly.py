"""Joins the chosen blocks of a layout into one text, and notes what each line of it is."""

from itertools import accumulate, compress
from operator import add, attrgetter, itemgetter

from msgspec import Struct
from turbohtml import Element

from gleanery.extract.layout import HEADING_RANKS, Layout, Part
from gleanery.extract.sections import sections
from gleanery.structure import CELL_SEPARATOR, MAX_DEPTH, BlockKind, Section

_MOST_COLUMNS = 64  # that spans may fill
_LARGEST_TITLE = 4  # blocks
_LARGEST_CELL = 12  # blocks; a row with a larger cell lays out a page, and holds no data
_PARAGRAPH, _HEADING, _TERM, _CODE, _BULLET, _NUMBERED, _QUOTE, _ROW, _FIRST_ROW, _HEADER_ROW, _CONTINUED = (
    [bytes([kind.at(depth)]) for depth in range(MAX_DEPTH + 1)] for kind in BlockKind
)


class Assembly(Struct, frozen=True):
    """An assembly is a page's main text, with its structure but for the links."""

    text: str
    lines: bytes
    sections: tuple[Section, ...]
    offsets: list[int]
    """Where each block of the layout begins in the text, or -1."""


def assemble(layout: Layout, keep: list[bool]) -> Assembly:
    """The text of the blocks to keep. If half of a table's row is kept, so are its other simple cells."""
    lines = _Lines(layout, keep)
    blocks, keep, leads = layout.blocks, lines.keep, lines.leads
    pieces = [lead + block if kept else "" for lead, block, kept in zip(leads, blocks, keep, strict=True)]
    # Block i ends at `ends[i + 1]`, and the first line has no line break before it.
    ends = list(accumulate(map(len, pieces), initial=-1))
    offsets = [offset if kept else -1 for offset, kept in zip(map(add, ends, map(len, leads)), keep, strict=False)]
    found = sections(layout, sorted(lines.titles, key=itemgetter(2)), ends)
    return Assembly("".join(pieces)[1:], b"".join(compress(lines.codes, keep)), found, offsets)


class _Lines:
    """Decides how each block joins the one before it, and which kind of line it begins."""

    def __init__(self, layout: Layout, keep: list[bool]) -> None:
        count = len(keep)
        self.keep = keep.copy()
        self.leads = ["\n"] * count
        """What comes before each block: a line break, a space, or the separators of cells."""
        self.codes = [_PARAGRAPH[0]] * count
        """The bytes of `Structure.lines` for the lines that each block begins."""
        self.titles: list[Part] = []
        """The headings and terms."""
        self._layout = layout
        self._depths = [0] * count
        self._tables: list[Part] = []
        self._mark_parts()
        self._mark_breaks()
        self._join_rows()

    def _mark_parts(self) -> None:
        """Go from outer to inner, so that the innermost element has the last word."""
        keep, codes, depths = self.keep, self.codes, self._depths
        for part in reversed(self._layout.parts):
            tag, element, start, end = part
            if tag[0] == "t":
                self._tables.append(part)
            elif start == end or not (keep[start] or True in keep[start:end]):
                continue
            elif tag == "li":
                depth = min(depths[start] + 1, MAX_DEPTH)
                if end - start > 1:
                    depths[start:end] = [depth] * (end - start)
                    codes[start:end] = [_PARAGRAPH[depth]] * (end - start)
                depths[start] = depth
                numbered = isinstance(parent := element.parent, Element) and parent.tag == "ol"
                codes[keep.index(True, start)] = (_NUMBERED if numbered else _BULLET)[depth]
            elif tag == "pre":
                codes[start] = _CODE[depths[start]] + _CONTINUED[0] * self._layout.blocks[start].count("\n")
            elif tag == "blockquote":
                codes[start:end] = [_QUOTE[depths[start]]] * (end - start)
            elif tag != "dd":
                self._mark_title(part)
        for tag, _, start, end in self.titles:
            kind = _TERM[depths[start]] if tag == "dt" else _HEADING[HEADING_RANKS[tag]]
            codes[start] = kind + codes[start][1:]
            self._join(start, end)

    def _mark_title(self, part: Part) -> None:
        tag, element, start, end = part
        blocks = self._layout.blocks
        if tag == "dt" and _only_refers(element, blocks[start], self._layout.linked[start]):
            return
        if end - start > 1 and (end - start > _LARGEST_TITLE or any("\n" in block for block in blocks[start:end])):
            end = start + 1  # the element was never closed, or holds more than its title
        if self.titles and start < self.titles[-1][3] and self.titles[-1][2] < end:
            _, _, start, end = self.titles.pop()  # a heading within a term, say, is one title
        self.keep[start:end] = [True] * (end - start)
        self.titles.append((tag, element, start, end))

    def _join(self, start: int, end: int) -> None:
        if end - start > 1:
            self.leads[start + 1 : end] = [" "] * (end - start - 1)
            self.codes[start + 1 : end] = [b""] * (end - start - 1)

    def _mark_breaks(self) -> None:
        if after_breaks := self._layout.after_breaks:
            boxes = self._layout.boxes
            edges = {len(self.keep), *map(attrgetter("start"), boxes), *map(attrgetter("end"), boxes)}
            for at in after_breaks:
                if at not in edges and self.keep[at - 1] and self.codes[at]:
                    self.codes[at] = _CONTINUED[0]

    def _join_rows(self) -> None:
        """Put each row of data on one line. Cells come before their row, and rows before their table."""
        if not any(True in self.keep[start:end] for tag, _, start, end in self._tables if tag == "table"):
            return
        # Titles, listings and inner tables need lines of their own.
        solid = {start for _, _, start, _ in self.titles} | {at for at, code in enumerate(self.codes) if len(code) > 1}
        cells: list[Part] = []
        grid, last_end = _Grid(), -1
        for part in reversed(self._tables):
            tag, row, start, end = part
            if tag == "table":
                solid.add(start)
                grid, last_end = _Grid(), -1
            elif tag != "tr":
                cells.append(part)
            else:
                own = [cell for cell in cells if cell[1].parent == row]
                columns, cells = grid.place([cell[1] for cell in own]), []
                is_tabular = start == last_end or (len(own) > 1 and end - start > 1)
                if is_tabular and self._is_data(own, start, end) and solid.isdisjoint(range(start, end)):
                    is_header = all(cell[0] == "th" or cell[2] == cell[3] for cell in own)
                    kind = _ROW if start == last_end else _HEADER_ROW if is_header else _FIRST_ROW
                    self._join_row(own, columns, kind[self._depths[start]])
                    last_end = end

    def _is_data(self, cells: list[Part], start: int, end: int) -> bool:
        """Whether a row is mostly kept, and is wholly made of small cells."""
        sizes = [cell_end - cell_start for _, _, cell_start, cell_end in cells]
        return (
            0 < end - start == sum(sizes)
            and max(sizes) <= _LARGEST_CELL
            and 2 * sum(self.keep[start:end]) >= end - start
            and not any(CELL_SEPARATOR in block for block in self._layout.blocks[start:end])
        )

    def _join_row(self, cells: list[Part], columns: list[int], code: bytes) -> None:
        keep, leads = self.keep, self.leads
        self._join(cells[0][2], cells[-1][3])
        lead, last_column = "\n", 0
        for (_, _, start, end), column in zip(cells, columns, strict=True):
            if end - start == 1:
                keep[start] = True
            if True in keep[start:end]:
                at = keep.index(True, start)
                leads[at], self.codes[at] = lead + CELL_SEPARATOR * (column - last_column), code
                lead, last_column, code = "", column, b""


class _Grid:
    """Finds the column of each cell of a table, row by row, past the cells that span several."""

    def __init__(self) -> None:
        self._row = 0
        self._taken_until: dict[int, int] = {}

    def place(self, cells: list[Element]) -> list[int]:
        self._row += 1
        columns, column = [], 0
        for cell in cells:
            while self._taken_until.get(column, 0) > self._row:
                column += 1
            columns.append(column)
            wide, high = cell.attr("colspan"), cell.attr("rowspan")
            after = max(column + 1, min(column + _span(wide), _MOST_COLUMNS)) if wide else column + 1
            if high and column < _MOST_COLUMNS:
                self._taken_until |= dict.fromkeys(range(column, after), self._row + _span(high))
            column = after
        return columns


def _only_refers(term: Element, line: str, linked: int) -> bool:
    """Whether a term is a line of an index or a table of contents, which defines nothing."""
    if not linked or term.attr("id") or term.select_one("[id], [name]"):
        return False
    link = term.select_one('a[href]:not([href^="#"])')
    return linked >= len(line) or (link is not None and line.startswith(link.text.strip()))


def _span(value: str) -> int:
    return int(value) if value.isdecimal() and len(value) < 6 else 1
