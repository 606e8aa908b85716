"""Reads a PDF, which holds only placed lines, as headings and paragraphs in pages."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby, islice, pairwise
from operator import attrgetter

import pypdfium2
from msgspec import Struct
from pypdfium2 import raw

from gleanery.extract.conversion import Properties, unwrapped
from gleanery.extract.hyphens import LINE_END_HYPHEN, Hyphens
from gleanery.extract.pdf_headings import BODY, WORD, Bookmark, Line, heading_ranks
from gleanery.records import Rejection
from gleanery.structure import BlockKind, Section, Structure

MAX_PAGES = 5_000
_LINE = re.compile(r"\S[^\r\n]*")
_LEADER = re.compile(r"(?: ?\.){6,}")
_NUMBER = re.compile(r"\d+")
_MARGIN = 2  # lines at the top and at the foot of a page, where running titles stand
_FEWEST_REPEATS = 3
_MOST_BOOKMARKS = 20_000
_WIDEST_LEADING = 1.6  # times the size of the type; lines further apart are in different paragraphs
_FULL_LINE = 0.7  # of the paragraph's longest line


class Pdf(Struct, frozen=True):
    """A PDF's text has a section for each heading and page."""

    text: str
    structure: Structure
    properties: Properties


def read_pdf(body: bytes) -> Pdf | Rejection:
    """The file's content and properties, or why it cannot be read."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            if len(document) > MAX_PAGES:
                return Rejection("too large", f"the PDF has over {MAX_PAGES:,} pages")
            pages = [list(_lines(document, number)) for number in range(len(document))]
            bookmarks = list(_bookmarks(document))
            title, subject, created = map(document.get_metadata_value, ("Title", "Subject", "CreationDate"))
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            return Rejection("locked", "the PDF needs a password")
        return Rejection("unreadable", f"the PDF is damaged: {error}")
    blocks = list(_paragraphs(_without_running_titles(pages)))
    if not blocks:
        return Rejection("no text", "the PDF holds only images")
    hyphens = Hyphens("\n".join(block.text for block in blocks))
    for block in blocks:
        block.text = hyphens.mend(block.text)
    about = f"{subject}\n{' '.join(hyphens.other_spellings)}"
    text = "\n".join(block.text for block in blocks)
    structure = _structure(blocks, heading_ranks(blocks, bookmarks), len(text))
    return Pdf(text, structure, Properties(title, about, created.removeprefix("D:")[:8]))


def _bookmarks(document: pypdfium2.PdfDocument) -> Iterator[Bookmark]:
    with suppress(UnicodeDecodeError):  # the text can be read without them
        for entry in islice(document.get_toc(), _MOST_BOOKMARKS):
            if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                yield Bookmark(entry.get_title(), index + 1, entry.level)


def _lines(document: pypdfium2.PdfDocument, number: int) -> Iterator[Line]:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        for line in _LINE.finditer(text.get_text_range().replace("\x02", LINE_END_HYPHEN)):
            # A line may begin with a bullet or a large initial, so its type is measured at its first word.
            word = WORD.search(line[0])
            at = raw.FPDFText_GetCharIndexFromTextIndex(text, line.start() + (word.end() - 1 if word else 0))
            raw.FPDFText_GetMatrix(text, at, matrix)
            raw.FPDFText_GetCharOrigin(text, at, x, y)
            size = raw.FPDFText_GetFontSize(text, at) * math.hypot(matrix.c, matrix.d)
            is_level = abs(matrix.b) < abs(matrix.a) or page.get_rotation()
            words = _LEADER.sub(" …", " ".join(line[0].split())).lstrip()
            yield Line(words, number + 1, round(size, 0) if is_level else 0, y.value)


def _without_running_titles(pages: list[list[Line]]) -> Iterator[Line]:
    """A line that stands in the same place in the margin of many pages, but for its numbers, is kept once."""

    def form(line: Line) -> tuple[str, float]:
        return _NUMBER.sub("0", line.text), round(line.height, 0)

    counts = Counter(form(line) for lines in pages for line in lines[:_MARGIN] + lines[_MARGIN:][-_MARGIN:])
    seen = set()
    for lines in pages:
        for at, line in enumerate(lines):
            in_margin = len(lines) > 2 * _MARGIN and not _MARGIN <= at < len(lines) - _MARGIN
            if in_margin and counts[form(line)] >= max(_FEWEST_REPEATS, len(pages) / 3):
                if form(line) in seen:
                    continue
                seen.add(form(line))
            yield line


def _paragraphs(lines: Iterator[Line]) -> Iterator[Line]:
    """Join each line to the one above if it is close below in the same type, and that one seems to run on."""
    for _, group in groupby(lines, attrgetter("page", "size")):
        run = list(group)
        parts, longest = [run[0].text], len(run[0].text)
        for above, line in pairwise(run):
            longest = max(longest, len(line.text))
            # PDFium itself joins a line that ends in a hyphen to the next.
            drop = (above.height - line.height) / (1 + above.text.count(LINE_END_HYPHEN))
            is_full = len(above.text) >= _FULL_LINE * longest / (1 + line.text.count(LINE_END_HYPHEN))
            if not (line.text[0].islower() or (is_full and 0 <= drop <= _WIDEST_LEADING * line.size)):
                yield Line(unwrapped(parts), line.page, line.size, 0)
                parts, longest = [], 0
            parts.append(line.text)
            longest = max(longest, len(line.text)) // (1 + line.text.count(LINE_END_HYPHEN))
        yield Line(unwrapped(parts), run[0].page, run[0].size, 0)


def _structure(blocks: list[Line], ranks: list[int], length: int) -> Structure:
    """A page that begins within a section is an untitled part of it."""
    sections: list[Section] = []
    around: list[tuple[int, int, str]] = []  # the rank, start and anchor of each open section
    lines = bytearray()
    start = page = 0

    def close(rank: int, end: int) -> None:
        while around and around[-1][0] >= rank:
            closed, begin, anchor = around.pop()
            sections.append(Section(begin, end, BlockKind.HEADING.value if closed < BODY else 0, anchor))

    for block, rank in zip(blocks, ranks, strict=True):
        is_title = rank < BODY
        lines.append(BlockKind.HEADING.at(rank) if is_title else BlockKind.PARAGRAPH)
        if is_title or block.page != page:
            close(rank, start - 1)
            around.append((rank, start, f"page={block.page}"))
        start, page = start + len(block.text) + 1, block.page
    close(0, length)
    return Structure(tuple(sorted(sections, key=attrgetter("start"))), bytes(lines))
