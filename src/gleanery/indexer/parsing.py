"""The first step of a build parses the archive files that are new to the cache."""

import logging
from collections.abc import Callable
from functools import partial
from math import ceil
from typing import TypeVar

from gleanery.indexer.tasks import Tasks
from gleanery.parse.backlog import catch_up
from gleanery.parse.cache import DamagedCacheError, ParseCache
from gleanery.runners.runner import run
from gleanery.runners.workers import cores
from gleanery.store import archive
from gleanery.store.archive import Source
from gleanery.store.depot import LostFileError

log = logging.getLogger(__name__)

T = TypeVar("T")

_FILES_NAMED = 10


def with_parsed_archive(cache: ParseCache, tasks: Tasks, work: Callable[[], T]) -> T:
    """Parse, and do the work. If that meets damage in the cache, parse the file again and repeat it."""
    for _ in range(len(archive.sources(cache.store)) + 1):
        _parse(cache, tasks)
        try:
            return work()
        except LostFileError:
            tasks.forget()  # their results may name it
        except DamagedCacheError:
            continue
    return work()


def _parse(cache: ParseCache, tasks: Tasks) -> None:
    unread = sorted(cache.unread(), key=lambda source: source.size, reverse=True)
    tasks.begin("Parsing the archive")
    found = tasks.runner.map(partial(_parse_file, cache, len(unread)), unread, tasks.ticker(len(unread)))
    problems = [line for lines in found for line in lines]
    for line in problems[:_FILES_NAMED]:
        log.warning("Could not read %s", line)
    if len(problems) > _FILES_NAMED:
        log.warning(
            "Could not read %d more imported files. `gleanery why` tells of each.", len(problems) - _FILES_NAMED
        )


def _parse_file(cache: ParseCache, file_count: int, source: Source) -> list[str]:
    """Gives the unreadable imports in it. Where files are too few to keep the cores busy, each takes several."""
    run(catch_up(cache, [source], processes=min(cores(), ceil(2 * cores() / file_count))))
    summaries = (item.summary for item in cache.summaries(source)) if source.is_imported else ()
    return [f"{each.url} ({each.rejection})." for each in summaries if each.kind == "file" and each.facts is None]
