"""A segment's texts are stored in chunks, each compressed alone with the help of the segment's dictionary.

Tantivy's own store can only give a whole page, with LZ4. That made the index larger than its text, and reading ten
long pages took most of a search.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from operator import sub
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from gleanery.index import arrays
from gleanery.index.arrays import Integers
from gleanery.records import Content
from gleanery.serialization import zstd
from gleanery.structure import InlineLink, Section, Structure

_CHUNK = 3000
_LONGEST_TITLE = 300
_BREAKS = [re.compile(rf"(?s).*{end}") for end in (r"\n", r"[.?!]\s|.*。", r"\s")]
"""From the best place to end a chunk."""
_DICTIONARY_SHARE = 100
_MAX_DICTIONARY = 110_000
_LEAST_DICTIONARY = 4000
_SAMPLES = 600
_LEVEL = 3


class Heading(Struct, frozen=True, array_like=True, gc=False):
    """A heading is a section with its title, which may stand in another chunk."""

    section: Section
    title: str


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """A chunk is a few paragraphs of a page's text, with all that a hit must say of them. Offsets are the page's."""

    start: int
    text: str
    above: list[Heading]
    """The sections that began earlier and reach into it, outermost first."""
    sections: Sequence[Section]
    """Those that begin in it."""

    def title(self, section: Section) -> str:
        start = section.start - self.start
        return self.text[start : start + min(section.end - section.start, _LONGEST_TITLE)].partition("\n")[0]

    def around(self, offset: int) -> list[Heading]:
        """The sections that hold a place in the page's text, outermost first."""
        found = [heading for heading in self.above if offset < heading.section.end]
        return found + [Heading(each, self.title(each)) for each in self.sections if each.start <= offset < each.end]


class _Rest(Struct, frozen=True, array_like=True):
    """The rest of a page's content is what a search seldom reads."""

    description: str
    headings: str
    anchors: str
    lines: bytes
    link_steps: list[int]
    """From each start or end of a link to the next. Small numbers compress far better than offsets."""
    hrefs: list[str]

    @classmethod
    def of(cls, content: Content) -> "_Rest":
        links = content.structure.links
        edges = [edge for link in links for edge in (link.start, link.end)]
        steps, hrefs = list(map(sub, edges, [0, *edges])), [link.href for link in links]
        return cls(content.description, content.headings, content.anchors, content.structure.lines, steps, hrefs)

    def links(self) -> tuple[InlineLink, ...]:
        edges = list(accumulate(self.link_steps))
        return tuple(map(InlineLink, edges[::2], edges[1::2], self.hrefs))


class _Row(Struct, frozen=True, array_like=True, gc=False):
    signatures: bytes
    chunks: list[memoryview]
    rest: memoryview


class _File(Struct, frozen=True):
    dictionary: Integers
    rows: Integers
    bounds: Integers


class _Waiting(NamedTuple):
    signatures: bytes
    parts: list[bytes]


_decode_chunk, _decode_row = msgspec.msgpack.Decoder(Chunk).decode, msgspec.msgpack.Decoder(_Row).decode


def chunks_of(content: Content) -> Iterator[Chunk]:
    """A page's chunks. Even one with no text has a chunk."""
    text, sections, start, first = content.text, content.structure.sections, 0, 0
    starts = [section.start for section in sections]
    above: list[Heading] = []
    while True:
        end = len(text) if len(text) - start <= _CHUNK * 5 // 4 else _break(text, start, starts)
        last = bisect_left(starts, end) if end < len(text) else len(starts)
        yield (chunk := Chunk(start, text[start:end], above, sections[first:last]))
        if end == len(text):
            return
        above, start, first = chunk.around(end), end, last


def _break(text: str, start: int, section_starts: list[int]) -> int:
    low, high = start + _CHUNK // 2, start + _CHUNK
    if (before := bisect_left(section_starts, high)) and section_starts[before - 1] > low:
        return section_starts[before - 1]
    return next((found.end() for each in _BREAKS if (found := each.match(text, low, high))), high)


class TextsWriter:
    """This writer holds a segment's texts until it has them all, as the dictionary is learnt from them."""

    def __init__(self) -> None:
        self._pages: list[_Waiting] = []

    def add(self, content: Content, chunks: list[Chunk], signatures: bytes) -> None:
        rest = _Rest.of(content)
        self._pages.append(_Waiting(signatures, [*map(msgspec.msgpack.encode, (*chunks, rest))]))

    def save(self, path: Path) -> None:
        dictionary = _dictionary([part for page in self._pages for part in page.parts])
        compressor = zstd.ZstdCompressor(_LEVEL, zstd_dict=dictionary and dictionary.as_digested_dict)
        rows = []
        for signatures, parts in self._pages:
            *chunks, rest = (memoryview(compressor.compress(part, compressor.FLUSH_FRAME)) for part in parts)
            rows.append(msgspec.msgpack.encode(_Row(signatures, chunks, rest)))
        arrays.save(path, _File(arrays.pack([dictionary.dict_content if dictionary else b""])[0], *arrays.pack(rows)))


def _dictionary(parts: list[bytes]) -> zstd.ZstdDict | None:
    if (size := min(sum(map(len, parts)) // _DICTIONARY_SHARE, _MAX_DICTIONARY)) >= _LEAST_DICTIONARY:
        with suppress(zstd.ZstdError):  # as when there are too few parts
            return zstd.train_dict([part[: 2 * _CHUNK] for part in parts[:: len(parts) // _SAMPLES + 1]], size)
    return None


class StoredPage:
    """A stored page is decompressed only as far as it is read."""

    def __init__(self, packed: memoryview, dictionary: zstd.ZstdDict | None) -> None:
        self._row, self._dictionary = _decode_row(packed), dictionary
        self.signatures = self._row.signatures
        """A page with just one chunk has no signature."""

    def __len__(self) -> int:
        return len(self._row.chunks)

    def chunk(self, number: int) -> Chunk:
        return _decode_chunk(self._decompress(self._row.chunks[number]))

    def description(self) -> str:
        return self._rest().description

    def content(self) -> Content:
        chunks = list(map(self.chunk, range(len(self))))
        rest = self._rest()
        structure = Structure(
            tuple(section for chunk in chunks for section in chunk.sections), rest.lines, rest.links()
        )
        return Content(
            "".join(chunk.text for chunk in chunks), rest.headings, rest.description, rest.anchors, structure
        )

    def _rest(self) -> _Rest:
        return msgspec.msgpack.decode(self._decompress(self._row.rest), type=_Rest)

    def _decompress(self, frame: memoryview) -> bytes:
        return zstd.ZstdDecompressor(self._dictionary).decompress(frame)


class Texts:
    """These are the stored pages of one segment."""

    def __init__(self, path: Path) -> None:
        self._file = arrays.load(path, _File)

    def __getitem__(self, row: int) -> StoredPage:
        bounds = self._file.bounds
        return StoredPage(self._file.rows.data[bounds.item(row) : bounds.item(row + 1)], self._dictionary)

    @cached_property
    def _dictionary(self) -> zstd.ZstdDict | None:
        return zstd.ZstdDict(self._file.dictionary.tobytes()) if len(self._file.dictionary) else None
