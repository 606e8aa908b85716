"""Tells which blocks of a PDF are headings, and of what rank: by its bookmarks, or else by the size of their type."""

import re
from collections import Counter

from msgspec import Struct

from gleanery.words import section_number

LOWEST_RANK = 6
BODY = LOWEST_RANK + 1
"""The rank of a block that is no heading."""
WORD = re.compile(r"[^\W\d_]{2}")
_NOT_LETTERS = re.compile(r"[\W_]+")
_HEADING_SCALE = 1.15  # times the size of the body's type
_LONGEST_HEADING = 200  # characters
_SHORTEST_BOOK = 3  # pages; a shorter document has no title page


class Line(Struct, gc=False):
    """A line of type, or several that were joined."""

    text: str
    page: int
    size: float
    height: float
    """Of its baseline above the foot of the page."""


class Bookmark(Struct, frozen=True):
    """A bookmark is an entry in the outline that a viewer shows beside the pages."""

    title: str
    page: int
    level: int
    """From 0."""


def heading_ranks(blocks: list[Line], bookmarks: list[Bookmark]) -> list[int]:
    """The rank of each block, from 1 to `BODY`."""
    amounts = Counter[float]()
    for block in blocks:
        amounts[block.size] += len(block.text)
    body_size = max(amounts, key=amounts.__getitem__)
    large = {at: block for at, block in enumerate(blocks) if _is_large(block, body_size)}
    ranks = _by_bookmarks(blocks, bookmarks)
    if blocks[-1].page >= _SHORTEST_BOOK and (front := [at for at in large if blocks[at].page == 1]):
        # The author and the date on a title page are large too, but no later text stands under them.
        later_sizes = {block.size for block in large.values() if block.page > 1}
        title = max(front, key=lambda at: blocks[at].size)
        own = [at for at in front if at not in ranks and blocks[at].size not in later_sizes]
        if title in own:
            ranks = {at: rank + 1 for at, rank in ranks.items()} | {title: 1}
            large = {at: block for at, block in large.items() if at not in own}
    sizes = sorted({block.size for at, block in large.items() if at not in ranks}, reverse=True)
    by_size = {size: rank for rank, size in enumerate(sizes, 1 + max(ranks.values(), default=0))}
    ranks |= {at: by_size[block.size] for at, block in large.items() if at not in ranks}
    return [min(ranks[at], LOWEST_RANK) if at in ranks else BODY for at in range(len(blocks))]


def _by_bookmarks(blocks: list[Line], bookmarks: list[Bookmark]) -> dict[int, int]:
    """The ranks of the blocks that bookmarks name. A running title may repeat one, so the largest is taken."""
    levels = {(each.page, _letters(each.title)): each.level for each in bookmarks}
    pages, named = {each.page for each in bookmarks}, dict[tuple[int, str], int]()
    for at, block in sorted(enumerate(blocks), key=lambda each: -each[1].size):
        if block.page in pages and len(block.text) <= _LONGEST_HEADING:
            named.setdefault((block.page, _letters(block.text)), at)
    ranks = {named[key]: level + 1 for key, level in levels.items() if key[1] and key in named}
    return ranks if 2 * len(ranks) >= len(levels) else {}


def _letters(heading: str) -> str:
    return _NOT_LETTERS.sub("", heading.removeprefix(section_number(heading)).casefold())


def _is_large(block: Line, body_size: float) -> bool:
    """Whether a block is short and in large type. With a section's number, slightly larger type will do."""
    if not 0 < body_size < block.size or len(block.text) > _LONGEST_HEADING or not WORD.search(block.text):
        return False
    return block.size >= body_size * _HEADING_SCALE or bool(section_number(block.text))
