"""The structure of a page, kept beside its plain text: what each line is, the sections, and the links in the text.

The text is stored once, and the structure points into it. Offsets count characters. A text with an empty structure is
a run of paragraphs, one to a line.
"""

from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import chain, repeat
from operator import attrgetter

from msgspec import Struct

CELL_SEPARATOR = "\t"
MAX_DEPTH = 15
_KIND_BITS = 4


class BlockKind(IntEnum):
    """The kinds of block. Their numbers are stored."""

    PARAGRAPH = 0
    HEADING = 1
    TERM = 2
    """A name that the blocks below it define."""
    CODE = 3
    BULLET = 4
    NUMBERED = 5
    QUOTE = 6
    ROW = 7
    """A row of a table, with `CELL_SEPARATOR` between its cells."""
    FIRST_ROW = 8
    """The row with which a table begins, if it holds data."""
    HEADER_ROW = 9
    """The row with which a table begins, if it names the columns."""
    CONTINUED = 10
    """A further line of the block above. No `Block` has this kind."""

    def at(self, depth: int) -> int:
        """The byte that stands for a line of this kind in `Structure.lines`."""
        return self | min(depth, MAX_DEPTH) << _KIND_BITS


_KINDS = tuple(BlockKind)


class Block(Struct, frozen=True, gc=False):
    """A block is the lines `text[start:end]`, which a reader sees as one heading, paragraph, listing, item or row."""

    kind: BlockKind
    depth: int
    """A heading's rank, from 1. For other blocks, how many list items hold it; an item holds itself."""
    start: int
    end: int


class Section(Struct, frozen=True, array_like=True, gc=False):
    """A section is `text[start:end]`: a heading or a term with all that stands under it, or one page of a PDF."""

    start: int
    end: int
    kind: int
    """`BlockKind.HEADING` or `TERM` if its first line is its title, and `PARAGRAPH` if it has none."""
    anchor: str = ""
    """The fragment, not yet percent-encoded, that opens the page here: an element's id, `page=3`, or none."""

    def title(self, text: str) -> str:
        """The heading or term, or an empty string."""
        if not self.kind:
            return ""
        end = text.find("\n", self.start, self.end)
        return text[self.start : self.end if end < 0 else end]


class InlineLink(Struct, frozen=True, array_like=True, gc=False):
    """An inline link leads from the words `text[start:end]` to `href`, which is relative to the page's URL."""

    start: int
    end: int
    href: str


class Structure(Struct, frozen=True, array_like=True):
    """The structure of one text. Search needs only `sections`; the rest is for showing and exporting the page."""

    sections: tuple[Section, ...] = ()
    """In order of their starts, outer before inner."""
    lines: bytes = b""
    """A byte for each line of the text, from `BlockKind.at`."""
    links: tuple[InlineLink, ...] = ()
    """In the order of the text."""

    def around(self, offset: int) -> list[Section]:
        """The sections that hold a place in the text, outermost first."""
        begun = self.sections[: bisect_right(self.sections, offset, key=attrgetter("start"))]
        return [section for section in begun if offset < section.end]

    def path(self, text: str, offset: int) -> list[str]:
        """The headings and terms above a place in the text, outermost first."""
        return [section.title(text) for section in self.around(offset) if section.kind]

    def anchor(self, offset: int) -> str:
        """The anchor of the innermost section around a place that has one, or an empty string."""
        return next((section.anchor for section in reversed(self.around(offset)) if section.anchor), "")

    def blocks(self, text: str) -> Iterator[Block]:
        """The blocks of the text, in order. Blank lines between blocks belong to none."""
        opened = start = end = at = 0
        for line, code in zip(text.split("\n"), chain(self.lines, repeat(0)), strict=False):
            if code != BlockKind.CONTINUED:
                if end > start:
                    yield _block(opened, start, end)
                opened, start = code, at
            end = at + len(line)
            at = end + 1
        if end > start:
            yield _block(opened, start, end)


def _block(code: int, start: int, end: int) -> Block:
    depth, kind = divmod(code, 1 << _KIND_BITS)
    return Block(_KINDS[kind], depth, start, end)
