"""Keep the archive within its budget, by dropping only the records that later ones have superseded."""

import logging
from collections import defaultdict
from pathlib import Path

from gleanery.fetch.options import MIB
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.parse.recorder import Recorder
from gleanery.store import archive, warc
from gleanery.store.archive import Source

log = logging.getLogger(__name__)

SMALL_FILES = 100
"""A live engine seals a file at every build. Past this many small ones, they are joined."""


def compact(spool: Path, cache: ParseCache) -> None:
    """New files are sealed before the old ones go, so a crash leaves at worst a record twice."""
    options = cache.options
    sources = archive.sources(cache.store)
    excess = sum(source.size for source in sources) - options.budget_mib * MIB
    small = {source for source in sources if source.size < options.file_mib * MIB / 10}
    joins_small = len(small) > SMALL_FILES
    if excess <= 0 and not joins_small:
        return

    needed: defaultdict[Source, set[int]] = defaultdict(set)
    for item in UrlHistories(cache).needed():
        needed[item.source].add(item.position)
    recorder = Recorder(spool, cache)
    rewritten = []
    for source in cache.ready():
        items = list(cache.summaries(source))
        kept = {item.position: item for item in items if excess <= 0 or item.position in needed[source]}
        if len(kept) < len(items) or (joins_small and source in small):
            excess -= source.size - _copy(source, kept, cache, recorder)
            rewritten.append(source.name)
    recorder.seal()
    cache.store.delete(rewritten)
    cache.tidy()
    if excess > 0:
        log.warning("The archive is %.1f MiB over archive.budget_mib, and holds only current pages.", excess / MIB)


def _copy(source: Source, kept: dict[int, CachedParse], cache: ParseCache, recorder: Recorder) -> int:
    size = 0
    for position, record in enumerate(archive.records(cache.store.open(source.name), source.name)):
        if item := kept.get(position):
            recorder.add(encoded := warc.encode(record), cache.reading(item))
            size += len(encoded)
    return size
