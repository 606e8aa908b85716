"""Writes a page's text and structure as GitHub-flavoured Markdown, whole or section by section."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from operator import attrgetter
from urllib.parse import quote

from ada_url import join_url
from msgspec import Struct

from gleanery.structure import CELL_SEPARATOR, Block, BlockKind, Section, Structure

_LONGEST_PART = 10_000  # characters
_INDENT = "    "
_MARKERS = {BlockKind.BULLET: "-", BlockKind.NUMBERED: "1."}
_ROWS = (BlockKind.ROW, BlockKind.FIRST_ROW, BlockKind.HEADER_ROW)
_LINK_SCHEMES = ("http:", "https:", "mailto:")
# An underscore inside a word, and an asterisk or a less-than sign before a space, mean nothing to Markdown.
# Each branch opens with its sign, so that the search can skip to the next of them.
_INLINE_SYNTAX = re.compile(r"\\|`|\[|\]|~|\*(?:(?! )|(?<! \*))|<(?! )|&(?=#?\w+;)|_(?:(?<![^\W_]_)|(?![^\W_]))")
_LINE_SYNTAX = re.compile(r"\d+(?=[.)](?: |$))|(?=[#>+=|:-])")
_LINE_BREAK = re.compile(r"\n(?=[^\n])")
_BACKTICKS = re.compile(r"`{3,}")
_START = attrgetter("start")


class MarkdownSection(Struct, frozen=True):
    """A part of a page, from one heading, term or PDF page up to the next."""

    link: str
    """The page's URL, with the fragment that opens it at this part if there is one."""
    path: list[str]
    """The headings above it, outermost first, ending with its own."""
    markdown: str


def to_markdown(url: str, text: str, structure: Structure) -> str:
    """The whole page. Its links are made absolute against `url`."""
    return _Writer(url, text, structure).write(list(structure.blocks(text)))


def markdown_sections(url: str, text: str, structure: Structure) -> Iterator[MarkdownSection]:
    """The page in parts that hold each block once. A heading with no text of its own goes with the next part."""
    writer, blocks = _Writer(url, text, structure), list(structure.blocks(text))
    parted = list(_standing_alone(structure.sections, len(text)))
    edges = {edge for section in parted for edge in (section.start, section.end)}
    cuts = sorted({0, len(blocks), *(bisect_left(blocks, edge, key=_START) for edge in edges)})
    first = upcoming = 0
    around: list[Section] = []
    for start, end in pairwise(cuts):
        offset = blocks[start].start
        while upcoming < len(parted) and parted[upcoming].start <= offset:
            around.append(parted[upcoming])
            upcoming += 1
        around = [section for section in around if offset < section.end]
        if end - start == 1 and end < len(blocks) and blocks[start].kind in (BlockKind.HEADING, BlockKind.TERM):
            continue
        here = Structure(tuple(around))
        link = f"{url}#{quote(anchor, safe='=:/@()+,;$!*?')}" if (anchor := here.anchor(offset)) else url
        yield MarkdownSection(link, here.path(text, offset), writer.write(blocks[first:end]))
        first = end


def _standing_alone(sections: Sequence[Section], length: int) -> Iterator[Section]:
    """A term that no link can reach, such as a parameter, stays in the section around it unless that is very long."""
    around = [Section(0, length + 1, 0)]
    for section in sections:
        while around[-1].end <= section.start:
            around.pop()
        if section.anchor or section.kind != BlockKind.TERM or around[-1].end - around[-1].start > _LONGEST_PART:
            around.append(section)
            yield section


