"""A segment's texts are stored as chunks in small blocks, and what a search seldom reads of them in large ones.

Tantivy's own store can only give a whole page, with LZ4. That makes the index larger than its text, and reading ten
long pages takes most of a search.
"""

from itertools import accumulate
from operator import sub
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from gleanery.index import arrays, signatures
from gleanery.index.arrays import Integers
from gleanery.index.blocks import Blocks, pack_blocks
from gleanery.index.chunks import Chunk, moved
from gleanery.index.signatures import Probe
from gleanery.records import Content
from gleanery.structure import BlockKind, InlineLink, Structure

_CHUNK_BLOCK = 3500
_REST_BLOCK = 400_000
_QUICK_LEVEL, _THOROUGH_LEVEL = 3, 9
_LARGE_SEGMENT = 24_000_000
"""Large segments are most of a large index and are seldom written, so a tenth less room is worth the time."""


class _Rest(Struct, frozen=True, array_like=True):
    """The rest of a page's content is what its chunks do not hold."""

    headings: str | None
    """None if they are just the titles of its sections."""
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
        headings = None if content.headings == _headings(content.text, content.structure) else content.headings
        return cls(headings, content.anchors, content.structure.lines, steps, hrefs)

    def links(self) -> tuple[InlineLink, ...]:
        edges = list(accumulate(self.link_steps))
        return tuple(map(InlineLink, edges[::2], edges[1::2], self.hrefs))


class _File(Struct, frozen=True):
    firsts: Integers
    """The number of each row's first chunk, and then that of all chunks."""
    chunks: Integers
    signatures: Integers
    signature_bounds: Integers
    rests: Integers


_decode_chunk = msgspec.msgpack.Decoder(Chunk).decode


class TextsWriter:
    """This writer holds a segment's texts until it has them all, as the dictionary is learnt from them."""

    def __init__(self) -> None:
        self._firsts = [0]
        self._chunks: list[bytes] = []
        self._signatures: list[bytes] = []
        self._rests: list[bytes] = []

    def add(self, content: Content, chunks: list[Chunk], signed: bytes) -> None:
        self._chunks += map(msgspec.msgpack.encode, chunks)
        self._firsts.append(len(self._chunks))
        self._signatures.append(signed)
        self._rests.append(msgspec.msgpack.encode(_Rest.of(content)))

    def save(self, path: Path) -> None:
        level = _THOROUGH_LEVEL if sum(map(len, self._chunks)) >= _LARGE_SEGMENT else _QUICK_LEVEL
        chunks = pack_blocks(self._chunks, _CHUNK_BLOCK, level, train=True)
        rests = pack_blocks(self._rests, _REST_BLOCK, level)
        arrays.save(path, _File(np.array(self._firsts, np.int32), chunks, *arrays.pack(self._signatures), rests))


class Texts:
    """These are the stored pages of one segment, by row."""

    def __init__(self, path: Path) -> None:
        file = arrays.load(path, _File)
        self._firsts, self._chunks, self._rests = file.firsts.data, Blocks(file.chunks), Blocks(file.rests)
        self._signatures, self._signature_bounds = file.signatures.data, file.signature_bounds.data

    @property
    def all_chunks(self) -> int:
        return self._firsts[-1]

    def chunk(self, row: int, number: int) -> Chunk:
        return _decode_chunk(self._chunks[self._firsts[row] + number])

    def chunk_count(self, row: int) -> int:
        return self._firsts[row + 1] - self._firsts[row]

    def weights(self, row: int, probes: list[list[Probe]]) -> bytes:
        """For each chunk of a page, what `signatures.weigh` gives. A page's only chunk is always worth reading."""
        start, end = self._signature_bounds[row], self._signature_bounds[row + 1]
        return signatures.weigh(self._signatures[start:end], probes) if start < end else b"\xff"

    def content(self, row: int) -> Content:
        chunks = [self.chunk(row, number) for number in range(self.chunk_count(row))]
        starts = accumulate((len(chunk.text) for chunk in chunks), initial=0)
        sections = (each for chunk, start in zip(chunks, starts, strict=False) for each in moved(chunk.sections, start))
        rest = msgspec.msgpack.decode(self._rests[row], type=_Rest)
        text, structure = "".join(chunk.text for chunk in chunks), Structure(tuple(sections), rest.lines, rest.links())
        headings = _headings(text, structure) if rest.headings is None else rest.headings
        return Content(text, headings, chunks[0].description, rest.anchors, structure)


def _headings(text: str, structure: Structure) -> str:
    return "\n".join([section.title(text) for section in structure.sections if section.kind == BlockKind.HEADING])
