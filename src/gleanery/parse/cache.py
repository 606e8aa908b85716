"""The parse cache keeps the results for each archive file in two files of its own.

The `.parts` file holds each page's links, anchors and text, and is named for the first stage's version. The
`.summaries` file is named for both stages' versions. It opens with a table, so that the records of a few URLs or hosts
can be read without the rest. Every piece ends in a checksum, and a file that fails one is deleted, to be made again.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import Raw, msgpack
from numpy.typing import NDArray

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.parse.config import ParseConfig
from gleanery.parse.options import ArchiveOptions
from gleanery.parse.summary import ParseResult, Parts, Summary, host_key, unpack
from gleanery.records import Page
from gleanery.serialization import CHECKSUM_BYTES, with_checksum, without_checksum
from gleanery.store import archive
from gleanery.store.archive import Source
from gleanery.store.files import Store

T = TypeVar("T")

FOLDER = "derived/parsed"

Span = tuple[int, int]
"""Where a record starts and ends in its archive file."""
_Bounds = tuple[int, int, int, int]

RECORD = np.dtype([("key", "<i8"), ("host", "<i8"), ("source", "<i4"), ("size", "<u4"), ("start", "<i8")])
"""The keys of a record's URL and host, the number of its archive file, and where its summary lies."""
Rows = NDArray[np.void]

_ROW = np.dtype([("key", "<i8"), ("host", "<i8"), ("end", "<i8")])
_COUNT_BYTES = 8
_GAP_WORTH_READING = 20_000
"""Reading past so many bytes is no slower than asking again."""
_RELEASED_FOLDER = "derived/readings"
_SUMMARY = msgpack.Decoder(tuple[Summary, _Bounds, Span])


class DamagedCacheError(GleaneryError):
    """A cached file failed its checksum and was deleted. The work can be begun again."""


class CacheLocation(NamedTuple):
    """A location says where a page's parts are. It is small, to be handed to tasks."""

    file: str
    bounds: _Bounds

    @property
    def size(self) -> int:
        return self.bounds[-1] - self.bounds[0]


class CachedParse(NamedTuple):
    """This is one record's summary, with the places of its parts and of the record itself."""

    summary: Summary
    place: CacheLocation
    source: Source
    span: Span


