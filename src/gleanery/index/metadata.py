"""An index's metadata is all that is known of its pages from their tables, without their words."""

from bisect import bisect_right
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from gleanery import urls
from gleanery.embedding import DEFAULT_NAME
from gleanery.errors import FormatError
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import Floats, Integers, Mask, Records
from gleanery.index.blocks import Blocks
from gleanery.index.labels import LabelColumns
from gleanery.index.layout import FORMAT, SEGMENTS_FOLDER, TABLE_FILE, THESAURUS_FILE, VECTORS_FILE, Header
from gleanery.index.lexicon import Thesaurus
from gleanery.index.table import COLUMNS, FacetSummary, Table, TableSummary, depth, unpacked
from gleanery.index.vectors import SegmentVectors
from gleanery.records import Entry

_FEW_ROWS = 100_000
"""The vectors of so many are copied into one array, which is quicker to pick from than the segments' files."""
_ENTRY_BLOCKS = 16_384
"""So many are kept decompressed, which is about 100 MB."""


def _is_current(folder: Path) -> bool:
    """Whether this release can read the index in a folder."""
    config = Header.read(folder).config
    return (config.format, config.analyser, config.default_embedding) == (FORMAT, ANALYSER, DEFAULT_NAME)


def site_names(host: str) -> tuple[str, str]:
    """What people call a site: docs.python.org is "docs.python.org" or "python"."""
    name = urls.owner(host).partition(".")[0].replace("-", "")
    return host.removeprefix("www."), "" if name.isdigit() else name


class IndexMetadata:
    """A page's number is its row, counted through all the segments in turn. It holds for one snapshot only."""

    def __init__(self, folder: Path) -> None:
        if not _is_current(folder):
            raise FormatError(f"The index in {folder} was made by another release, so `gleanery build` must run.")
        header = Header.read(folder)
        self.config, self.own_words = header.config, frozenset(header.config.own_words)
        self.thesaurus = msgspec.msgpack.decode((folder / THESAURUS_FILE).read_bytes(), type=Thesaurus)
        self.folders = [folder / SEGMENTS_FOLDER / name for name in header.segments]
        self.tables = [arrays.load(segment / TABLE_FILE, Table) for segment in self.folders]
        self.vectors = [arrays.load(segment / VECTORS_FILE, SegmentVectors) for segment in self.folders]
        self.starts: list[int] = arrays.bounds(list(map(len, self.tables))).tolist()
        """The number of each segment's first page, and then the number of all rows."""
        # NumPy would join records field by field, which takes seven times as long.
        as_bytes = [each.view(np.uint8) for each in (np.zeros(0, COLUMNS), *(table.columns for table in self.tables))]
        self.columns: Records = np.concatenate(as_bytes).view(COLUMNS)
        self.live: Mask = self.columns["digest"] != 0
        self._entries = [Blocks(table.entries) for table in self.tables]
        self._entry_block = lru_cache(_ENTRY_BLOCKS)(Blocks.block)
        self._size = int(self.live.sum())

    def __len__(self) -> int:
        return self._size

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

    def find(self, url: str) -> int | None:
        """The number of the page at exactly this URL."""
        [page] = self.pages_of(np.array([urls.key(url)])).tolist() if url.isprintable() else [-1]
        return page if page >= 0 and self.entry(page).url == url else None

    def pages_of(self, keys: Integers) -> Integers:
        """The number of the live page with each URL key, or -1."""
        pages, known = self._by_key
        if not len(pages):
            return np.full(len(keys), -1)
        places = np.minimum(known.searchsorted(keys), len(known) - 1)
        return np.where(known[places] == keys, pages[places], -1)

    def vector_rows(self, pages: Integers) -> Records:
        """The `SegmentVectors.rows` of some pages. There must be at least one."""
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
    def centre(self) -> Floats:
        """About the mean of the pages' vectors. There must be some."""
        centre: Floats = np.average([each.mean for each in self.vectors], axis=0, weights=np.diff(self.starts))
        return centre

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The languages by whose rules pages are stemmed."""
        return tuple(sorted({language for summary in self._summaries for language in summary.languages}))

    @cached_property
    def facets(self) -> dict[str, FacetSummary]:
        facets: dict[str, FacetSummary] = {}
        for summary in self._summaries:
            for name, facet in summary.facets.items():
                facets.setdefault(name, FacetSummary()).add(facet)
        return dict(sorted(facets.items()))

    @cached_property
    def labels(self) -> LabelColumns:
        return LabelColumns(self.tables)

    @cached_property
    def homes(self) -> dict[str, str]:
        """The URL of each site's home page, by its host name and by its name alone."""
        found = sorted((url for summary in self._summaries for url in summary.homes.values()), key=depth, reverse=True)
        return {name: url for url in found for name in site_names(urls.host(url)) if name}

    @cached_property
    def _summaries(self) -> list[TableSummary]:
        return [table.summary() for table in self.tables]

    @cached_property
    def _joined_vector_rows(self) -> Records:
        return np.concatenate([each.rows for each in self.vectors])

    @cached_property
    def _vector_bytes(self) -> list[memoryview]:
        return [each.rows.view(np.uint8).data for each in self.vectors]

    @cached_property
    def _by_key(self) -> tuple[Integers, Integers]:
        pages = self.live.nonzero()[0]
        pages = pages[self.columns["key"][pages].argsort()]
        return pages, self.columns["key"][pages]
