"""Run the crawl loop: one task for each host with work to do, and one visit for each URL in flight."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from math import inf
from typing import TYPE_CHECKING

from gleanery import urls
from gleanery.crawl.budget import PageBudget, VisitSlots
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.link_scheduler import LinkScheduler
from gleanery.crawl.outcomes import Outcomes
from gleanery.crawl.page_fetcher import FetchResult, open_page_fetcher
from gleanery.crawl.politeness import Host, Hosts
from gleanery.crawl.progress import Ending, Progress
from gleanery.crawl.remote_fetcher import TERM_SECONDS, RemoteFetcher
from gleanery.crawl.resume import resume
from gleanery.errors import GleaneryError
from gleanery.fetch.failure import Failure, Reason
from gleanery.frontier import tables
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.queues import lag
from gleanery.frontier.url_record import Tier, UrlRecord
from gleanery.parse.cache import ParseCache
from gleanery.parse.recorder import Recorder
from gleanery.store.folder import Folder, size
from gleanery.strategies.focus import Arrival

if TYPE_CHECKING:
    from gleanery.runners.cluster import Cluster

log = logging.getLogger(__name__)

Fetch = Callable[[UrlRecord], Awaitable[FetchResult | Failure]]

TICK_SECONDS = 0.2
"""The longest that finished work waits to be committed."""
STALL_SECONDS = 0.4
CHORE_SECONDS = 10
DUE_AT_ONCE = 10_000
LOOKAHEAD = 48

_REVISIT, _NORMAL = int(Tier.REVISIT), int(Tier.NORMAL)


@asynccontextmanager
async def open_crawler(
    config: CrawlConfig, folder: Folder, cache: ParseCache, *, refresh: bool = False, cluster: "Cluster | None" = None
) -> AsyncIterator["Crawler"]:
    """The caller holds the project's lock. A damaged crawl database is set aside, and made again from the archive."""

    async def open_with(stack: AsyncExitStack) -> Crawler:
        crawldb = stack.enter_context(closing(CrawlDb(folder.state, config.schedule)))
        scheduler = LinkScheduler(config, crawldb)
        page_fetcher = await stack.enter_async_context(open_page_fetcher(config, cache.parse_config))
        hosts = page_fetcher.hosts
        await resume(config, crawldb, scheduler, cache, hosts, refresh=refresh)
        fetcher = RemoteFetcher(config, cache.parse_config, hosts, cluster) if cluster else page_fetcher
        recorder = Recorder(folder.archive, cache, reserve=size(folder.snapshots))
        return Crawler(config, crawldb, scheduler, hosts, fetcher.visit, recorder)

    for _ in range(2):
        crawler = None
        try:
            async with AsyncExitStack() as stack:
                yield (crawler := await open_with(stack))
            return
        except Exception as error:
            # The caller's own work, such as a build, may meet damage in another database.
            if not tables.is_damage(error) or (crawler and crawler.error is not error):
                raise
            problem = f"The crawl database was damaged, and is now {tables.set_aside(folder.state)}."
            if crawler:
                raise GleaneryError(f"{problem} Crawl again to make a new one from the archive.") from error
            log.warning("%s A new one is being made from the archive.", problem)
    raise GleaneryError(f"Even a new crawl database in {folder.state} reads as damaged. Check that disk.")


