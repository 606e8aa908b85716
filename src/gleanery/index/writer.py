"""Write a snapshot's catalog, using again as much of the last one as is still true.

There are three steps: make a `CatalogPlan`, pass its drafts to `inversion.write_segments`, and `finish`. The middle one
is nearly all of the work, and can be cut into batches that run anywhere.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import Floats, Integers
from gleanery.index.inversion import MAX_POSITIONS, Draft
from gleanery.index.layout import (
    FORMAT,
    HEADER_FILE,
    LABELS_FILE,
    SEGMENTS_FOLDER,
    TABLE_FILE,
    THESAURUS_FILE,
    Header,
    Norms,
    Recipe,
)
from gleanery.index.lexicon import Lexicon, Thesaurus, own_words
from gleanery.index.options import IndexOptions
from gleanery.index.segment import ZONES, Segment
from gleanery.index.table import Table, tabulate
from gleanery.records import Content, Entry

_LEAST_LIVE_SHARE = 0.7
_GROWTH = 2
_CENTRE_SAMPLE = 500
_NOWHERE = -1


class CatalogPlan:
    """What must be written for some entries, sorted by URL. No file of the `previous` catalog is ever changed."""

    def __init__(
        self,
        entries: Sequence[Entry],
        options: IndexOptions,
        model: str | None,
        lexicon: Lexicon,
        previous: Path | None,
    ) -> None:
        if model and Path(model).is_dir():
            model = str(Path(model).resolve())
        self.recipe = Recipe(FORMAT, ANALYSER, own_words(options.words, lexicon.words), model)
        self._entries, self._lexicon = entries, lexicon
        self._keys = np.array([_key(entry) for entry in entries], np.int64)
        self._earlier = _reusable_segments(previous, self.recipe)
        self._earlier_homes, self._earlier_rows = _locate(self._earlier, self._keys)
        # Snapshots are copied to edges, so nothing may be left of a page that has gone, in any of its editions.
        least_live = 1 if previous and self._earlier and _has_lost_pages(previous, entries) else _LEAST_LIVE_SHARE
        self._kept = _worth_keeping(self._earlier, self._earlier_homes, least_live)
        self.pending: list[int] = (_locate(self._kept, self._keys)[0] == _NOWHERE).nonzero()[0].tolist()
        """The numbers of the entries that need a `draft`."""

    def draft(self, page: int, content: Content, default_vector: Floats) -> Draft:
        """A sentence model's vector takes the place of the default one. The model is slow, so it sees no page twice."""
        vector: Floats | None = default_vector
        if self.recipe.model:
            home = self._earlier_homes[page]
            vector = None if home == _NOWHERE else self._earlier[home].vector(self._earlier_rows[page])
        entry = self._entries[page]
        return Draft(self._keys.item(page), entry.title, entry.lang, content, vector)

    def finish(self, folder: Path, link: Callable[[Path, Path], object] = os.link) -> None:
        """Complete a catalog whose `SEGMENTS_FOLDER` holds the segments of all the drafts, and nothing else."""
        segments = [*self._kept, *map(Segment, sorted((folder / SEGMENTS_FOLDER).glob("*")))]
        homes, rows = _locate(segments, self._keys)
        assert _NOWHERE not in homes, "a pending entry is in no segment"
        for segment in self._kept:
            (target := folder / SEGMENTS_FOLDER / segment.folder.name).mkdir(parents=True)
            for file in segment.folder.iterdir():
                link(file, target / file.name)

        table, labels = tabulate(self._entries, homes, rows)
        header = Header(self.recipe, [segment.folder.name for segment in segments], _norms(segments, table))
        folder.mkdir(exist_ok=True)
        arrays.save(folder / TABLE_FILE, table)
        (folder / LABELS_FILE).write_bytes(msgspec.msgpack.encode(labels))
        (folder / THESAURUS_FILE).write_bytes(msgspec.msgpack.encode(Thesaurus.of(self._lexicon)))
        (folder / HEADER_FILE).write_bytes(msgspec.json.encode(header))


def _key(entry: Entry) -> int:
    return xxh3_64_intdigest(msgspec.msgpack.encode((entry.url, entry.title, entry.lang, entry.digest))) >> 1


def _reusable_segments(previous: Path | None, recipe: Recipe) -> list[Segment]:
    if previous is None or (header := Header.read(previous)).recipe != recipe:
        return []
    return [Segment(previous / SEGMENTS_FOLDER / name) for name in header.segments]


def _has_lost_pages(previous: Path, entries: Sequence[Entry]) -> bool:
    table, urls = arrays.load(previous / TABLE_FILE, Table), {entry.url for entry in entries}
    return any(table.entry(page).url not in urls for page in range(len(table.rows)))


def _worth_keeping(segments: list[Segment], homes: Integers, least_live: float) -> list[Segment]:
    """The segments to link. The live pages of the others are written anew, which is all the merging that we do.

    One goes when too much of it is dead, or when it is small beside what must be written anyway. Sizes then grow
    geometrically, so segments stay few and a page is rewritten only a logarithmic number of times.
    """
    live = dict(zip(segments, np.bincount(homes[homes != _NOWHERE], minlength=len(segments)).tolist(), strict=True))
    kept = [segment for segment in segments if live[segment] >= least_live * len(segment.rows.keys)]
    pending = len(homes) - sum(live[segment] for segment in kept)
    for segment in sorted(kept, key=live.__getitem__):
        if live[segment] <= _GROWTH * pending and segment.rows.slot_bounds[-1] < MAX_POSITIONS / _GROWTH:
            kept.remove(segment)
            pending += live[segment]
    return kept


def _locate(segments: list[Segment], keys: Integers) -> tuple[Integers, Integers]:
    """The segment and row of each key. Where a page has gone back to an old text, the later row wins."""
    homes, rows = np.full(len(keys), _NOWHERE), np.zeros(len(keys), np.int64)
    order = keys.argsort()
    ordered = keys[order]
    for number, segment in enumerate(segments if len(keys) else []):
        places = np.minimum(ordered.searchsorted(segment.rows.keys), len(keys) - 1)
        wanted = (ordered[places] == segment.rows.keys).nonzero()[0]
        homes[order[places[wanted]]], rows[order[places[wanted]]] = number, wanted
    return homes, rows


def _norms(segments: list[Segment], table: Table) -> Norms:
    words, pages = np.zeros(ZONES), np.zeros(ZONES)
    for number, segment in enumerate(segments):
        lengths = segment.rows.lengths[table.rows[table.segments == number]]
        words += lengths.sum(axis=0)
        pages += np.count_nonzero(lengths, axis=0)
    sample = slice(None, None, len(table.rows) // _CENTRE_SAMPLE + 1)
    vectors = [segments[home].vector(row) for home, row in zip(table.segments[sample], table.rows[sample], strict=True)]
    return Norms(
        zone_lengths=(np.maximum(words, 1) / np.maximum(pages, 1)).tolist(),
        latest_day=int(table.days.max(initial=0)),
        centre=np.array(vectors, np.float64).mean(axis=0).round(4).tolist() if vectors else [],
    )
