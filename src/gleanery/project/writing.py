"""The work that changes a project: crawl, import and build, each under the project's one lock."""

import asyncio
import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import GleaneryError, UsageError
from gleanery.parse.cache import ParseCache
from gleanery.parse.compaction import compact
from gleanery.parse.config import ParseConfig
from gleanery.runners.runner import open_cluster, open_runner, run
from gleanery.settings.schema import Settings
from gleanery.settings.seeds import check_seeds
from gleanery.store import archive
from gleanery.store.files import DRAFTS, open_store
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots
from gleanery.topic.definition import Mark, Topic, load_topics

if TYPE_CHECKING:
    from gleanery.crawl.config import CrawlConfig
    from gleanery.crawl.crawler import Progress

T = TypeVar("T")


@contextmanager
def writing(folder: Folder, settings: Settings) -> Iterator[ParseCache]:
    """Take the lock, and mend what a crash left."""
    settings.edge.refuse_on_edge()
    with disk_errors(folder), folder.writing():
        cache = cache_of(folder, settings)
        shutil.rmtree(folder.root / DRAFTS, ignore_errors=True)
        archive.recover(folder.archive, cache.store)
        cache.tidy()
        yield cache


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


def cache_of(folder: Folder, settings: Settings) -> ParseCache:
    parse_config = ParseConfig(settings.archive.max_links, for_topics=bool(settings.topics))
    return ParseCache(open_store(folder.root, settings.storage), parse_config, settings.archive)


def crawl_plan(folder: Folder, settings: Settings, needs_seeds: bool = True) -> "CrawlConfig":
    from gleanery.crawl.config import CrawlConfig

    settings.edge.refuse_on_edge()
    topics, marks = _topics(folder, settings)
    seeds = check_seeds([*settings.seeds, *(example for topic in topics for example in topic.examples)])
    if needs_seeds and not seeds:
        raise UsageError(f"There is nowhere to start. Add a seed with `gleanery init {folder.root} --seed URL`.")
    options = replace(settings.crawl, scope=settings.crawl.scope or ("web" if topics else "site"))
    return CrawlConfig(tuple(seeds), topics, marks, options, settings.network, settings.archive)


def crawl(
    folder: Folder, settings: Settings, refresh: bool, cluster: str | None, watch: Callable[["Progress"], object] | None
) -> "Progress":
    from gleanery.crawl.crawler import open_crawler

    async def work() -> "Progress":
        async with open_crawler(plan, folder, cache, refresh=refresh, cluster=workers) as crawler:
            await crawler.run(watch)
        return crawler.progress

    plan = crawl_plan(folder, settings)
    with writing(folder, settings) as cache, open_cluster(cluster) if cluster else nullcontext() as workers:
        progress = run(work())
        compact(folder.archive, cache)
    check_seeds_gave_pages(folder, settings, progress)
    return progress


def check_seeds_gave_pages(folder: Folder, settings: Settings, progress: "Progress") -> None:
    from gleanery.project.why import follow_redirects

    if not progress.fetched:
        reasons = "".join(
            f"\n  {seed}: {follow_redirects(folder, seed)}" for seed in crawl_plan(folder, settings).seeds[:20]
        )
        raise GleaneryError(f"No seed gave a page. Check these, or add others:{reasons}")


def build(
    folder: Folder, settings: Settings, cache: ParseCache, force: bool = False, cluster: str | None = None
) -> Manifest:
    from gleanery.indexer import pipeline
    from gleanery.indexer.config import BuildConfig

    topics, marks = _topics(folder, settings)
    plan = BuildConfig(
        settings.seeds,
        topics,
        marks,
        settings.crawl.exclude,
        settings.build,
        settings.facets,
        settings.index,
        settings.search,
    )
    with open_runner(cluster) as runner:
        manifest = pipeline.build(cache, Snapshots(folder.snapshots), plan, runner, force=force)
    share_snapshot(folder, settings)
    return manifest


def share_snapshot(folder: Folder, settings: Settings) -> None:
    if settings.storage.url:
        from gleanery.store.mirror import mirror
        from gleanery.store.shared import SharedStore

        mirror(Snapshots(folder.snapshots), SharedStore(settings.storage))


def off_the_loop(work: Callable[[], T]) -> T:
    """A notebook, or any async caller, already has an event loop running in its thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    return work()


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
