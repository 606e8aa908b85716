"""Report on the crawl from its database, which a crawl may be writing meanwhile."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gleanery import urls
from gleanery.crawl.progress import Ending
from gleanery.errors import GleaneryError
from gleanery.fetch.failure import Reason
from gleanery.frontier.scope import OTHER_HOST, Scope
from gleanery.frontier.tables import CrawlTables, is_damage
from gleanery.frontier.url_record import State, UrlRecord
from gleanery.records import Rejection

if TYPE_CHECKING:
    from gleanery.crawl.config import CrawlConfig

HOSTS_SHOWN = 100
_HOPS_FOLLOWED = 20


class HostStatus(Struct):
    """The counts of one host."""

    host: str
    fetched: int = 0
    on_topic: int = 0
    judged: int = 0
    """The pages that the last build weighed against the topics. Without any, `on_topic` is the crawl's guess."""
    waiting: int = 0
    skipped: dict[str, int] = {}
    """URLs that were not fetched, and pages that the build left out, by reason."""
    trouble: str = ""


class ProgressSample(Struct, frozen=True):
    """The project's live pages at one moment."""

    at: float
    fetched: int
    on_topic: int


class SeedFate(Struct, frozen=True):
    """What became of a seed, at the end of any redirects."""

    url: str
    state: Literal["fetched", "waiting", "failed"]
    reason: str = ""
    """What is wrong. A page that was fetched has one if it is empty without JavaScript, or says noindex."""
    detail: str = ""
    final_url: str = ""

    @property
    def is_in_trouble(self) -> bool:
        """A seed that says `noindex` still leads to pages."""
        return bool(self.reason) and (self.state, self.reason) != ("fetched", Reason.NOINDEX)

    def __str__(self) -> str:
        moved = f"it redirects to {self.final_url}: " if self.final_url != self.url else ""
        return f"{self.url}: {moved}{Rejection(self.reason or self.state, self.detail)}"


class CrawlStatus(Struct, frozen=True):
    """All that `status` shows of the crawl."""

    hosts: dict[str, HostStatus]
    """Every host that has been tried, and the largest of the others."""
    waiting: int
    unrecorded: dict[str, int]
    """Links that lead nowhere that we could go, by reason."""
    progress: tuple[ProgressSample, ...]
    ending: Ending | None
    """Why the last crawl ended. None means that one is going on, was killed, or never was."""


def crawl_status(state: Path) -> CrawlStatus:
    hosts: dict[str, HostStatus] = {}
    with _reading(state) as tables:
        for count in tables.counts(HOSTS_SHOWN):
            host = hosts.get(count.host) or hosts.setdefault(count.host, HostStatus(count.host))
            host.fetched += count.live
            host.on_topic += count.on_topic
            if count.state == State.WAITING:
                host.waiting += count.urls
            elif count.state != State.FETCHED:
                host.skipped[count.reason] = host.skipped.get(count.reason, 0) + count.urls
        for name, (trouble, _) in tables.troubles().items():
            hosts.setdefault(name, HostStatus(name)).trouble = str(trouble)
        progress = tuple(ProgressSample(*row) for row in tables.progress())
        stored = tables.fact("ending")
        ending = next((ending for ending in Ending if ending == stored), None)
        return CrawlStatus(hosts, tables.count_waiting(), tables.unrecorded(), progress, ending)


def seed_fates(state: Path, seeds: Iterable[str]) -> list[SeedFate]:
    """Take the seeds resolved, or as they were typed."""
    with _reading(state) as tables:
        return [_seed_fate(tables, url) for url in filter(None, map(urls.typed, seeds))]


def fate(state: Path, url: str) -> tuple[UrlRecord | None, Rejection | None]:
    """Give a URL's record, and any trouble at its host."""
    with _reading(state) as tables:
        record, host, reach = _record(tables, url), urls.host(url), tables.fact("reach")
        if record or reach is None or host in reach:
            return record, tables.trouble(host)
    reason, detail = OTHER_HOST.reason, OTHER_HOST.detail
    return UrlRecord(urls.key(url), url, host, order=0, state=State.SKIPPED, reason=reason, detail=detail), None


def next_due(state: Path) -> float | None:
    """Give the time at which a URL is next to be looked at again."""
    with _reading(state) as tables:
        return tables.next_due()


def scope_of(state: Path, config: "CrawlConfig") -> Scope:
    """Give the scope that a build applies to crawled pages. It counts a `--scope web` that only the last crawl had."""
    try:
        with _reading(state) as tables:
            went_anywhere = tables.fact("reach") is None and tables.fact("rules") is not None
    except _Damaged:  # a build must not need it, nor drop pages on a guess
        went_anywhere = True
    return replace(config.scope, whole_web=True) if went_anywhere else config.scope


class _Damaged(GleaneryError):
    """The crawl database cannot be read."""


@contextmanager
def _reading(state: Path) -> Iterator[CrawlTables]:
    try:
        with closing(CrawlTables.for_reading(state)) as tables:
            yield tables
    except Exception as error:
        if is_damage(error):
            raise _Damaged(f"The crawl database in {state} is damaged. A crawl makes it again.") from error
        raise


def _record(tables: CrawlTables, url: str) -> UrlRecord | None:
    return next(iter(tables.records([urls.key(url)])), None)


def _seed_fate(tables: CrawlTables, seed: str) -> SeedFate:
    url, record = seed, _record(tables, seed)
    for _ in range(_HOPS_FOLLOWED):
        if record and record.state == State.REDIRECTED:
            url, record = record.detail, _record(tables, record.detail)
    if record is None or record.state == State.WAITING:
        trouble = tables.trouble(urls.host(url))
        why = trouble or (Rejection(record.reason, record.detail) if record else Rejection(""))
        return SeedFate(seed, "failed" if trouble else "waiting", why.reason, why.detail, url)
    return SeedFate(seed, "fetched" if record.state == State.FETCHED else "failed", record.reason, record.detail, url)
