"""The readings of each archive file, cached as two files: summaries to load at once, and parts to seek in."""

import asyncio
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self, TypeVar

from msgspec import msgpack

from gleanery.reading.options import ArchiveOptions
from gleanery.reading.recipe import Recipe
from gleanery.reading.summary import Parts, Reading, Summary, unpack, unreadable
from gleanery.records import Capture, Page
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.store import archive
from gleanery.store.folder import Folder, replace_file, sync
from gleanery.store.warc import Record

T = TypeVar("T")

BATCH_RECORDS = 64
BATCH_BYTES = 2 << 20
OPEN_FILES = 32

_Bounds = tuple[int, int, int, int]


class Shelved(NamedTuple):
    """A summary, and where its parts are."""

    summary: Summary
    source: Path
    """The archive file."""
    position: int
    """Among that file's records."""
    bounds: _Bounds


class ShelfWriter:
    def __init__(self, folder: Path, source: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._source = source
        self._parts_path = _parts_path(folder, source)
        self._parts = self._parts_path.open("wb")
        self._end = 0
        self._index: list[tuple[Summary, _Bounds]] = []

    def extend(self, readings: Iterable[Reading]) -> None:
        for summary, parts in readings:
            anchors = self._end + len(parts.links)
            page = anchors + len(parts.anchors)
            self._index.append((summary, (self._end, anchors, page, page + len(parts.page))))
            self._end += self._parts.write(b"".join(parts))

    def finish(self) -> None:
        """The summaries are written last, so their presence shows that the shelf is whole."""
        self._parts.close()
        sync(self._parts_path)
        replace_file(_index_path(self._parts_path.parent, self._source), msgpack.encode(self._index))


class Shelves:
    def __init__(self, folder: Folder, recipe: Recipe, options: ArchiveOptions) -> None:
        self.archive = folder.archive
        self.options = options
        self.recipe = recipe
        self._folder = folder.derived / recipe.name
        self._open: dict[Path, BinaryIO] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def writer(self, source: Path) -> ShelfWriter:
        return ShelfWriter(self._folder, source)

    def ready(self) -> list[Path]:
        """The archive files that have been read."""
        return [source for source in archive.files(self.archive) if _index_path(self._folder, source).exists()]

    async def catch_up(self, sources: Iterable[Path]) -> None:
        """Parse those of these archive files that have no shelf."""
        async with Workers(self.recipe.reader) as workers:
            for source in sources:
                if not _index_path(self._folder, source).exists():
                    await self._fill(source, workers)

    def tidy(self) -> None:
        """Remove what other recipes made, and the shelves of files that are gone."""
        for other in self._folder.parent.glob("readings-*"):
            if other != self._folder:
                shutil.rmtree(other)
        wanted = {
            path
            for source in self.ready()
            for path in (_index_path(self._folder, source), _parts_path(self._folder, source))
        }
        for path in set(self._folder.glob("*")) - wanted:
            path.unlink()

    def summaries(self, source: Path) -> Iterator[Shelved]:
        index = msgpack.decode(_index_path(self._folder, source).read_bytes(), type=list[tuple[Summary, _Bounds]])
        return (Shelved(summary, source, position, bounds) for position, (summary, bounds) in enumerate(index))

    def reading(self, item: Shelved) -> Reading:
        return Reading(item.summary, Parts(*(self._part(item, number) for number in range(3))))

    def links(self, item: Shelved) -> bytes:
        return self._part(item, 0)

    def anchors(self, item: Shelved) -> list[str]:
        return unpack(self._part(item, 1), list[str])

    def page(self, item: Shelved) -> Page:
        return self.fields(item, Page)

    def fields(self, item: Shelved, shape: type[T]) -> T:
        """Only the fields of the page that `shape` has, which is faster than all of them."""
        return unpack(self._part(item, 2), shape)

    def _part(self, item: Shelved, number: int) -> bytes:
        if (file := self._open.get(item.source)) is None:
            if len(self._open) >= OPEN_FILES:
                self._open.pop(next(iter(self._open))).close()
            file = self._open[item.source] = _parts_path(self._folder, item.source).open("rb", buffering=0)
        start, end = item.bounds[number : number + 2]
        file.seek(start)
        return file.read(end - start)

    async def _fill(self, source: Path, workers: Workers[Sequence[Record], list[Reading]]) -> None:
        shelf = self.writer(source)
        pending: deque[asyncio.Task[list[Reading]]] = deque()
        try:
            for batch in _batches(archive.records(source)):
                pending.append(asyncio.create_task(self._read(batch, workers)))
                if len(pending) > 2 * workers.size:
                    shelf.extend(await pending.popleft())
            while pending:
                shelf.extend(await pending.popleft())
        finally:
            for task in pending:
                task.cancel()
            await asyncio.gather(*pending, return_exceptions=True)
        shelf.finish()

    async def _read(self, batch: Sequence[Record], workers: Workers[Sequence[Record], list[Reading]]) -> list[Reading]:
        try:
            return await workers.run(batch, self.options.parse_timeout)
        except WorkerLost as error:
            if len(batch) > 1:
                return [reading for record in batch for reading in await self._read([record], workers)]
            [record] = batch
            return [unreadable(record, error)]


def _index_path(folder: Path, source: Path) -> Path:
    """The size is in the name, so that a file that was cut short is read again."""
    return folder / f"{source.name}.{source.stat().st_size}.summaries"


def _parts_path(folder: Path, source: Path) -> Path:
    return folder / f"{source.name}.parts"


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.body) if isinstance(record, Capture) else 0
        if len(batch) == BATCH_RECORDS or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
