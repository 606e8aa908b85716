"""Visit URLs on a cluster's workers. A host is leased to one task at a time, so a site sees one polite crawler.

The frontier, the topic model and the archive stay with the crawl's own process. A task only brings results back,
so a worker that dies or answers late can neither lose a page nor overwrite one.
"""

import asyncio
import threading
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.page_fetcher import FetchResult, PageFetcher, open_page_fetcher
from gleanery.crawl.politeness import ASIDE, Host, Hosts, Politeness
from gleanery.fetch.failure import Failure, Reason
from gleanery.frontier.url_record import UrlRecord
from gleanery.parse.config import ParseConfig
from gleanery.runners.runner import new_event_loop
from gleanery.runners.workers import WorkerLost

if TYPE_CHECKING:
    from gleanery.runners.cluster import Cluster

TERM_SECONDS = 5
"""A task starts no request after this long, apart from its waits for the host."""
GATHER_SECONDS = 0.002
"""A new lease waits this long for the host's other URLs."""
IDLE_SECONDS = 30
"""A worker keeps its connections and parsers for this long after a crawl's last task."""


class Lease(NamedTuple):
    """A task for a worker: one host's waiting URLs, and how to treat the host."""

    config: CrawlConfig
    parse_config: ParseConfig
    host: str
    politeness: Politeness
    records: list[UrlRecord]


class LeaseResult(NamedTuple):
    """What a worker learnt of the host, and a result for each of the lease's URLs."""

    politeness: Politeness
    results: list[FetchResult | Failure]


class RemoteFetcher:
    """Stands in for a `PageFetcher` in the crawl's own process."""

    def __init__(self, config: CrawlConfig, parse_config: ParseConfig, hosts: Hosts, cluster: "Cluster") -> None:
        # A task needs no topics, which can be large.
        self._config = replace(config, topics=(), marks=())
        self._parse_config = parse_config
        self._hosts = hosts
        self._cluster = cluster
        self._waiting: defaultdict[str, list[UrlRecord]] = defaultdict(list)
        self._results: dict[int, FetchResult | Failure] = {}

    async def visit(self, record: UrlRecord) -> FetchResult | Failure:
        """Whoever gets the host's lease takes along all of its URLs that are waiting."""
        host = self._hosts[record.host]
        self._waiting[host.name].append(record)
        async with host.lease:
            if record.key not in self._results:
                await asyncio.sleep(GATHER_SECONDS)
                await host.turn()
                records = self._waiting.pop(host.name)
                results = [ASIDE] * len(records) if host.is_aside else await self._lend(host, records)
                self._results.update(zip((taken.key for taken in records), results, strict=True))
        return self._results.pop(record.key)

    async def _lend(self, host: Host, records: list[UrlRecord]) -> list[FetchResult | Failure]:
        lease = Lease(self._config, self._parse_config, host.name, host.politeness, records)
        # The last visit may have to fetch robots.txt and the page, and to parse it.
        longest_visit = (
            2 * (host.politeness.delay + self._config.network.fetch_timeout) + self._config.archive.parse_timeout
        )
        try:
            politeness, results = await self._cluster.lend(serve_lease, lease, TERM_SECONDS + longest_visit)
        except WorkerLost as error:
            return [Failure(Reason.WORKER_LOST, str(error), passing=True)] * len(records)
        host.politeness = politeness
        host.check_delay()
        return results


def serve_lease(lease: Lease) -> LeaseResult:
    """Run the task, on a worker's thread."""
    return asyncio.run_coroutine_threadsafe(_WORKER.serve(lease), _WORKER.loop()).result()


class _WorkerState:
    """What a worker keeps from one lease to the next: an event loop, and each crawl's connections and parsers."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = threading.Lock()
        self._page_fetchers: dict[str, tuple[PageFetcher, AsyncExitStack]] = {}
        self._leases: Counter[str] = Counter()
        self._timers: set[asyncio.Task[None]] = set()

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
            return self._loop

    async def serve(self, lease: Lease) -> LeaseResult:
        crawl = repr((lease.config, lease.parse_config))
        if crawl not in self._page_fetchers:
            stack = AsyncExitStack()
            self._page_fetchers[crawl] = (
                await stack.enter_async_context(open_page_fetcher(lease.config, lease.parse_config)),
                stack,
            )
        self._leases[crawl] += 1
        try:
            return await _visit_all(self._page_fetchers[crawl][0], lease)
        finally:
            self._timers.add(task := asyncio.create_task(self._let_go(crawl)))
            task.add_done_callback(self._timers.discard)

    async def _let_go(self, crawl: str) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        self._leases[crawl] -= 1
        if not self._leases[crawl]:
            del self._leases[crawl]
            await self._page_fetchers.pop(crawl)[1].aclose()


_WORKER = _WorkerState()


async def _visit_all(page_fetcher: PageFetcher, lease: Lease) -> LeaseResult:
    # The pause comes first, so that it is kept even when Dask runs a dead worker's task again.
    ends_at = time.monotonic() + lease.politeness.delay + TERM_SECONDS
    await asyncio.sleep(lease.politeness.delay)
    host = page_fetcher.hosts[lease.host] = Host(lease.host, lease.config.options, page_fetcher.hosts, lease.politeness)
    slots = asyncio.Semaphore(host.politeness.slots if host.politeness.rules else 1)

    async def visit(record: UrlRecord) -> FetchResult | Failure:
        nonlocal ends_at
        async with slots:
            await host.turn()
            result = await page_fetcher.visit(record) if time.monotonic() < ends_at else ASIDE
            if isinstance(result, Failure) and result.passing:  # how long to back off is for the crawl to say
                ends_at = 0
            return result

    try:
        return LeaseResult(host.politeness, await asyncio.gather(*map(visit, lease.records)))
    finally:
        page_fetcher.hosts.pop(lease.host, None)