class _Writer:
    def __init__(self, url: str, text: str, structure: Structure) -> None:
        self._text, self._links = text, structure.links
        self._link_starts = list(map(_START, structure.links))
        self._target = cache(partial(_written_target, url))

    def write(self, blocks: Sequence[Block]) -> str:
        parts: list[str] = []
        numbers: list[int] = []  # for each open list, its last item's number, or 0 if it has bullets
        after_item = False
        for run in _runs(blocks):
            block = run[0]
            is_item = block.kind in _MARKERS
            depth = 0 if block.kind == BlockKind.HEADING else min(block.depth, len(numbers) + is_item)
            indent = first_indent = _INDENT * depth
            if is_item:
                depth = max(depth, 1)
                last = numbers[depth - 1] if depth <= len(numbers) else 0
                numbers[depth - 1 :] = [last + 1 if block.kind == BlockKind.NUMBERED else 0]
                marker = f"{numbers[-1]}. " if 0 < numbers[-1] < 100 else f"{_MARKERS[block.kind]} "
                indent, first_indent = _INDENT * depth, _INDENT * (depth - 1) + marker
            del numbers[depth:]
            body = self._body(run)
            if indent:
                body = _LINE_BREAK.sub(f"\n{indent}", body)
            parts += ["\n" if is_item and after_item else "\n\n", first_indent + body]
            after_item = is_item
        return "".join(parts[1:])

    def _body(self, run: list[Block]) -> str:
        block = run[0]
        if block.kind == BlockKind.CODE:
            code = self._text[block.start : block.end]
            fence = "`" * (max(map(len, _BACKTICKS.findall(code)), default=2) + 1)
            return f"{fence}\n{code}\n{fence}"
        if block.kind in _ROWS:
            return self._table(run)
        words = self._inline(block)
        if block.kind == BlockKind.HEADING:
            return f"{'#' * min(max(block.depth, 1), 6)} " + re.sub(r"#$", r"\\#", words.replace("\n", " "))
        words = "\\\n".join(map(_escape_opening, map(str.strip, words.split("\n"))))
        if block.kind == BlockKind.TERM:
            return f"**{words}**"
        return "> " + words.replace("\n", "\n> ") if block.kind == BlockKind.QUOTE else words

    def _table(self, run: list[Block]) -> str:
        rows = [self._inline(row).replace("|", "\\|").replace("\n", " ").split(CELL_SEPARATOR) for row in run]
        width = max(map(len, rows))
        # Markdown has no table without a header, and drops the cells beyond the header's.
        header = rows.pop(0) if run[0].kind == BlockKind.HEADER_ROW else []
        rows[:0] = [header + [""] * (width - len(header)), ["---"] * width]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _inline(self, block: Block) -> str:
        text, at = self._text, block.start
        first, last = bisect_left(self._link_starts, at), bisect_left(self._link_starts, block.end)
        parts = []
        for link in self._links[first:last]:
            if at <= link.start < link.end <= block.end and (target := self._target(link.href)):
                before = _escape(text[at : link.start])
                before = f"{before[:-1]}\\!" if before.endswith("!") else before
                parts += [before, f"[{_escape(text[link.start : link.end])}]({target})"]
                at = link.end
        return "".join(parts) + _escape(text[at : block.end])


def link_target(url: str, href: str) -> str | None:
    """Where an inline link of the page at `url` leads, if it is safe to offer: a web or mail address."""
    try:
        target = join_url(url, href)
    except ValueError:
        return None
    return target if target.startswith(_LINK_SCHEMES) else None


def _written_target(url: str, href: str) -> str | None:
    target = link_target(url, href)
    return target and target.replace("(", "%28").replace(")", "%29").replace(" ", "%20").replace("\\", "%5C")


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each table's rows together, and every other block alone."""
    run: list[Block] = []
    for block in blocks:
        if run and not (run[0].kind in _ROWS and block.kind == BlockKind.ROW):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _escape(words: str) -> str:
    return _INLINE_SYNTAX.sub(_backslashed, words)


def _escape_opening(line: str) -> str:
    return f"{syntax[0]}\\{line[syntax.end() :]}" if (syntax := _LINE_SYNTAX.match(line)) else line


def _backslashed(sign: re.Match[str]) -> str:
    return "\\" + sign[0]
