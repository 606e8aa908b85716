"""A baseline is what one build leaves for the next, so that the next need look only at what has changed."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from gleanery import serialization
from gleanery.duplicates.lsh import SketchTable
from gleanery.facets.schema import Tally
from gleanery.indexer.anchors import AnchorTable
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE
from gleanery.indexer.mining import MinedSite
from gleanery.parse.cache import ParseCache
from gleanery.parse.versions import code_version
from gleanery.store.archive import Source
from gleanery.store.folder import replace_file

Keys = NDArray[np.int64]


class PageColumns(NamedTuple):
    """The columns have a row for each page. A page keeps its row, which is its number, until a full build."""

    keys: Keys
    """Of its URL, or `NOWHERE` once the page has gone."""
    originals: Keys
    """The page that stands for it: itself, unless it is a copy."""
    parents: Keys
    """The page on which it was found."""
    fingerprints: NDArray[np.uint64]
    signatures: NDArray[np.uint8]
    relevance: NDArray[np.float64]
    supports: NDArray[np.bool_]
    authority: NDArray[np.float64]
    is_searchable: NDArray[np.bool_]
    is_private: NDArray[np.bool_]

    @property
    def sketches(self) -> SketchTable:
        return SketchTable(self.fingerprints, self.signatures)

    def rows_of(self, keys: Keys) -> NDArray[np.intp]:
        """`NOWHERE` for a key that has no row."""
        candidates = np.flatnonzero(np.isin(self.keys, keys) & (self.keys != NOWHERE))
        if not len(candidates):
            return np.full(len(keys), NOWHERE)
        order = candidates[self.keys[candidates].argsort()]
        rows = order[self.keys[order].searchsorted(keys).clip(max=len(order) - 1)]
        return np.where(self.keys[rows] == keys, rows, NOWHERE)

    def updated(self, covered: Keys, pages: "PageColumns") -> "PageColumns":
        """Put these pages in the place of all that had the `covered` keys."""
        rows = self.rows_of(pages.keys)
        is_new = rows == NOWHERE
        rows[is_new] = len(self.keys) + np.arange(is_new.sum())
        emptied = np.flatnonzero(np.isin(self.keys, covered))

        def merged(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            column = np.concatenate((old, new[is_new]))
            column[emptied] = NOWHERE if old.dtype == np.int64 else 0
            column[rows] = new
            return column

        return PageColumns(*(merged(self[column], pages[column]) for column in range(len(self))))


class Baseline(Struct, frozen=True):
    """A baseline holds for one snapshot and one version of the code and settings. Without one, a build is full."""

    snapshot: str
    version: str
    sources: list[Source]
    """The archive files that have been applied."""
    full_at: float
    """When the last full build was made."""
    drift: int
    """The pages that have come, changed or gone since then."""
    pages: PageColumns
    anchors: AnchorTable
    sites: dict[str, MinedSite]
    tallies: dict[str, Tally]
    topic_fit: bytes
    diverted: list[int]
    """The pages behind a temporary redirect, whose fate depends on one another."""

    @classmethod
    def load(cls, path: Path, snapshot: str, version: str) -> "Baseline | None":
        try:
            packed = serialization.without_checksum(path.read_bytes())
            baseline: Baseline = serialization.decoder(cls).decode(packed or b"")
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return baseline if (baseline.snapshot, baseline.version) == (snapshot, version) else None

    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        replace_file(path, serialization.with_checksum(serialization.encode(self)))


def build_version(cache: ParseCache, config: BuildConfig) -> str:
    """A digest of all that a build's decisions depend on, besides the archive."""
    inputs = code_version("indexer.pipeline"), cache.parse_config, config
    return xxh3_64_hexdigest(msgspec.json.encode(inputs, order="deterministic"))
