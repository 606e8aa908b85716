"""The crawl loop: one task for each host with work to do, and one visit for each URL in flight."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.link_scheduler import LinkScheduler
from gleanery.crawl.outcomes import Outcomes
from gleanery.crawl.page_fetcher import FetchResult, open_page_fetcher
from gleanery.crawl.politeness import Host, Hosts
from gleanery.crawl.remote_fetcher import TERM_SECONDS, RemoteFetcher
from gleanery.crawl.resume import requeue, resume
from gleanery.fetch.fetcher import Failure
from gleanery.frontier.crawldb import CrawlDb, Tier, UrlRecord
from gleanery.frontier.queues import lag
from gleanery.parse.cache import ParseCache
from gleanery.parse.recorder import Recorder
from gleanery.records import Rejection
from gleanery.store.folder import Folder, size
from gleanery.strategies.focus import Arrival

if TYPE_CHECKING:
    from gleanery.runners.cluster import Cluster

Visit = Callable[[UrlRecord], Awaitable[FetchResult | Failure]]

TICK_SECONDS = 0.2
"""The longest that finished work waits to be committed."""
CHORE_SECONDS = 10
LOOKAHEAD = 48


@dataclass(frozen=True, slots=True)
class Progress:
    fetched: int
    """Over the project's life."""
    on_topic: int
    new_pages: int
    """In this crawl."""
    seconds: float
    hosts: int
    """That have answered in this crawl."""
    troubles: tuple[tuple[str, Rejection], ...]
    """The hosts that are set aside, and why."""

    @property
    def pages_per_second(self) -> float:
        return self.new_pages / max(self.seconds, 1e-3)


@asynccontextmanager
async def open_crawler(
    plan: CrawlConfig, folder: Folder, cache: ParseCache, *, refresh: bool = False, cluster: "Cluster | None" = None
) -> AsyncIterator["Crawler"]:
    """The caller holds the project's lock."""
    crawldb = CrawlDb(folder.state)
    with closing(crawldb.database):
        scheduler = LinkScheduler(plan, crawldb)
        async with open_page_fetcher(plan, cache.parse_config) as page_fetcher:
            await resume(plan, crawldb, scheduler, cache, page_fetcher.hosts, refresh=refresh)
            visit = (
                RemoteFetcher(plan, cache.parse_config, page_fetcher.hosts, cluster) if cluster else page_fetcher
            ).visit
            recorder = Recorder(folder.archive, cache, reserve=size(folder.snapshots))
            yield Crawler(plan, crawldb, scheduler, page_fetcher.hosts, visit, recorder)


