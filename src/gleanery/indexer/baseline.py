"""A baseline is what one build leaves for the next, so that the next need look only at what has changed."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from gleanery import serialization
from gleanery.duplicates.lsh import SketchTable
from gleanery.facets.schema import Tally
from gleanery.graph.links import Numbers
from gleanery.index.arrays import NOWHERE, Numbering, isin
from gleanery.indexer.anchor_sources import AnchorSources
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Keys
from gleanery.indexer.mining import MinedSite
from gleanery.indexer.shared import Shared
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.topic_fit import TopicFit
from gleanery.parse.cache import ParseCache
from gleanery.parse.versions import code_version
from gleanery.store.archive import Source
from gleanery.store.files import TASKS, Store
from gleanery.store.spill import spilled


class PageColumns(NamedTuple):
    """The columns have a row for each page. A page keeps its row, which is its number, until a full build."""

    keys: Keys
    """Of its URL, or `NOWHERE` once the page has gone."""
    originals: Keys
    """The page that stands for it: itself, unless it is a copy."""
    parents: Keys
    """The page on which it was found."""
    relevance: NDArray[np.float64]
    supports: NDArray[np.bool_]
    authority: NDArray[np.float64]
    is_searchable: NDArray[np.bool_]
    is_private: NDArray[np.bool_]

    def rows_of(self, keys: Keys) -> Numbers:
        """`NOWHERE` for a key that has no row."""
        rows = np.flatnonzero(isin(self.keys, keys) & (self.keys != NOWHERE))
        return Numbering.made(self.keys[rows], rows).of(keys)

    def updated(self, covered: Keys, pages: "PageColumns", spill_folder: Path | None) -> "PageColumns":
        """Put these pages in the place of all that had the `covered` keys."""
        rows = self.rows_of(pages.keys)
        is_new = rows == NOWHERE
        rows[is_new] = len(self.keys) + np.arange(is_new.sum())
        emptied = np.flatnonzero(isin(self.keys, covered))

        def merged(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
            column = np.concatenate((old, new[is_new]))
            column[emptied] = NOWHERE if old.dtype == np.int64 else 0
            column[rows] = new
            return spilled(column, spill_folder)

        return PageColumns(*(merged(self[column], pages[column]) for column in range(len(self))))


class PageNotes(NamedTuple):
    """These are the bulky things that an update must know of some pages. It reads them a partition at a time."""

    keys: Keys
    sketches: SketchTable
    anchors: list[str]


class Baseline(Struct, frozen=True):
    """A baseline holds for one snapshot and one version of the code and settings. Without one, a build is full."""

    snapshot: str
    version: str
    sources: list[Source]
    """The archive files that have been applied."""
    drift: int
    """The pages that have come, changed or gone since the last full build."""
    pages: PageColumns
    notes: list[Shared]
    """`PageNotes` on every page. Those on pages that have changed or gone stay until a full build."""
    anchors: AnchorSources
    sites: dict[str, MinedSite]
    tallies: dict[str, Tally]
    topic_fit: TopicFit
    diverted: list[int]
    """The pages behind a temporary redirect, whose fate depends on one another."""
    removed: tuple[str, ...]
    """As the settings listed them. An update can add to them."""

    @classmethod
    def load(cls, path: Path, snapshot: str, version: str, tasks: Tasks) -> "Baseline | None":
        try:
            with path.open("rb") as file, NpzFile(file) as arrays:
                baseline: Baseline = serialization.decoder(cls).decode(arrays["rest"].data)
                if (baseline.snapshot, baseline.version) != (snapshot, version):
                    return None
                pages = PageColumns._make(spilled(arrays[name], tasks.spill_folder) for name in PageColumns._fields)
        except Exception:  # it is missing, another release's, or damaged, for which zip and NumPy have many errors
            return None
        return replace(baseline, pages=pages) if baseline.files() <= tasks.store.sizes(TASKS).keys() else None

    def files(self) -> set[str]:
        """The results of tasks that are part of it."""
        mined = (piece for site in self.sites.values() for piece in site.pieces)
        every = *self.notes, *self.anchors.lines, *self.topic_fit.assessments, *mined
        return {shared.name for shared in every if shared.name}

    def save(self, path: Path) -> None:
        """The columns go apart from the rest, so that no copy is made of them. The zip format has checksums."""
        rest = replace(self, pages=PageColumns._make(column[:0] for column in self.pages))
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            np.savez(file, rest=np.frombuffer(serialization.encode(rest), np.uint8), **self.pages._asdict())


def joined_notes(notes: list[Shared], store: Store) -> list[Shared]:
    """Each update adds some, so those that are too small for files of their own are made into one."""
    if not (small := [each.load(store, PageNotes) for each in notes if not each.name]):
        return notes
    keys, sketches, anchors = zip(*small, strict=True)
    table = SketchTable(*map(np.concatenate, zip(*sketches, strict=True)))
    joined = PageNotes(np.concatenate(keys), table, [text for own in anchors for text in own])
    return [*(each for each in notes if each.name), Shared.of(joined, store)]


def build_version(cache: ParseCache, config: BuildConfig) -> str:
    """A digest of all that a build's decisions depend on, besides the archive and the list of removed pages."""
    decisive = [getattr(config, field.name) for field in fields(config) if field.name not in ("search", "options")]
    decisive.append(replace(config.options, remove=()))
    inputs = code_version("indexer.pipeline"), cache.parse_config, decisive
    # A setting's default may be 24 where the same value, once validated, is 24.0.
    values = json.loads(msgspec.json.encode(inputs, order="deterministic"), parse_int=float)
    return xxh3_64_hexdigest(repr(values).encode())
