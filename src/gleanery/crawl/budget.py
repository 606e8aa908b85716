"""Decide whether the crawl may fetch another new page, and how many visits may be in flight."""

import asyncio
from math import inf

from gleanery.crawl.config import CrawlConfig
from gleanery.fetch.sockets import most_in_flight
from gleanery.frontier.crawldb import CrawlDb

TRIAL_PAGES = 1000
"""The harvest rate is judged over so many new pages."""
STALLED_PER_SLOT = 8


class PageBudget:
    """The budget counts live pages, and the visits in flight that would each add one."""

    def __init__(self, config: CrawlConfig, crawldb: CrawlDb) -> None:
        self.new_pages = 0
        self.has_stopped_paying = False
        self.trial: list[int] = crawldb.tables.fact("trial") or [0, 0]
        """The new pages since the harvest rate was last judged, and those of them that are on topic."""
        self._crawldb = crawldb
        self._most = config.options.max_pages or inf
        self._min_harvest = config.options.min_harvest if config.roams and not config.options.max_pages else 0
        self._reserved: set[int] = set()

    @property
    def has_room(self) -> bool:
        return self._crawldb.live + len(self._reserved) < self._most and not self.has_stopped_paying

    @property
    def is_spent(self) -> bool:
        return self._crawldb.live >= self._most or self.has_stopped_paying

    def reserve(self, key: int) -> None:
        self._reserved.add(key)

    def release(self, key: int) -> None:
        self._reserved.discard(key)

    def count_new_page(self, on_topic: int) -> None:
        self.new_pages += 1
        pages, on_topic = self.trial = [self.trial[0] + 1, self.trial[1] + on_topic]
        if pages >= TRIAL_PAGES:
            self.has_stopped_paying |= on_topic < self._min_harvest * pages
            self.trial = [0, 0]


class VisitSlots:
    """Slots bound the visits in flight. One that its host keeps waiting steps aside, and holds up no other."""

    def __init__(self, concurrency: int) -> None:
        sockets = most_in_flight()
        size = max(min(concurrency, sockets // 2), 1)
        self._free = asyncio.Semaphore(size)
        self._most_stalled = min(STALLED_PER_SLOT * size, sockets - size)
        self._stalled: set[int] = set()

    async def acquire(self) -> None:
        await self._free.acquire()

    def step_aside(self, key: int) -> None:
        if key not in self._stalled and len(self._stalled) < self._most_stalled:
            self._stalled.add(key)
            self._free.release()

    def release(self, key: int | None = None) -> None:
        if key in self._stalled:
            self._stalled.remove(key)
        else:
            self._free.release()
