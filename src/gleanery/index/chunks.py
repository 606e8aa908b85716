"""A page's text is cut into chunks, so that a hit can show a passage without reading the whole page."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gleanery.records import Content
from gleanery.structure import BlockKind, Section

_CHUNK = 3000
_LONGEST_TITLE = 300
_BREAKS = [re.compile(rf"(?s).*{end}") for end in (r"\n", r"[.?!]\s|.*。", r"\s")]
"""From the best place to end a chunk."""
_NUMBERING = "0123456789.) "
_FEWEST_CONTENTS = 3

Span = tuple[int, int]


class Heading(Struct, frozen=True, array_like=True, gc=False):
    """A heading is a section with its title, which may stand in an earlier chunk, or be empty."""

    start: int
    end: int
    anchor: str
    title: str


class Chunk(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A chunk is a few paragraphs, with all that a hit must say of them. Offsets count from its own start."""

    text: str
    above: list[Heading]
    """The sections that began earlier and reach into it, outermost first."""
    sections: list[Section]
    """Those that begin in it."""
    description: str = ""
    """The page's, if this is its first chunk."""
    contents: tuple[Span, ...] = ()
    """The parts of it that are the page's own table of contents."""

    def without_contents(self) -> str:
        """The text with spaces for its `contents`, which only point to where their words belong."""
        text = self.text
        for start, end in self.contents:
            text = text[:start] + " " * (end - start) + text[end:]
        return text

    def title(self, section: Section) -> str:
        start, end = section.start, section.end if section.kind else section.start
        line_end = self.text.find("\n", start, end)
        return self.text[start : end if line_end < 0 else line_end][:_LONGEST_TITLE]

    def around(self, offset: int) -> list[Heading]:
        """The sections that hold a place, outermost first."""
        found = [heading for heading in self.above if offset < heading.end] if self.above else []
        for section in self.sections:
            if section.start > offset:
                break
            if offset < section.end:
                found.append(Heading(section.start, section.end, section.anchor, self.title(section)))
        return found


def chunks_of(content: Content) -> Iterator[Chunk]:
    """A page's chunks. Even one with no text has a chunk."""
    text, sections, start, first = content.text, content.structure.sections, 0, 0
    starts = [section.start for section in sections]
    above: list[Heading] = []
    tables = _tables_of_contents(content)
    while True:
        end = len(text) if len(text) - start <= _CHUNK * 5 // 4 else _break(text, start, starts)
        last = bisect_left(starts, end) if end < len(text) else len(starts)
        own = moved(sections[first:last], -start)
        inside = [(max(low - start, 0), min(high, end) - start) for low, high in tables if low < end and start < high]
        yield (chunk := Chunk(text[start:end], above, own, "" if start else content.description, tuple(inside)))
        if end == len(text):
            return
        length, start, first = end - start, end, last
        above = [
            Heading(each.start - length, each.end - length, each.anchor, each.title) for each in chunk.around(length)
        ]


def moved(sections: Sequence[Section], by: int) -> list[Section]:
    return [Section(each.start + by, each.end + by, each.kind, each.anchor) for each in sections] if by else [*sections]


def _tables_of_contents(content: Content) -> list[Span]:
    """The runs of lines that each repeat a later heading, with or without its number."""
    text, sections = content.text, content.structure.sections
    headings = {each.start: each.title(text) for each in sections if each.kind == BlockKind.HEADING}
    if len(headings) < _FEWEST_CONTENTS:
        return []
    last = {title.lstrip(_NUMBERING): start for start, title in headings.items() if title.strip(_NUMBERING)}
    runs, start = list[list[Span]](), 0
    for line in text[: max(headings)].split("\n"):
        if last.get(line.lstrip(_NUMBERING), 0) > start and start not in headings:
            if not runs or runs[-1][-1][1] + 1 != start:
                runs.append([])
            runs[-1].append((start, start + len(line)))
        start += len(line) + 1
    return [(run[0][0], run[-1][1]) for run in runs if len(run) >= _FEWEST_CONTENTS]


def _break(text: str, start: int, section_starts: list[int]) -> int:
    low, high = start + _CHUNK // 2, start + _CHUNK
    if (before := bisect_left(section_starts, high)) and section_starts[before - 1] > low:
        return section_starts[before - 1]
    return next((found.end() for each in _BREAKS if (found := each.match(text, low, high))), high)
