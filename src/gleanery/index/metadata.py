"""The metadata of some segments is all that is known of their pages from the tables, without their words."""

from bisect import bisect_right
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from gleanery.index import arrays
from gleanery.index.arrays import Integers, Mask, Numbering, Records
from gleanery.index.blocks import Blocks
from gleanery.index.layout import TABLE_FILE, VECTORS_FILE
from gleanery.index.table import COLUMNS, Table, unpacked
from gleanery.index.vectors import SegmentVectors
from gleanery.records import Entry

_FEW_ROWS = 100_000
"""The vectors of so many are copied into one array, which is quicker to pick from than the segments' files."""
_ENTRY_BLOCKS = 16_384
"""So many are kept decompressed, which is about 100 MB."""


class IndexMetadata:
    """A page's number here is its row, counted through these segments in turn."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.tables = [arrays.load(segment / TABLE_FILE, Table) for segment in folders]
        self.vectors = [arrays.load(segment / VECTORS_FILE, SegmentVectors) for segment in folders]
        self.starts: list[int] = arrays.bounds(list(map(len, self.tables))).tolist()
        """The number of each segment's first page, and then the number of all rows."""
        self.columns = arrays.joined([table.columns for table in self.tables], COLUMNS)
        self.live: Mask = self.columns["digest"] != 0
        self._entries = [Blocks(table.entries) for table in self.tables]
        self._entry_block = lru_cache(_ENTRY_BLOCKS)(Blocks.block)

    def locate(self, page: int) -> tuple[int, int]:
        """A page's segment, and its row there."""
        segment = bisect_right(self.starts, page) - 1
        return segment, page - self.starts[segment]

    def entry(self, page: int) -> Entry:
        return unpacked(self.packed_entry(*self.locate(page)))

    def packed_entry(self, segment: int, row: int) -> bytes:
        entries = self._entries[segment]
        number, place = divmod(row, entries.records_per_block)
        return self._entry_block(entries, number)[place]

    def vector_rows(self, pages: Integers) -> Records:
        """The `SegmentVectors.rows` of some pages."""
        if len(self.live) <= _FEW_ROWS:
            return self._joined_vector_rows.take(pages)
        starts, rows, found = self.starts, self._vector_bytes, []
        size = self.vectors[0].rows.itemsize
        for page in pages.tolist():
            segment = bisect_right(starts, page) - 1
            at = (page - starts[segment]) * size
            found.append(rows[segment][at : at + size])
        return np.frombuffer(b"".join(found), self.vectors[0].rows.dtype)

    @cached_property
    def by_key(self) -> Numbering:
        """The number of the live page with each URL key."""
        pages = self.live.nonzero()[0]
        return Numbering.made(self.columns["key"][pages], pages)

    @cached_property
    def _joined_vector_rows(self) -> Records:
        return np.concatenate([each.rows for each in self.vectors]) if self.vectors else np.zeros(0, [("none", "u1")])

    @cached_property
    def _vector_bytes(self) -> list[memoryview]:
        return [each.rows.view(np.uint8).data for each in self.vectors]
