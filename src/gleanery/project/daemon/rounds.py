"""In one round of a daemon's work, it crawls and publishes what comes in."""

import asyncio
import time
from contextlib import nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Self

from gleanery.crawl.status import next_due, seed_fates
from gleanery.errors import NothingToIndexError
from gleanery.events import record
from gleanery.parse.cache import ParseCache
from gleanery.parse.compaction import compact
from gleanery.project.crawl_config import crawl_config
from gleanery.project.daemon.builder import Builder
from gleanery.project.daemon.control import POLL_SECONDS, Command, Control
from gleanery.project.daemon.schedule import LastBuild
from gleanery.project.indexer import Indexer
from gleanery.runners.runner import new_event_loop, open_cluster
from gleanery.store import archive
from gleanery.store.folder import Folder, size
from gleanery.store.snapshots import HeldError

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Crawler
    from gleanery.crawl.progress import Progress
    from gleanery.runners.cluster import Cluster

LONGEST_ROUND = 6 * 3600
"""The archive is compacted between rounds, so a crawl that never runs dry is given several."""


class Rounds:
    """Rounds share one event loop, and one builder."""

    def __init__(self, folder: Folder, control: Control, refresh: bool, cluster: str | None) -> None:
        self._folder, self._control, self._refresh, self._cluster = folder, control, refresh, cluster
        self._loop = asyncio.Runner(loop_factory=new_event_loop)
        self._builder = Builder(control.stopping.is_set)
        self._built_from: object = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._loop:
            self._loop.run(self._builder.end())

    def work(self, command: Command) -> float | None:
        """Give the time at which more work is due."""
        started_at, settings = time.monotonic(), command.settings
        with Indexer(self._folder, settings).locked() as cache:
            if command.crawl and settings.has_seeds:
                with open_cluster(self._cluster) if self._cluster else nullcontext() as workers:
                    self._loop.run(self._crawl(command, cache, workers))
                if not self._control.is_current(command):
                    return None
            if command.crawl or archive.sources(cache.store):
                self._loop.run(self._publish(command, cache))
            self._control.answer(command)
        return time.time() if time.monotonic() - started_at > LONGEST_ROUND else next_due(self._folder.state)

    def publish_imports(self, command: Command) -> None:
        """This takes no lock on the project, so `gleanery import` and then `gleanery build` work beside a server."""
        self._loop.run(self._publish(command, Indexer(self._folder, command.settings).parse_cache()))

    def idle(self) -> None:
        self._loop.run(self._builder.end_if_idle())
        if self._control.expects_pushes():
            self._loop.run(self._builder.start(with_parser=True))

    async def _crawl(self, command: Command, cache: ParseCache, workers: "Cluster | None") -> None:
        # A server that only takes pushes does not load the crawler.
        from gleanery.crawl.crawler import open_crawler
        from gleanery.project.crawling import check_seeds_gave_pages

        config = crawl_config(self._folder, command.settings)
        refresh, self._refresh = self._refresh, False
        make_room = partial(compact, self._folder.archive, cache)
        make_room(reserve=size(self._folder.snapshots))
        async with open_crawler(config, self._folder, cache, refresh=refresh, cluster=workers) as crawler:
            await self._crawl_and_publish(crawler, command, cache)
        make_room(reserve=size(self._folder.snapshots))
        record("crawled", fetched=crawler.progress.new_pages, seconds=round(crawler.progress.seconds, 1))
        if self._control.is_current(command):
            check_seeds_gave_pages(self._folder, config, crawler.progress)

    async def _crawl_and_publish(self, crawler: "Crawler", command: Command, cache: ParseCache) -> None:
        from gleanery.indexer.loss_guard import LossError

        def watch(progress: "Progress") -> None:
            self._control.progress = progress
            if not self._control.is_current(command) or progress.seconds > LONGEST_ROUND:
                crawling.cancel()

        crawling = asyncio.create_task(crawler.run(watch))
        started_at, last = time.monotonic(), LastBuild()
        try:
            await self._builder.start()
            while not (await asyncio.wait([crawling], timeout=POLL_SECONDS))[0]:
                await self._builder.end_if_idle()
                fetched, is_serving = crawler.progress.fetched, self._control.published is not None
                is_due = last.is_next_due(time.monotonic() - started_at, fetched, is_serving)
                if is_due or self._control.imports.are_due():
                    crawler.seal()
                    began = time.monotonic() - started_at
                    with suppress(NothingToIndexError, LossError):  # the rest of the crawl may put it right
                        await self._publish(command, cache)
                        self._control.answer(command)
                    last = LastBuild(began, time.monotonic() - started_at, fetched)
        finally:
            crawling.cancel()
            await asyncio.wait([crawling])
        if not crawling.cancelled():
            crawling.result()
        self._control.progress = crawler.progress

    async def _publish(self, command: Command, cache: ParseCache) -> None:
        """While a rollback holds, only removals and deletions are published. Ending it asks for a build."""
        from gleanery.indexer.loss_guard import LossError

        imports = self._control.imports
        Indexer(self._folder, command.settings).finish_imports(cache)
        latest = imports.signal.latest()
        inputs = command.settings, command.request, archive.sources(cache.store)
        try:
            if inputs != self._built_from or self._control.is_build_overdue():
                await self._build(command, cache)
                self._built_from = inputs
        except HeldError:
            pass
        except LossError:
            imports.settle(latest)
            raise
        except NothingToIndexError as error:
            imports.settle(latest)
            raise self._with_true_cause(error, command) from None
        imports.settle(latest)

    async def _build(self, command: Command, cache: ParseCache) -> None:
        indexer, force = Indexer(self._folder, command.settings), self._control.is_forced(command)
        if manifest := await self._builder.build(partial(indexer.publish, cache, force, self._cluster)):
            self._control.published = manifest
            record("published", snapshot=manifest.id, pages=manifest.pages)

    def _with_true_cause(self, error: NothingToIndexError, command: Command) -> NothingToIndexError:
        """If no seed could be read, the topic is not to blame."""
        fates = seed_fates(self._folder.state, command.settings.seeds)
        if fates and all(fate.is_in_trouble for fate in fates):
            return NothingToIndexError("\n  ".join(["No seed gave a page with text:", *map(str, fates[:20])]))
        return error
