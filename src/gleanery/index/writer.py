"""The writer makes a snapshot's index, and uses again as much of the last one as is still true.

There are three steps: ask an `IndexPlan` what is `pending`, pass that to `segment.write_segments`, and `finish`. The
middle one is nearly all of the work, and can be cut into batches that run anywhere.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from gleanery import urls
from gleanery.embedding import DEFAULT_NAME
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import NOTHING, Integers
from gleanery.index.blocks import Blocks
from gleanery.index.layout import (
    FORMAT,
    HEADER_FILE,
    SEGMENTS_FOLDER,
    TABLE_FILE,
    TEXTS_FILE,
    THESAURUS_FILE,
    VECTORS_FILE,
    Header,
    IndexConfig,
)
from gleanery.index.lexicon import Lexicon, Thesaurus, own_words
from gleanery.index.metadata import IndexMetadata
from gleanery.index.options import IndexOptions
from gleanery.index.segment import Draft, write_segments
from gleanery.index.table import Table, digest, packed, unpacked
from gleanery.index.texts import Texts
from gleanery.index.vectors import SegmentVectors, unit_vectors
from gleanery.records import Entry
from gleanery.serialization import zstd

_LEAST_LIVE_SHARE = 0.7
_SMALL_BYTES = 1_000_000
"""Of stored text, compressed. Larger segments are not merged, as one small change would then take seconds."""
_MOST_SMALL = 3
_GROWTH = 2

Link = Callable[[Path, Path], object]
_Changes = dict[int, bytes]
"""The rows that have a new entry, packed. It is empty if the row has died."""


def index_config(options: IndexOptions, model: str | None, lexicon: Lexicon) -> IndexConfig:
    if model and Path(model).is_dir():
        model = str(Path(model).resolve())
    return IndexConfig(FORMAT, ANALYSER, own_words(options.words, lexicon.words), model, DEFAULT_NAME)


class IndexPlan:
    """A plan says what must be written for some entries. No file of the `previous` index is ever changed."""

    def __init__(self, options: IndexOptions, model: str | None, lexicon: Lexicon, previous: Path | None) -> None:
        self.config, self._lexicon = index_config(options, model, lexicon), lexicon
        self._earlier = IndexMetadata(previous) if previous and Header.read(previous).config == self.config else None
        self._named: list[Integers] = [NOTHING]
        """The URL keys of all the entries so far."""
        self._changes: dict[int, list[bytes]] = {}
        """The `_Changes` to each earlier segment, compressed, as link rank changes every entry in a full build."""
        self._doomed: set[int] = set()

    def expect(self, keys: Integers) -> None:
        """Hear beforehand which URL keys the index will have.

        The pages that share a segment with one that has gone are then `pending`, so that `finish` need not write them
        again by itself. That would not do with a sentence model, whose vectors are too dear to make twice.
        """
        if (earlier := self._earlier) is not None and not self.config.model:
            self._doomed = {
                number
                for number, table in enumerate(earlier.tables)
                if not arrays.isin(table.columns["key"], keys).all()
            }

    def pending(self, entries: Sequence[Entry]) -> list[int]:
        """Take in some pages, and give the places of those that need a `Draft`. They may come a part at a time."""
        if (earlier := self._earlier) is None:
            return list(range(len(entries)))
        self._named.append(keys := np.array([urls.key(entry.url) for entry in entries], np.int64))
        pending, digests, changes = [], earlier.columns["digest"], defaultdict[int, _Changes](dict)
        for place, (entry, page) in enumerate(zip(entries, earlier.pages_of(keys).tolist(), strict=True)):
            if page < 0:
                pending.append(place)
                continue
            segment, row = earlier.locate(page)
            if earlier.packed_entry(segment, row) != (new := packed(entry)) or segment in self._doomed:
                is_same_text = segment not in self._doomed and digests.item(page) == digest(entry)
                changes[segment][row] = new if is_same_text else b""
                pending += [] if is_same_text else [place]
        self._note(changes)
        return pending

    def finish(
        self, folder: Path, link: Link = os.link, removed: Collection[int] | None = None, *, quickly: bool = False
    ) -> set[int]:
        """Complete an index whose `SEGMENTS_FOLDER` holds the segments of all the drafts, and nothing else.

        The pages that `pending` was not given have gone, unless the URL keys of those `removed` are given: then the
        others stay. That needs a previous index with the same `index_config`. Nothing is left of a page that has gone,
        in any edition, but `quickly` writes no large segment again for that. This gives the keys of what then lingers.
        """
        assert self._earlier is not None or removed is None, "only a full build can change the configuration"
        (parent := folder / SEGMENTS_FOLDER).mkdir(parents=True, exist_ok=True)
        new = sorted(parent.iterdir())
        gone = self._kill(removed)
        spared = {source for source in gone if quickly and _text_bytes(source) >= _SMALL_BYTES}
        kept, worn = self._link_earlier(parent, link, gone.keys() - spared)
        segments = [*kept, *new]
        if rewritten := [*worn, *_worth_merging(segments)]:
            merged = write_segments(folder / "merging", _live_drafts(rewritten), self.config)
            for segment in rewritten:
                shutil.rmtree(segment)
            segments = [segment for segment in segments if segment not in rewritten]
            segments += [segment.rename(parent / segment.name) for segment in merged]
            (folder / "merging").rmdir()
        (folder / THESAURUS_FILE).write_bytes(msgspec.msgpack.encode(Thesaurus.of(self._lexicon)))
        (folder / HEADER_FILE).write_bytes(msgspec.json.encode(Header(self.config, [each.name for each in segments])))
        return {key for source in spared for key in gone[source]}

    def _kill(self, removed: Collection[int] | None) -> dict[Path, list[int]]:
        """Kill the rows of the pages that have gone, and give their URL keys by segment."""
        gone, changes = defaultdict[Path, list[int]](list), defaultdict[int, _Changes](dict)
        if (earlier := self._earlier) is not None:
            held = earlier.columns["key"]
            suspects = np.arange(len(held)) if removed is None else arrays.isin(held, list(removed)).nonzero()[0]
            for page in suspects[~arrays.isin(held[suspects], np.concatenate(self._named))].tolist():
                segment, row = earlier.locate(page)
                changes[segment][row] = b""
                gone[earlier.folders[segment]].append(held.item(page))
        self._note(changes)
        return gone

    def _note(self, changes: Mapping[int, _Changes]) -> None:
        for segment, rows in changes.items():
            self._changes.setdefault(segment, []).append(zstd.compress(msgspec.msgpack.encode(rows)))

    def _link_earlier(self, parent: Path, link: Link, purged: set[Path]) -> tuple[list[Path], list[Path]]:
        """Link the earlier segments that have live rows. Gives those that can stay, and those to write again."""
        kept: list[Path] = []
        worn: list[Path] = []
        earlier = zip(self._earlier.folders, self._earlier.tables, strict=True) if self._earlier is not None else ()
        for number, (source, table) in enumerate(earlier):
            if changes := self._changes.get(number):
                table = _changed(table, changes)
            if not (live := np.count_nonzero(table.columns["digest"])):
                continue
            (target := parent / source.name).mkdir()
            for file in source.iterdir():
                if changes and file.name == TABLE_FILE:
                    arrays.save(target / TABLE_FILE, table)
                else:
                    link(file, target / file.name)
            (worn if source in purged or live < _LEAST_LIVE_SHARE * len(table) else kept).append(target)
        return kept, worn


def _changed(table: Table, compressed: list[bytes]) -> Table:
    old, changes = Blocks(table.entries), _Changes()
    for each in compressed:
        changes |= msgspec.msgpack.decode(zstd.decompress(each), type=_Changes)
    entries = (changes.get(row, old[row]) for row in range(len(table)))
    return Table.of(table.columns["key"].tolist(), [unpacked(entry) if entry else None for entry in entries])


def _worth_merging(segments: list[Path]) -> list[Path]:
    """The small segments, once there are several, but for any that is far larger than those below it together.

    Sizes then grow geometrically, so a page is written again only a logarithmic number of times.
    """
    sizes = {segment: _text_bytes(segment) for segment in segments}
    small = sorted((segment for segment in segments if sizes[segment] < _SMALL_BYTES), key=sizes.__getitem__)
    while len(small) > _MOST_SMALL and sizes[small[-1]] > _GROWTH * sum(map(sizes.__getitem__, small[:-1])):
        small.pop()
    return [segment for segment in segments if segment in small] if len(small) > _MOST_SMALL else []


def _text_bytes(segment: Path) -> int:
    return (segment / TEXTS_FILE).stat().st_size


def _live_drafts(segments: list[Path]) -> Iterator[Draft]:
    """A segment stores all that it was made from, so it can be written again without the archive."""
    for folder in segments:
        table = arrays.load(folder / TABLE_FILE, Table)
        vectors = unit_vectors(arrays.load(folder / VECTORS_FILE, SegmentVectors).rows)
        entries, texts = Blocks(table.entries), Texts(folder / TEXTS_FILE)
        for row in table.columns["digest"].nonzero()[0].tolist():
            yield Draft(unpacked(entries[row]), texts.content(row), vectors[row])
