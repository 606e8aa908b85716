"""Parse the archive files that have no shelf: imports, what a crash left, and everything after an upgrade."""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence

from gleanery.parse.cache import ParseCache, ParseCacheWriter
from gleanery.parse.summary import ParseResult, unreadable
from gleanery.records import Capture
from gleanery.runners.batches import batches
from gleanery.runners.batching import run_each
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.store import archive
from gleanery.store.archive import Source
from gleanery.store.warc import Record

BATCH_BYTES = 1 << 20
RECORD_BYTES = 8 << 10
"""What a record costs to parse besides its body, as the bytes that would cost the same."""

_Parsers = Workers[Sequence[Record], list[ParseResult]]


async def catch_up(cache: ParseCache, sources: Iterable[Source], processes: int | None = None) -> None:
    async with Workers(cache.parse_config.reader, processes) as parsers:
        for source in sources:
            await _fill(cache, source, parsers)


async def _fill(cache: ParseCache, source: Source, parsers: _Parsers) -> None:
    shelf = ParseCacheWriter(cache)
    pending: deque[asyncio.Task[list[ParseResult]]] = deque()
    try:
        for batch in batches(archive.records(cache.store.open(source.name), source.name), _weight, BATCH_BYTES):
            pending.append(asyncio.create_task(_read(batch, parsers, cache.options.parse_timeout)))
            if len(pending) > 2 * parsers.size:
                shelf.extend(await pending.popleft())
        while pending:
            shelf.extend(await pending.popleft())
    finally:
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)
    shelf.finish(source)


async def _read(batch: Sequence[Record], parsers: _Parsers, timeout: float) -> list[ParseResult]:
    results = zip(batch, await run_each(parsers, batch, timeout), strict=True)
    return [unreadable(record, result) if isinstance(result, WorkerLost) else result for record, result in results]


def _weight(record: Record) -> int:
    return RECORD_BYTES + (len(record.body) if isinstance(record, Capture) else 0)
