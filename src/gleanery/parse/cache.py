"""The readings of each archive file, cached as two files: summaries to load at once, and parts to seek in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from msgspec import DecodeError, msgpack

from gleanery.errors import FormatError
from gleanery.parse.config import ParseConfig
from gleanery.parse.options import ArchiveOptions
from gleanery.parse.summary import ParseResult, Parts, Summary, unpack
from gleanery.records import Page
from gleanery.store import archive
from gleanery.store.archive import Source
from gleanery.store.files import Store

T = TypeVar("T")

FOLDER = "derived/readings"

_Bounds = tuple[int, int, int, int]


class CacheLocation(NamedTuple):
    """Where a reading's parts are. It is small, to be handed to tasks."""

    file: str
    bounds: _Bounds

    @property
    def size(self) -> int:
        return self.bounds[-1] - self.bounds[0]


class CachedParse(NamedTuple):
    summary: Summary
    place: CacheLocation
    source: Source
    position: int
    """Among the source's records."""


@dataclass(frozen=True, slots=True)
class ParseCache:
    store: Store
    parse_config: ParseConfig
    options: ArchiveOptions

    def ready(self) -> list[Source]:
        """The archive files that have been read."""
        shelved = self.store.sizes(FOLDER)
        return [source for source in archive.sources(self.store) if self.names(source)[0] in shelved]

    def unread(self) -> list[Source]:
        ready = set(self.ready())
        return [source for source in archive.sources(self.store) if source not in ready]

    def tidy(self) -> None:
        """Remove what other recipes made, and the cache of files that are gone."""
        wanted = {name for source in self.ready() for name in self.names(source)}
        self.store.delete([name for name in self.store.sizes(FOLDER) if name not in wanted])

    def names(self, source: Source) -> tuple[str, str]:
        """Of its summaries and its parts. They hold its size, so that a file that was cut short is read again."""
        stem = f"{FOLDER}/{self.parse_config.name}/{source.name.rpartition('/')[2]}.{source.size}"
        return f"{stem}.summaries", f"{stem}.parts"

    def summaries(self, source: Source) -> Iterator[CachedParse]:
        summaries, parts = self.names(source)
        try:
            index = msgpack.decode(self.store.read(summaries), type=list[tuple[Summary, _Bounds]])
        except DecodeError as error:
            raise FormatError(
                f"{summaries} is damaged. It is only a cache: delete `derived`, and try again."
            ) from error
        for position, (summary, bounds) in enumerate(index):
            yield CachedParse(summary, CacheLocation(parts, bounds), source, position)

    def reading(self, item: CachedParse) -> ParseResult:
        return ParseResult(
            item.summary, Parts(*(self._part(item.place, number) for number in range(len(Parts._fields))))
        )

    def links(self, place: CacheLocation) -> bytes:
        return self._part(place, 0)

    def anchors(self, place: CacheLocation) -> list[str]:
        return unpack(self._part(place, 1), list[str])

    def page(self, place: CacheLocation) -> Page:
        return self.fields(place, Page)

    def fields(self, place: CacheLocation, shape: type[T]) -> T:
        """Only the fields of the page that `shape` has, which is faster than all of them."""
        return unpack(self._part(place, 2), shape)

    def _part(self, place: CacheLocation, number: int) -> bytes:
        start, end = place.bounds[number : number + 2]
        return self.store.read_range(place.file, start, end) if end > start else b""


class ParseCacheWriter:
    def __init__(self, cache: ParseCache) -> None:
        self._cache = cache
        self._draft = cache.store.draft()
        self._parts = self._draft.open("wb")
        self._end = 0
        self._index: list[tuple[Summary, _Bounds]] = []

    def extend(self, readings: Iterable[ParseResult]) -> None:
        for summary, parts in readings:
            anchors = self._end + len(parts.links)
            page = anchors + len(parts.anchors)
            self._index.append((summary, (self._end, anchors, page, page + len(parts.page))))
            self._end += self._parts.write(b"".join(parts))

    def finish(self, source: Source) -> None:
        """The summaries are written last, so their presence shows that the shelf is whole."""
        summaries, parts = self._cache.names(source)
        self._parts.close()
        self._cache.store.keep(self._draft, parts)
        self._cache.store.write(summaries, msgpack.encode(self._index))
