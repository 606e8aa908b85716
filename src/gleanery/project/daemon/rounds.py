"""One round of a daemon's work: crawl, and publish what comes in."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from gleanery.crawl.crawler import Crawler, Progress, open_crawler
from gleanery.crawl.status import next_due
from gleanery.errors import GleaneryError, NothingToIndexError
from gleanery.events import record
from gleanery.indexer.loss_guard import LossError
from gleanery.parse.cache import ParseCache
from gleanery.parse.compaction import compact
from gleanery.project.crawling import check_seeds_gave_pages, crawl_config
from gleanery.project.daemon.control import POLL_SECONDS, Command, Control
from gleanery.project.indexer import Indexer
from gleanery.runners.runner import caller, run
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.store import archive
from gleanery.store.folder import Folder

LONGEST_BETWEEN_BUILDS = 600


class Rounds:
    def __init__(self, folder: Folder, control: Control, refresh: bool) -> None:
        self._folder = folder
        self._control = control
        self._refresh = refresh
        self._built_from: object = None

    def work(self, command: Command) -> float | None:
        """Gives the time at which a page is next due for a visit."""
        with Indexer(self._folder, command.settings).locked() as cache:
            run(self._round(command, cache))
        return next_due(self._folder.state)

    async def _round(self, command: Command, cache: ParseCache) -> None:
        settings = command.settings
        if command.crawl and settings.has_seeds:
            config = crawl_config(self._folder, settings)
            refresh, self._refresh = self._refresh, False
            async with open_crawler(config, self._folder, cache, refresh=refresh) as crawler:
                await self._crawl_and_publish(crawler, command, cache)
            compact(self._folder.archive, cache)
            record("crawled", fetched=crawler.progress.new_pages, seconds=round(crawler.progress.seconds, 1))
            if not self._control.stands(command):
                return
            check_seeds_gave_pages(self._folder, config, crawler.progress)
        if command.crawl or archive.sources(cache.store):
            await self._publish(command, cache)
        self._control.answer(command)

    async def _crawl_and_publish(self, crawler: Crawler, command: Command, cache: ParseCache) -> None:
        def watch(progress: Progress) -> None:
            self._control.progress = progress
            if not self._control.stands(command):
                crawling.cancel()

        crawling = asyncio.create_task(crawler.run(watch))
        started_at = next_build_at = time.monotonic()
        try:
            while not (await asyncio.wait([crawling], timeout=POLL_SECONDS))[0]:
                if crawler.progress.fetched and (now := time.monotonic()) >= next_build_at:
                    crawler.seal()
                    with suppress(NothingToIndexError, LossError):  # the rest of the crawl may put it right
                        await self._publish(command, cache)
                        self._control.answer(command)
                    # Often at first, while someone is watching, and never for most of the time.
                    pause = min((now - started_at) / 2, LONGEST_BETWEEN_BUILDS)
                    next_build_at = time.monotonic() + max(pause, 2 * (time.monotonic() - now))
        finally:
            crawling.cancel()
            await asyncio.wait([crawling])
        if not crawling.cancelled():
            crawling.result()
        self._control.progress = crawler.progress

    async def _publish(self, command: Command, cache: ParseCache) -> None:
        """In a process of its own, which gives back its memory and leaves the server's thread alone."""
        inputs = command.settings, command.request, archive.sources(cache.store)
        if inputs == self._built_from:
            return
        build = partial(Indexer(self._folder, command.settings).publish, cache, self._control.is_forced(command))
        async with Workers(caller, size=1) as builder:
            building = asyncio.create_task(builder.run(build))
            while not (await asyncio.wait([building], timeout=POLL_SECONDS))[0]:
                if self._control.stopping.is_set():
                    building.cancel()
        if building.cancelled():
            return
        try:
            self._control.published = manifest = building.result()
        except WorkerLost as error:
            raise GleaneryError("The build was killed, perhaps for lack of memory. The old snapshot stays.") from error
        self._built_from = inputs
        record("published", snapshot=manifest.id, pages=manifest.pages)
