"""Rewrite archive files without some of their records: superseded ones to make room, or a URL's to erase it."""

import logging
import shutil
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from gleanery import urls
from gleanery.fetch.options import MIB
from gleanery.parse.backlog import report_damage
from gleanery.parse.cache import FOLDER, CachedParse, DamagedCacheError, ParseCache, ParseCacheWriter
from gleanery.parse.history import UrlHistories, editions
from gleanery.parse.record_table import RecordTable
from gleanery.runners.batches import batches
from gleanery.store import archive, warc
from gleanery.store.archive import Source
from gleanery.store.folder import Folder

log = logging.getLogger(__name__)

SMALL_FILES = 32
"""A live engine seals a file at every build and every push. Past this many small ones, they are joined."""
_RECORDS_AT_ONCE = 20_000


def compact(spool: Path, cache: ParseCache, reserve: int = 0) -> None:
    """Keep the archive and its parsed form within their budget, and `reserve` bytes free for the next snapshot."""
    # After damage to the cache, the next build parses that file again, and the next compaction goes on from there.
    with Folder(spool.parent).building(), suppress(DamagedCacheError):
        drop_superseded(spool, cache, reserve)
        join_small_files(cache, cache.ready())


def erase(cache: ParseCache, keys: Collection[int]) -> None:
    """Cut out every record of these URLs, from the files that have been parsed."""
    for source in cache.ready() if keys else ():
        if np.isin(cache.table(source)["key"], list(keys)).any():
            _rewrite(cache, [source], lambda item: urls.key(item.summary.url) not in keys)


def drop_superseded(spool: Path, cache: ParseCache, reserve: int = 0) -> None:
    """The oldest first, and a file at a time, so that it works on a disk that is nearly full."""

    def over_budget() -> float:
        used = sum(size for folder in (archive.FOLDER, FOLDER) for size in cache.store.sizes(folder).values())
        return used - cache.options.budget_mib * MIB

    def is_short_of_room() -> bool:
        return over_budget() > 0 or shutil.disk_usage(spool.parent).free < cache.options.min_free_mib * MIB + reserve

    if not is_short_of_room():
        return
    needed: defaultdict[Source, array[int]] = defaultdict(lambda: array("q"))
    histories = (UrlHistories(cache, some.read()) for some in RecordTable.of(cache).by_key(_RECORDS_AT_ONCE))
    for items in chain(map(UrlHistories.needed, histories), editions(cache, cache.removed).values()):
        for item in items:
            needed[item.source].append(item.span[0])
    superseded = [source for source in cache.ready() if len(set(needed[source])) < len(cache.table(source))]
    for source in _whole(cache, superseded):
        starts = set(needed[source])
        _rewrite(cache, [source], lambda item: item.span[0] in starts)  # noqa: B023 (it is called at once)
        if not is_short_of_room():
            return
    if (excess := over_budget()) > 0:
        log.warning("The archive is %.1f MiB over archive.budget_mib, and holds only current pages.", excess / MIB)


def join_small_files(cache: ParseCache, sources: list[Source]) -> list[Source]:
    """Give the files that then hold the same records."""

    def kind(source: Source) -> tuple[int, bool, bool]:
        return source.era, source.is_crawled, source.is_imported

    limit, files = cache.options.file_mib * MIB, set(sources)
    small = [source for source in sources if source.size < limit / 10]
    for _, alike in groupby(sorted(_whole(cache, small), key=kind) if len(small) > SMALL_FILES else (), kind):
        for batch in batches(alike, lambda source: source.size, limit):
            if len(batch) > 1:
                files = files - set(batch) | {_rewrite(cache, batch, lambda _: True)}
    return sorted(files)


def _whole(cache: ParseCache, sources: list[Source]) -> Iterator[Source]:
    """A damaged file is left as it is, for whoever wants to mend it, and so is what was parsed before the damage."""
    damaged = cache.damaged()
    for source in (source for source in sources if source not in damaged):
        if places := sum(not member.content for member in warc.members(cache.store.read(source.name))):
            report_damage(cache, source, places)
        else:
            yield source


def _rewrite(cache: ParseCache, sources: list[Source], is_kept: Callable[[CachedParse], bool]) -> Source:
    """Put one file in the place of some. It is sealed before they go, so a crash leaves at worst a record twice.

    Only the unwanted records are cut out. All other bytes are copied as they are, even damaged ones.
    """
    content, writer, kept = bytearray(), ParseCacheWriter(cache), 0
    damaged_places = sum(places for source, places in cache.damaged().items() if source in sources)
    for source in sources:
        data = cache.store.read(source.name)
        copied_to = next(warc.members(data)).end if content else 0  # one header is enough
        for item in cache.summaries(source):
            start, end = item.span
            content += data[copied_to:start]
            if is_kept(item):
                writer.add(cache.result(item), (len(content), len(content) + end - start))
                content += data[start:end]
                kept += 1
            copied_to = end
        content += data[copied_to:]
    successor = Source(sources[-1].successor(), len(content))
    writer.finish(successor)
    if kept or damaged_places or len(sources) > 1:
        cache.store.write(successor.name, bytes(content))
    else:
        cache.forget(successor)
    if damaged_places:
        cache.note_damage(successor, damaged_places)
    cache.store.delete([source.name for source in sources])
    cache.forget(*sources)
    return successor
