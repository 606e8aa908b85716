"""Parse the archive files that are not in the cache: imports, what a crash left, and what an upgrade outdates."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from gleanery.parse.cache import CachedParse, DamagedCacheError, ParseCache, ParseCacheWriter, Span
from gleanery.parse.summary import ParseResult, unreadable
from gleanery.records import DOCUMENT_TYPE, Capture, Note
from gleanery.runners.batches import batches
from gleanery.runners.batching import run_each
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.store import archive, warc
from gleanery.store.archive import Source
from gleanery.store.warc import Record

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH_BYTES = 1 << 20
RECORD_BYTES = 8 << 10
"""What a record costs to parse besides its body, as the bytes that would cost the same."""

_Parsers = Workers[Sequence[Record], list[ParseResult]]


async def catch_up(cache: ParseCache, sources: Iterable[Source], processes: int | None = None) -> None:
    async with Workers(cache.parse_config.parser, processes) as parsers:
        for source in sources:
            if not _analyse_again(cache, source):
                await _parse_file(cache, source, parsers)


async def healing(cache: ParseCache, work: Callable[[], T]) -> T:
    """Catch up, and do some work that reads the cache. If that meets damage, parse the file again and repeat it."""
    for _ in archive.sources(cache.store):
        await catch_up(cache, cache.unread())
        with suppress(DamagedCacheError):
            return work()
    await catch_up(cache, cache.unread())
    return work()


def report_damage(cache: ParseCache, source: Source, places: int) -> None:
    cache.note_damage(source, places)
    log.warning(
        "%s is damaged or cut short in %d place(s). Its other records were read, and the file is left as it is. "
        "A crawl fetches the lost pages again; imported ones must be imported again.",
        source.name,
        places,
    )


def _analyse_again(cache: ParseCache, source: Source) -> bool:
    """Take only the second stage, if the first has been done. This is all that a project's first topic costs."""
    with suppress(DamagedCacheError):
        if (items := cache.extracted(source)) is not None:
            from gleanery.parse.analysis import analyse

            def analysed(batch: list[CachedParse]) -> Iterator[CachedParse]:
                extracted = [(item.summary, cache.page(item.place) if item.place.size else None) for item in batch]
                for item, summary in zip(batch, analyse(extracted, cache.parse_config.for_topics), strict=True):
                    yield item._replace(summary=summary)

            done = (
                item for batch in batches(items, lambda item: item.place.size, BATCH_BYTES) for item in analysed(batch)
            )
            cache.write_summaries(source, [(item.summary, item.place.bounds, item.span) for item in done])
            return True
    return False


async def _parse_file(cache: ParseCache, source: Source, parsers: _Parsers) -> None:
    writer, damaged_places = ParseCacheWriter(cache), 0
    pending: deque[asyncio.Task[list[tuple[ParseResult, Span]]]] = deque()

    def records() -> Iterator[tuple[Record, Span]]:
        nonlocal damaged_places
        for member in warc.members(cache.store.read(source.name)):
            damaged_places += not member.content
            yield from ((record, (member.start, member.end)) for record in warc.read(member))

    async def write_until(waiting: int) -> None:
        while len(pending) > waiting:
            for result, span in await pending.popleft():
                writer.add(result, span)

    try:
        for batch in batches(records(), _weight, BATCH_BYTES):
            pending.append(asyncio.create_task(_parse(batch, parsers, cache)))
            await write_until(2 * parsers.size)
        await write_until(0)
    finally:
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)
    writer.finish(source)
    if damaged_places:
        report_damage(cache, source, damaged_places)


async def _parse(
    batch: list[tuple[Record, Span]], parsers: _Parsers, cache: ParseCache
) -> list[tuple[ParseResult, Span]]:
    records = [record for record, _ in batch]
    is_plain = all(isinstance(record, Note) or record.header("content-type") == DOCUMENT_TYPE for record in records)
    # A push of a few records meets no parser that could crash or hang, and should not wait for a process to start.
    if is_plain and sum(map(_weight, batch)) < BATCH_BYTES:
        return list(zip(cache.parse_config.parser()(records), (span for _, span in batch), strict=True))
    results = await run_each(parsers, records, cache.options.parse_timeout)
    return [
        (unreadable(record, result) if isinstance(result, WorkerLost) else result, span)
        for (record, span), result in zip(batch, results, strict=True)
    ]


def _weight(item: tuple[Record, Span]) -> int:
    return RECORD_BYTES + (len(item[0].body) if isinstance(item[0], Capture) else 0)
