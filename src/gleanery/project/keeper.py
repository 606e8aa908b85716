"""Keep a live engine current without attention: crawl, publish what came in, rest, and revisit."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gleanery.build.loss import LossError
from gleanery.crawl.crawler import Crawler, Progress, open_crawler
from gleanery.crawl.status import next_due
from gleanery.errors import GleaneryError, NothingToIndexError
from gleanery.project import writing
from gleanery.reading.compaction import compact
from gleanery.reading.shelf import Shelves
from gleanery.runners.runner import caller, run
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.settings.schema import Settings
from gleanery.store import archive
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
LONGEST_BETWEEN_BUILDS = 600
SHORTEST_REST, LONGEST_REST = 2, 1800


class Keeper:
    """It holds the project's lock while it works, and lets go of it while it rests."""

    def __init__(self, folder: Folder, settings: Callable[[], Settings], refresh: bool = False) -> None:
        self.progress: Progress | None = None
        self.published: Manifest | None = None
        self.is_resting = False
        self._folder = folder
        self._settings = settings
        self._refresh = refresh
        self._stopping = threading.Event()
        self._built_from: object = None

    def stop(self) -> None:
        """Make `keep` return soon. Any thread may call this."""
        self._stopping.set()

    def keep(self) -> None:
        """Until stopped. An error in the first round is raised; a later one is logged, and the round tried again."""
        is_first = True
        while not self._stopping.is_set():
            settings = self._settings()
            try:
                with writing.writing(self._folder, settings) as shelves:
                    run(self._round(settings, shelves))
                due_at = next_due(self._folder.state)
            except GleaneryError as error:
                if is_first and not (isinstance(error, LossError) and Snapshots(self._folder.snapshots).current()):
                    raise
                log.warning("%s", error)
                due_at = time.time() + LONGEST_BETWEEN_BUILDS
            is_first = self._refresh = False
            self._rest(settings, due_at)

    def _rest(self, settings: Settings, due_at: float | None) -> None:
        wait = LONGEST_REST if due_at is None else min(max(due_at - time.time(), SHORTEST_REST), LONGEST_REST)
        wake_at = time.monotonic() + wait
        self.is_resting = True
        while time.monotonic() < wake_at and self._settings() == settings and not self._stopping.wait(POLL_SECONDS):
            pass
        self.is_resting = False

    async def _round(self, settings: Settings, shelves: Shelves) -> None:
        if settings.seeds or any(topic.examples for topic in settings.topics):
            plan = writing.crawl_plan(self._folder, settings)
            async with open_crawler(plan, self._folder, shelves, refresh=self._refresh) as crawler:
                await self._crawl_and_publish(crawler, settings, shelves)
            compact(self._folder.archive, shelves)
            if self._settings() != settings or self._stopping.is_set():
                return
            writing.check_seeds_gave_pages(self._folder, settings, crawler.progress)
        await self._publish(settings, shelves)

    async def _crawl_and_publish(self, crawler: Crawler, settings: Settings, shelves: Shelves) -> None:
        def watch(progress: Progress) -> None:
            self.progress = progress
            if self._stopping.is_set() or self._settings() != settings:
                crawling.cancel()

        crawling = asyncio.create_task(crawler.run(watch))
        started_at = next_build_at = time.monotonic()
        try:
            while not (await asyncio.wait([crawling], timeout=POLL_SECONDS))[0]:
                if crawler.progress.fetched and (now := time.monotonic()) >= next_build_at:
                    crawler.seal()
                    with suppress(NothingToIndexError, LossError):  # the rest of the crawl may put it right
                        await self._publish(settings, shelves)
                    # Often at first, while someone is watching, and never for most of the time.
                    pause = min((now - started_at) / 2, LONGEST_BETWEEN_BUILDS)
                    next_build_at = time.monotonic() + max(pause, 2 * (time.monotonic() - now))
        finally:
            crawling.cancel()
            await asyncio.wait([crawling])
        if not crawling.cancelled():
            crawling.result()
        self.progress = crawler.progress

    async def _publish(self, settings: Settings, shelves: Shelves) -> None:
        """In a process of its own, which gives back its memory and leaves the server's thread alone."""
        inputs = settings, archive.sources(shelves.store)
        if inputs == self._built_from:
            return
        async with Workers(caller, size=1) as builder:
            building = asyncio.create_task(builder.run(partial(writing.build, self._folder, settings, shelves)))
            while not (await asyncio.wait([building], timeout=POLL_SECONDS))[0]:
                if self._stopping.is_set():
                    building.cancel()
        if not building.cancelled():
            try:
                self.published, self._built_from = building.result(), inputs
            except WorkerLost as error:
                raise GleaneryError(
                    "The build was killed, perhaps for lack of memory. The old snapshot stays."
                ) from error
