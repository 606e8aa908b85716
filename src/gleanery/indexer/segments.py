"""Carry out an index's plan. Tasks make all the files of its segments, and leave them in the depot.

So the machine that leads a build need keep only the segments' tables.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Protocol

import msgspec
import numpy as np
from msgspec.structs import replace

from gleanery.index import arrays
from gleanery.index.arrays import NOWHERE, Integers
from gleanery.index.layout import HEADER_FILE, TABLE_FILE, VECTORS_FILE, Header, IndexConfig, Segment, files_of
from gleanery.index.lexicon import Lexicon, Thesaurus
from gleanery.index.overview import write_overview
from gleanery.index.plan import Changes, IndexPlan, Revision, text_bytes, worth_merging
from gleanery.index.segment import Draft, live_drafts, write_segments
from gleanery.index.table import Table
from gleanery.index.vectors import SegmentVectors, unit_vectors
from gleanery.indexer.tasks import Tasks
from gleanery.records import Entry
from gleanery.runners.batches import Lazy, batches, even_runs
from gleanery.store.depot import Depot
from gleanery.store.folder import link
from gleanery.store.snapshots import File

_TEXT_SHARE = 1.5
"""Of a task's bytes. Each segment analyses and files its vocabulary anew, so a few large ones are cheaper."""
_MOST_GROWTH = 4
_ROW_BYTES = 300
"""What a page weighs besides its text."""
_COMPRESSION = 2
"""Stored text is no more than half as long as it was."""


class PageBatch(Protocol):
    """A batch is some pages, in a form that can be sent to a task."""

    def entries(self) -> Iterable[Entry]: ...

    def drafts(self, config: IndexConfig) -> Iterable[Draft]: ...


class PageSource(Protocol):
    """A source gives the pages at some places among the `Changes`. The places come in order."""

    def lengths(self, places: Integers) -> Integers: ...

    def batch(self, places: Integers) -> PageBatch: ...


@dataclass(frozen=True)
class IndexWriter:
    """This writes indexes of one configuration."""

    config: IndexConfig
    lexicon: Lexicon
    tasks: Tasks
    local_index: bool = True
    """If not, the segments stay in the depot, but for their tables."""

    def write(self, folder: Path, previous: Path | None, changes: Changes, source: PageSource) -> set[int]:
        """Give the URL keys of the pages that have gone, but whose text lingers."""
        plan = IndexPlan(self.config, previous, changes)
        new = self._new(np.flatnonzero(plan.is_pending).astype(np.int32), source)
        revised = {segment.name: segment for segment in self._revised(previous, plan.revisions, source)}
        segments = [*(revised.get(segment.name, segment) for segment in plan.kept), *new]
        worn = [segment for segment in segments if segment.name in plan.worn]
        worn += worth_merging([segment for segment in segments if segment not in worn])
        segments = [*(segment for segment in segments if segment not in worn), *self._rewritten(previous, worn)]
        header = Header(self.config, segments)
        self._gather(folder, previous, plan.kept, header)
        write_overview(folder, header, Thesaurus.of(self.lexicon))
        (folder / HEADER_FILE).write_bytes(msgspec.json.encode(header))
        return plan.lingering

    @cached_property
    def _depot(self) -> Depot:
        return Depot(self.tasks.store)

    def _new(self, pending: Integers, source: PageSource) -> list[Segment]:
        """A segment adds to every search, but a removal writes it again.

        So the number of segments and their size grow alike, until a task would take too much memory.
        """
        weights, usual = _ROW_BYTES + source.lengths(pending), _TEXT_SHARE * self.tasks.task_bytes
        runs = even_runs(weights, usual * np.clip(np.sqrt(weights.sum() / usual), 1, _MOST_GROWTH))
        jobs = Lazy(lambda run: (self._depot, source.batch(pending[run]), self.config), runs)
        return [*chain.from_iterable(self.tasks.map(_write_segments, jobs))]

    def _revised(self, previous: Path | None, revisions: list[Revision], source: PageSource) -> Iterator[Segment]:
        def job(some: list[Revision]) -> tuple[Depot, list[Revision], Integers, PageBatch]:
            places = np.unique(np.concatenate([revision.places for revision in some]))
            return self._depot, some, (places := places[places != NOWHERE]), source.batch(places)

        if previous:
            self._depot.supply(previous, _tables(revision.segment for revision in revisions))
        groups = batches(revisions, lambda revision: _ROW_BYTES * revision.segment.rows, self.tasks.task_bytes)
        return chain.from_iterable(self.tasks.map(_revise_tables, Lazy(job, [*groups])))

    def _rewritten(self, previous: Path | None, segments: list[Segment]) -> Iterator[Segment]:
        if previous:
            self._depot.supply(previous, files_of(segments))
        groups = batches(segments, text_bytes, _TEXT_SHARE * self.tasks.task_bytes / _COMPRESSION)
        return chain.from_iterable(self.tasks.map(_rewrite, [(self._depot, some, self.config) for some in groups]))

    def _gather(self, folder: Path, previous: Path | None, kept: list[Segment], header: Header) -> None:
        """What the previous index has here already is linked to."""
        folder.mkdir(exist_ok=True)
        wanted = files_of(header.segments) if self.local_index else _tables(header.segments)
        if previous:
            if not self.local_index:  # it may have been local until now
                self._depot.supply(previous, files_of(kept))
            for name, file in files_of(kept).items():
                if wanted.get(name) == file and (previous / name).exists():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    link(previous / name, folder / name)
                    del wanted[name]
        self._depot.fetch(wanted, folder)


def _tables(segments: Iterable[Segment]) -> dict[str, File]:
    return {segment.path(TABLE_FILE): segment.files[TABLE_FILE] for segment in segments}


def _write_segments(depot: Depot, batch: PageBatch, config: IndexConfig) -> list[Segment]:
    with depot.store.scratch() as scratch:
        return [_kept(depot, folder) for folder in write_segments(scratch, batch.drafts(config), config)]


def _rewrite(depot: Depot, segments: list[Segment], config: IndexConfig) -> list[Segment]:
    with depot.store.scratch() as scratch:
        depot.fetch(files_of(segments), scratch)
        drafts = chain.from_iterable(live_drafts(scratch / segment.path()) for segment in segments)
        return [_kept(depot, folder) for folder in write_segments(scratch, drafts, config)]


def _revise_tables(depot: Depot, revisions: list[Revision], places: Integers, batch: PageBatch) -> list[Segment]:
    entries, revised = dict(zip(places.tolist(), batch.entries(), strict=True)), []
    with depot.store.scratch() as scratch:
        for segment, rows, own in revisions:
            depot.fetch(_tables([segment]), scratch)
            changes = dict(zip(rows.tolist(), map(entries.get, own.tolist()), strict=True))
            table = arrays.load(scratch / segment.path(TABLE_FILE), Table).revised(changes)
            arrays.save(scratch / TABLE_FILE, table)
            files = segment.files | {TABLE_FILE: depot.keep(scratch / TABLE_FILE)}
            revised.append(replace(segment, pages=int(np.count_nonzero(table.columns["digest"])), files=files))
    return revised


def _kept(depot: Depot, folder: Path) -> Segment:
    """Move a new segment into the depot."""
    vectors = unit_vectors(arrays.load(folder / VECTORS_FILE, SegmentVectors).rows)
    files = {path.name: depot.keep(path) for path in sorted(folder.iterdir())}
    return Segment(folder.name, len(vectors), len(vectors), vectors.mean(axis=0).tobytes(), files)