class Crawler:
    def __init__(
        self,
        plan: CrawlConfig,
        crawldb: CrawlDb,
        scheduler: LinkScheduler,
        hosts: Hosts,
        visit: Visit,
        recorder: Recorder,
    ) -> None:
        self._plan = plan
        self._crawldb = crawldb
        self._scheduler = scheduler
        self._frontier = scheduler.frontier
        self._hosts = hosts
        self._make_trip = visit
        self._recorder = recorder
        self._outcomes = Outcomes(plan.options, crawldb, scheduler, recorder)
        self._slots = asyncio.Semaphore(plan.options.concurrency)
        self._tasks: set[asyncio.Task[None]] = set()
        self._working: set[str] = set()
        self._quiet = asyncio.Event()
        self._error: BaseException | None = None
        self._budgeted = 0
        """Visits in flight that would each use up a page of the budget."""
        self._arrivals: list[Arrival] = []
        self._bar = -inf
        self._started_at = self._chores_at = time.monotonic()
        self._fetched_before = self._logged = self._outcomes.fetched

    @property
    def progress(self) -> Progress:
        fetched, seconds = self._outcomes.fetched, time.monotonic() - self._started_at
        hosts = sum(host.has_answered for host in self._hosts.values())
        troubles = tuple((host.name, host.trouble) for host in self._hosts.values() if host.is_aside and host.trouble)
        return Progress(fetched, self._outcomes.on_topic, fetched - self._fetched_before, seconds, hosts, troubles)

    async def run(self, watch: Callable[[Progress], object] | None = None) -> None:
        """Crawl until nothing is left to do now, or a budget is spent.

        Cancelling it loses nothing. After an error nothing more is committed, and the next crawl resumes from the
        last commit.
        """
        deadline = time.monotonic() + (self._plan.options.max_time or inf)
        self._do_chores()
        try:
            while time.monotonic() < deadline and self._wake_all():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._quiet.wait(), TICK_SECONDS)
                if self._error:
                    raise self._error
                self._commit()
                if watch:
                    watch(self.progress)
                if time.monotonic() > self._chores_at + CHORE_SECONDS:
                    self._do_chores()
        except Exception as error:
            self._error = error
            raise
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            if self._error is None:
                self._log_progress()
                self.seal()

    def seal(self) -> None:
        """Let a build see all that has been fetched."""
        self._recorder.seal()
        self._commit()

    def _commit(self) -> None:
        """A record is on the disk before its URL is marked as done."""
        self._frontier.score_new()
        self._crawldb.database.executemany("insert or replace into files values (?, ?)", self._recorder.sync())
        self._crawldb.commit()

    def _do_chores(self) -> None:
        self._chores_at = time.monotonic()
        self._recorder.check_room()
        due = self._crawldb.select("due_at <= ? limit 10000", time.time())
        due = [candidate for candidate in due if not self._frontier.is_taken(candidate)]
        for candidate in due:
            requeue(candidate)
        self._frontier.add(due)
        if self._hosts.reinstate():
            self._frontier.recall_hosts()
        self._hosts.forget_idle(self._frontier.host_queues)

    def _log_progress(self) -> None:
        if self._logged != self._outcomes.fetched:
            self._logged = self._outcomes.fetched
            row = time.time(), self._outcomes.fetched, self._outcomes.on_topic
            self._crawldb.database.execute("insert into progress values (?, ?, ?)", row)

    def _wake_all(self) -> bool:
        """Set to work every host that has some. False if the crawl is over."""
        if self._outcomes.fetched >= self._logged * 1.02:
            self._log_progress()
        self._frontier.rotate(self._hosts.is_aside)
        if self._plan.topics and self._plan.options.scope == "web":
            # While the best hosts pause, the others must not spend the budget on links that promise nothing.
            ready = (name for name in self._frontier.host_queues if self._hosts[name].pause < CHORE_SECONDS)
            self._bar = self._frontier.bar(ready, LOOKAHEAD + self._outcomes.fetched // 10)
        self._wake(list(self._frontier.host_queues))
        if not self._tasks and self._bar > -inf:
            self._bar = -inf
            self._wake(list(self._frontier.host_queues))
        return bool(self._tasks)

    def _wake(self, names: list[str]) -> None:
        self._frontier.woken.clear()
        for name in names:
            if name not in self._working and self._has_work(self._hosts[name], fresh=True):
                self._working.add(name)
                self._spawn(self._work(self._hosts[name]))

    def _has_work(self, host: Host, *, fresh: bool = False) -> bool:
        if host.is_aside or (head := self._frontier.head(host.name, fresh=fresh)) is None:
            return False
        if head.tier == Tier.REVISIT:
            return True
        within_budget = self._outcomes.fetched + self._budgeted < (self._plan.options.max_pages or inf)
        return within_budget and (head.tier > Tier.NORMAL or head.priority >= self._bar)

    async def _work(self, host: Host) -> None:
        try:
            while self._has_work(host):
                await host.turn(self._window(host))
                await self._slots.acquire()
                # The URL is chosen last, to have the benefit of every page that came in meanwhile.
                if not self._has_work(host, fresh=True):
                    self._slots.release()
                    return
                candidate = self._frontier.take(host.name)
                if refusal := self._scheduler.refusal(candidate):
                    self._scheduler.skip(candidate, refusal)
                    self._frontier.release(candidate)
                    self._slots.release()
                else:
                    host.unsettled += 1
                    self._budgeted += (is_budgeted := candidate.tier != Tier.REVISIT)
                    self._spawn(self._visit(host, candidate, is_budgeted))
                await asyncio.sleep(0)
        finally:
            self._working.discard(host.name)

    def _window(self, host: Host) -> int:
        """How far a host's fetching may run ahead of what the frontier has heard."""
        ahead = lag(self._outcomes.fetched)
        if host.politeness.delay:  # it must not hold slots for URLs whose turn is far off
            ahead = min(ahead, int(TERM_SECONDS / host.politeness.delay))
        return ahead + (1 if self._plan.topics else self._plan.options.per_host + 1)

    async def _visit(self, host: Host, candidate: UrlRecord, is_budgeted: bool) -> None:
        started_at = time.monotonic()
        result = await self._make_trip(candidate)
        await self._announce(candidate, result)
        if self._error:
            return
        try:
            self._outcomes.settle(candidate, host, result, started_at)
        except Exception as error:
            self._error = error  # at once, as the half-settled visit must never be committed
            raise
        self._frontier.release(candidate)
        self._queue_sitemaps(host, candidate)
        self._budgeted -= is_budgeted
        self._slots.release()
        host.settled()
        self._wake([host.name, *self._frontier.woken])

    async def _announce(self, candidate: UrlRecord, result: FetchResult | Failure) -> None:
        """Pages that were parsed together are judged together, which costs little more than judging one."""
        if isinstance(result, FetchResult) and result.page and self._plan.topics:
            summary = result.result.reading.summary
            if summary.facts and summary.outcome == "page":
                self._arrivals.append(Arrival(candidate.key, result.page, summary.facts.gist, candidate.depth))
                await asyncio.sleep(0)
                if arrivals := self._arrivals:
                    self._arrivals = []
                    self._scheduler.focus.expect(arrivals)

    def _queue_sitemaps(self, host: Host, visited: UrlRecord) -> None:
        """Only of the seeds' sites: a stranger's sitemap would swamp the frontier."""
        origin = urls.origin(visited.url)
        named = host.politeness.sitemaps.pop(origin, None)
        if named is not None and self._plan.options.sitemaps and self._scheduler.scope.is_seed_site(visited.url):
            resolved = (urls.resolve(origin, address) for address in named or ["/sitemap.xml"])
            self._scheduler.add_sitemaps(filter(None, resolved))

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        self._quiet.clear()
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._error = self._error or error
        if self._error or not self._tasks:
            self._quiet.set()