class Crawler:
    """One crawl, from resuming until nothing is left to do now, or a budget is spent."""

    def __init__(
        self,
        config: CrawlConfig,
        crawldb: CrawlDb,
        scheduler: LinkScheduler,
        hosts: Hosts,
        fetch: Fetch,
        recorder: Recorder,
    ) -> None:
        self._config = config
        self._crawldb = crawldb
        self._scheduler = scheduler
        self._frontier = scheduler.frontier
        self._hosts = hosts
        self._fetch = fetch
        self._recorder = recorder
        self._outcomes = Outcomes(config.options, crawldb, scheduler, recorder)
        self._budget = PageBudget(config, crawldb)
        self._slots = VisitSlots(config.options.concurrency)
        self._tasks: set[asyncio.Task[None]] = set()
        self._working: set[str] = set()
        self._visits: dict[int, tuple[UrlRecord, float]] = {}
        """The visits in flight, with the times at which they began."""
        self._quiet = asyncio.Event()
        self.error: BaseException | None = None
        """What ended the crawl. Nothing is committed after it."""
        self._ending: Ending | None = None
        self._arrivals: list[Arrival] = []
        self._bar = -inf
        self._started_at = self._chores_at = time.monotonic()
        self._new_at_chores = 0
        self._logged = crawldb.live

    @property
    def progress(self) -> Progress:
        live, on_topic, seconds = self._crawldb.live, self._crawldb.on_topic, time.monotonic() - self._started_at
        hosts = sum(host.has_answered for host in self._hosts.values())
        troubles = tuple((host.name, host.trouble) for host in self._hosts.values() if host.is_aside and host.trouble)
        return Progress(live, on_topic, self._budget.new_pages, seconds, hosts, troubles, self._ending)

    async def run(self, watch: Callable[[Progress], object] | None = None) -> None:
        """Cancelling it loses nothing. After an error nothing more is committed, and the next crawl resumes."""
        deadline = time.monotonic() + (self._config.options.max_time or inf)
        self._recorder.check_room()
        self._crawldb.tables.set_fact("ending", None)
        ending = Ending.STOPPED
        try:
            while (has_work := self._wake_all()) and time.monotonic() < deadline:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._quiet.wait(), TICK_SECONDS)
                if self.error:
                    raise self.error
                self._commit()
                if watch:
                    watch(self.progress)
                if time.monotonic() > self._chores_at + CHORE_SECONDS:
                    self._do_chores()
            ending = Ending.TIME_BUDGET if has_work else self._why_idle()
        except Exception as error:
            self.error = error
            raise
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            if self.error is None:
                self._finish(ending)

    def seal(self) -> None:
        """Let a build see all that has been fetched."""
        self._recorder.seal()
        self._commit()

    def _why_idle(self) -> Ending:
        if self._budget.has_stopped_paying or self._scheduler.is_resting:
            return Ending.LOW_HARVEST
        return Ending.PAGE_BUDGET if self._budget.is_spent and self._crawldb.tables.has_waiting() else Ending.DONE

    def _finish(self, ending: Ending) -> None:
        self._ending = ending
        self._log_progress()
        self.seal()
        crawldb = self._crawldb
        if self._budget.has_stopped_paying:
            unpromising = Reason.UNPROMISING.because("the crawl had stopped finding pages that are on topic")
            for record in crawldb.scan(crawldb.tables.ordinary_waiting()):
                crawldb.skip(record, unpromising)
            crawldb.tables.set_fact("resting", True)
        crawldb.tables.set_fact("trial", self._budget.trial)
        crawldb.tables.set_fact("ending", ending)
        crawldb.commit()

    def _commit(self) -> None:
        """A record is on the disk before its URL is marked as done."""
        self._frontier.score_new()
        self._crawldb.tables.add_files(self._recorder.sync())
        self._crawldb.commit()

    def _do_chores(self) -> None:
        self._chores_at = time.monotonic()
        self._recorder.check_room()
        # Revisits alone must not keep a crawl going, as the archive is compacted only between crawls.
        if self._new_at_chores < self._budget.new_pages:
            self._new_at_chores = self._budget.new_pages
            due = self._crawldb.load(self._crawldb.tables.due(time.time(), DUE_AT_ONCE))
            due = [record for record in due if not self._frontier.is_taken(record)]
            for record in due:
                self._crawldb.fall_due(record)
            self._frontier.add(due)
        if self._hosts.reinstate():
            self._frontier.recall_hosts()
        self._hosts.forget_idle(self._frontier.host_queues)

    def _log_progress(self) -> None:
        if self._logged != self._crawldb.live:
            self._logged = self._crawldb.live
            self._crawldb.tables.add_progress(time.time(), self._crawldb.live, self._crawldb.on_topic)

    def _wake_all(self) -> bool:
        """Set to work every host that has some. False if the crawl is over."""
        if self._crawldb.live >= self._logged * 1.02:
            self._log_progress()
        self._let_stalled_step_aside()
        self._frontier.rotate(self._hosts.is_aside)
        if self._config.roams:
            # While the best hosts pause, the others must not spend the budget on links that promise nothing.
            ready = (name for name in self._frontier.host_queues if self._hosts[name].pause < CHORE_SECONDS)
            self._bar = self._frontier.bar(ready, LOOKAHEAD + self._crawldb.live // 10)
        self._wake(list(self._frontier.host_queues))
        if not self._tasks and self._bar > -inf:
            self._bar = -inf
            self._wake(list(self._frontier.host_queues))
        if self._budget.is_spent and not any(record.tier == _REVISIT for record, _ in self._visits.values()):
            return any(self._next(self._hosts[name]) for name in self._working)
        return bool(self._tasks)

    def _let_stalled_step_aside(self) -> None:
        began_by = time.monotonic() - STALL_SECONDS
        for key, (record, started_at) in self._visits.items():
            if started_at < began_by and record.url in (host := self._hosts[record.host]).awaited:
                self._slots.step_aside(key)
                if not host.politeness.rules:  # it may never answer at all
                    self._budget.release(key)

    def _wake(self, names: list[str]) -> None:
        self._frontier.woken.clear()
        for name in names:
            if name not in self._working and self._next(self._hosts[name], fresh=True):
                self._working.add(name)
                self._spawn(self._work(self._hosts[name]))

    def _next(self, host: Host, *, fresh: bool = False) -> UrlRecord | None:
        return None if host.is_aside else self._frontier.head(host.name, self._admits, fresh=fresh)

    def _admits(self, head: UrlRecord) -> bool:
        return head.tier == _REVISIT or (self._budget.has_room and (head.tier > _NORMAL or head.priority >= self._bar))

    async def _work(self, host: Host) -> None:
        try:
            while self._next(host):
                await host.turn(self._window(host))
                await self._slots.acquire()
                # The URL is chosen last, to have the benefit of every page that came in meanwhile.
                if not (record := self._next(host, fresh=True)):
                    self._slots.release()
                    return
                self._frontier.take(record)
                if self._scheduler.vet(record):
                    host.unsettled += 1
                    if record.tier != _REVISIT:
                        self._budget.reserve(record.key)
                    self._visits[record.key] = record, time.monotonic()
                    self._spawn(self._visit(host, record))
                else:
                    self._frontier.release(record)
                    self._slots.release()
                await asyncio.sleep(0)
        finally:
            self._working.discard(host.name)

    def _window(self, host: Host) -> int:
        """Give how far a host's fetching may run ahead of what the frontier has heard."""
        ahead = lag(self._crawldb.live)
        if host.politeness.delay:  # it must not hold slots for URLs whose turn is far off
            ahead = min(ahead, int(TERM_SECONDS / host.politeness.delay))
        return ahead + (1 if self._config.topics else self._config.options.per_host + 1)

    async def _visit(self, host: Host, record: UrlRecord) -> None:
        result = await self._fetch(record)
        await self._announce(record, result)
        if self.error:
            return
        _, started_at = self._visits.pop(record.key)
        self._budget.release(record.key)
        was_held = record.is_held
        try:
            has_room = was_held or record.has_place or self._budget.has_room
            self._outcomes.settle(record, host, result, started_at, has_room=has_room)
        except Exception as error:
            self.error = error  # at once, as the half-settled visit must never be committed
            raise
        if record.is_live and not was_held:
            self._budget.count_new_page(record.on_topic)
        self._frontier.release(record)
        self._queue_sitemaps(host, record)
        self._slots.release(record.key)
        host.settled()
        self._wake([host.name, *self._frontier.woken])

    async def _announce(self, record: UrlRecord, result: FetchResult | Failure) -> None:
        """Pages that were parsed together are judged together, which costs little more than judging one."""
        if isinstance(result, FetchResult) and result.page and self._config.topics:
            summary = result.summary
            if summary.facts and summary.outcome == "page":
                self._arrivals.append(Arrival(record.key, result.page, summary.facts.features, record.depth))
                await asyncio.sleep(0)
                if arrivals := self._arrivals:
                    self._arrivals = []
                    self._scheduler.focus.expect(arrivals)

    def _queue_sitemaps(self, host: Host, visited: UrlRecord) -> None:
        """Read only those of the seeds' sites: a stranger's sitemap would swamp the frontier."""
        origin = urls.origin(visited.url)
        named = host.politeness.sitemaps.pop(origin, None)
        if named is not None and self._config.options.sitemaps and host.name in self._scheduler.rules.scope.seed_hosts:
            resolved = (urls.resolve(origin, address) for address in named or ["/sitemap.xml"])
            self._scheduler.add_sitemaps(filter(None, resolved), via=f"{origin}/robots.txt" if named else "")

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        self._quiet.clear()
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.error = self.error or error
        if self.error or not self._tasks:
            self._quiet.set()