@dataclass(frozen=True, slots=True)
class ParseCache:
    """The cache holds the parsed form of a project's archive."""

    store: Store
    parse_config: ParseConfig
    options: ArchiveOptions
    removed: tuple[int, ...] = ()
    """The URL keys of removed pages. Compaction keeps their editions, by which their copies are known."""

    def ready(self) -> list[Source]:
        """The archive files that have been parsed, oldest first."""
        return [source for source, is_ready in self._readiness().items() if is_ready]

    def unread(self) -> list[Source]:
        return [source for source, is_ready in self._readiness().items() if not is_ready]

    def damaged(self) -> dict[Source, int]:
        """The archive files in which damage has been found, with the number of places."""
        cached = self.store.sizes(FOLDER)
        notes = {source: f"{self.stem(source)}.damaged" for source in archive.sources(self.store)}
        return {source: int(cached[name]) for source, name in notes.items() if name in cached}

    def note_damage(self, source: Source, places: int) -> None:
        """The note's length is the count, so a listing tells it."""
        self.store.write(f"{self.stem(source)}.damaged", b"!" * places)

    def tidy(self) -> None:
        """Remove what other versions made, and the cache of files that are gone."""
        readiness = {self.stem(source): (source, is_ready) for source, is_ready in self._readiness().items()}

        def is_wanted(name: str) -> bool:
            if (found := readiness.get(name.partition("+")[0].removesuffix(".parts").removesuffix(".damaged"))) is None:
                return False
            source, is_ready = found
            return not (is_ready and "+" in name) or name == self.names(source)[0]

        unwanted = [name for name in self.store.sizes(FOLDER) if not is_wanted(name)]
        self.store.delete([*unwanted, *self.store.sizes(_RELEASED_FOLDER)])

    def forget(self, *sources: Source) -> None:
        self._forget(*map(self.stem, sources))

    def stem(self, source: Source) -> str:
        """It holds the file's size, so that a file that was cut short is parsed again."""
        return f"{FOLDER}/{self.parse_config.extraction_version}/{source.name.rpartition('/')[2]}.{source.size}"

    def names(self, source: Source) -> tuple[str, str]:
        """The names of the files that hold a source's summaries and its parts."""
        stem = self.stem(source)
        return f"{stem}+{self.parse_config.analysis_version}.summaries", f"{stem}.parts"

    def summaries(self, source: Source, keys: Collection[int] | None = None) -> Iterator[CachedParse]:
        """The summaries of all a file's records, or only of those with one of these URL keys."""
        table = self.table(source)
        return self.summaries_at(source, table if keys is None else table[np.isin(table["key"], list(keys))])

    def summaries_at(self, source: Source, rows: Rows) -> Iterator[CachedParse]:
        """The summaries at some rows of a file's `table`."""
        name, parts = self.names(source)
        for packed in self._packed_summaries(name, rows):
            summary, bounds, span = _SUMMARY.decode(packed)
            yield CachedParse(summary, CacheLocation(parts, bounds), source, span)

    def table(self, source: Source) -> Rows:
        """A `RECORD` for each of a file's records, with no number for the file."""
        return self._table(self.names(source)[0])

    def extracted(self, source: Source) -> list[CachedParse] | None:
        """A file's summaries without their facts, if only the second stage is out of date."""
        cached, parts = self.store.sizes(FOLDER), self.names(source)[1]
        name = next((name for name in cached if name.startswith(f"{self.stem(source)}+")), None)
        if name is None or parts not in cached:
            return None
        items = []
        for packed in self._packed_summaries(name, self._table(name)):
            fields, bounds, span = msgpack.decode(packed, type=tuple[list[Raw], _Bounds, Span])
            summary = msgpack.decode(msgpack.encode(fields[:-1]), type=Summary)
            items.append(CachedParse(summary, CacheLocation(parts, bounds), source, span))
        return items

    def write_summaries(self, source: Source, items: Iterable[tuple[Summary, _Bounds, Span]]) -> None:
        rows, pieces, end = [], [], 0
        for item in items:
            pieces.append(with_checksum(msgpack.encode(item)))
            end += len(pieces[-1])
            rows.append((urls.key(item[0].url), host_key(urls.host(item[0].url)), end))
        table = with_checksum(np.array(rows, _ROW).tobytes())
        count = with_checksum(len(table).to_bytes(_COUNT_BYTES))
        self.store.write(self.names(source)[0], b"".join([count, table, *pieces]))

    def result(self, item: CachedParse) -> ParseResult:
        parts = (self._part(item.place, number) for number in range(len(Parts._fields)))
        return ParseResult(item.summary, Parts(*parts))

    def links(self, place: CacheLocation) -> bytes:
        return self._part(place, 0)

    def anchors(self, place: CacheLocation) -> list[str]:
        return unpack(self._part(place, 1), list[str])

    def page(self, place: CacheLocation) -> Page:
        return self.fields(place, Page)

    def fields(self, place: CacheLocation, shape: type[T]) -> T:
        """Read only the fields of the page that `shape` has, which is faster than all of them."""
        return unpack(self._part(place, 2), shape)

    def _readiness(self) -> dict[Source, bool]:
        cached = self.store.sizes(FOLDER)
        return {source: all(name in cached for name in self.names(source)) for source in archive.sources(self.store)}

    def _table(self, name: str) -> Rows:
        start = _COUNT_BYTES + CHECKSUM_BYTES
        end = start + int.from_bytes(self._read(name, 0, start))
        stored = np.frombuffer(self._read(name, start, end), _ROW)
        table = np.zeros(len(stored), RECORD)
        table["key"], table["host"], table["size"] = stored["key"], stored["host"], np.diff(stored["end"], prepend=0)
        table["start"] = end + stored["end"] - table["size"]
        return table

    def _packed_summaries(self, name: str, rows: Rows) -> Iterator[bytes]:
        starts, ends = rows["start"].tolist(), (rows["start"] + rows["size"]).tolist()
        first, last = min(starts, default=0), max(ends, default=0)
        if last - first >= len(rows) * _GAP_WORTH_READING:
            return map(partial(self._read, name), starts, ends)
        stretch = self._range(name, first, last)
        return (
            self._checked(name, stretch[start - first : end - first]) for start, end in zip(starts, ends, strict=True)
        )

    def _part(self, place: CacheLocation, number: int) -> bytes:
        start, end = place.bounds[number : number + 2]
        return self._read(place.file, start, end) if end > start else b""

    def _read(self, name: str, start: int, end: int) -> bytes:
        return self._checked(name, self._range(name, start, end))

    def _range(self, name: str, start: int, end: int) -> bytes:
        try:
            return self.store.read_range(name, start, end)
        except FileNotFoundError:  # another task has just found it damaged
            return b""

    def _checked(self, name: str, piece: bytes) -> bytes:
        if (content := without_checksum(piece)) is None:
            self._forget(name.partition("+")[0].removesuffix(".parts"))
            raise DamagedCacheError(f"{name} was damaged. It is only a cache: run the same command again.")
        return content

    def _forget(self, *stems: str) -> None:
        prefixes = tuple(f"{stem}{mark}" for stem in stems for mark in ".+")
        self.store.delete([name for name in self.store.sizes(FOLDER) if name.startswith(prefixes)])


class ParseCacheWriter:
    """A writer gathers the results for one archive file, and stores them when the file is complete."""

    def __init__(self, cache: ParseCache) -> None:
        self._cache = cache
        self._draft = cache.store.draft()
        self._parts = self._draft.open("wb")
        self._end = 0
        self._items: list[tuple[Summary, _Bounds, Span]] = []

    def add(self, result: ParseResult, span: Span) -> None:
        links, anchors, page = (with_checksum(part) if part else b"" for part in result.parts)
        start, self._end = self._end, self._end + self._parts.write(links + anchors + page)
        self._items.append((result.summary, (start, start + len(links), self._end - len(page), self._end), span))

    def finish(self, source: Source) -> None:
        """The summaries are written last, so their presence shows that the parts are whole."""
        self._parts.close()
        self._cache.store.keep(self._draft, self._cache.names(source)[1])
        self._cache.write_summaries(source, self._items)
