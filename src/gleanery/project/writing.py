"""The work that changes a project: crawl, import and build, each under the project's one lock."""

import asyncio
import errno
import sqlite3
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import GleaneryError, UsageError
from gleanery.reading.compaction import compact
from gleanery.reading.recipe import Recipe
from gleanery.reading.shelf import Shelves
from gleanery.settings.schema import Settings
from gleanery.settings.seeds import check_seeds
from gleanery.store import archive
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots
from gleanery.topic.definition import Mark, Topic, load_topics

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Progress
    from gleanery.crawl.plan import Plan

T = TypeVar("T")


@contextmanager
def writing(folder: Folder) -> Iterator[None]:
    """Take the lock, and mend what a crash left."""
    with disk_errors(folder), folder.writing():
        archive.recover(folder.archive)
        yield


@contextmanager
def disk_errors(folder: Folder) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(error)
        cause, path = getattr(error, "strerror", None) or error, getattr(error, "filename", None) or folder.root
        step = "Make room" if is_full else "Put that right"
        raise GleaneryError(
            f"Stopped at {path}: {cause}. What was saved is safe. {step}, and run the same command again."
        ) from error


def run(work: Coroutine[None, None, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(work)
    import uvloop

    return uvloop.run(work)


def shelves_of(folder: Folder, settings: Settings) -> Shelves:
    return Shelves(folder, Recipe(settings.archive.max_links, bool(settings.topics)), settings.archive)


def crawl_plan(folder: Folder, settings: Settings) -> "Plan":
    from gleanery.crawl.plan import Plan

    topics, marks = _topics(folder, settings)
    seeds = check_seeds([*settings.seeds, *(example for topic in topics for example in topic.examples)])
    if not seeds:
        raise UsageError(f"There is nowhere to start. Add a seed with `gleanery init {folder.root} --seed URL`.")
    options = replace(settings.crawl, scope=settings.crawl.scope or ("web" if topics else "site"))
    return Plan(tuple(seeds), topics, marks, options, settings.network, settings.archive)


async def crawl(
    folder: Folder, settings: Settings, refresh: bool, watch: Callable[["Progress"], object] | None
) -> "Progress":
    from gleanery.crawl.crawler import open_crawler

    plan = crawl_plan(folder, settings)
    with shelves_of(folder, settings) as shelves:
        async with open_crawler(plan, folder, shelves, refresh=refresh) as crawler:
            await crawler.run(watch)
        compact(shelves)
    return crawler.progress


def check_seeds_gave_pages(folder: Folder, settings: Settings, progress: "Progress") -> None:
    from gleanery.project.why import follow_redirects

    if not progress.fetched:
        reasons = "".join(
            f"\n  {seed}: {follow_redirects(folder, seed)}" for seed in crawl_plan(folder, settings).seeds[:20]
        )
        raise GleaneryError(f"No seed gave a page. Check these, or add others:{reasons}")


def build(folder: Folder, settings: Settings, force: bool = False) -> Manifest:
    from gleanery.build import pipeline
    from gleanery.build.plan import Plan

    topics, marks = _topics(folder, settings)
    plan = Plan(
        settings.seeds,
        topics,
        marks,
        settings.crawl.exclude,
        settings.build,
        settings.facets,
        settings.index,
        settings.search,
    )
    with shelves_of(folder, settings) as shelves:
        run(shelves.catch_up(archive.files(folder.archive)))
        return pipeline.build(shelves, Snapshots(folder.snapshots), plan, force=force)


def _topics(folder: Folder, settings: Settings) -> tuple[tuple[Topic, ...], tuple[Mark, ...]]:
    topics = load_topics(settings.topics, folder.root)
    names = {"", *(topic.name for topic in topics)}
    # A mark on a topic that has since been replaced says nothing of the others.
    marks = (
        Mark(urls.typed(mark.url) or mark.url, mark.on_topic, mark.topic)
        for mark in settings.marks
        if mark.topic in names
    )
    return topics, tuple(marks)
