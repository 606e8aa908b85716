"""Read the crawl database, while a crawl may be writing it."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from gleanery import urls
from gleanery.crawl.scope import OUT_OF_SCOPE
from gleanery.frontier.crawldb import FILE, State, UrlRecord, connect, read_fact
from gleanery.records import Rejection

if TYPE_CHECKING:
    from gleanery.crawl.config import CrawlConfig
    from gleanery.frontier.scope import Scope


class HostStatus(Struct):
    host: str
    fetched: int = 0
    on_topic: int = 0
    waiting: int = 0
    skipped: dict[str, int] = {}
    """By reason: URLs that were not fetched, and pages that the build left out."""
    trouble: str = ""


class ProgressSample(Struct, frozen=True):
    at: float
    fetched: int
    on_topic: int


class CrawlStatus(Struct, frozen=True):
    hosts: dict[str, HostStatus] = {}
    unrecorded: dict[str, int] = {}
    """Links that lead nowhere that we could go, by reason."""
    progress: tuple[ProgressSample, ...] = ()


def crawl_status(state: Path) -> CrawlStatus:
    if not (state / FILE).exists():
        return CrawlStatus()
    hosts: dict[str, HostStatus] = {}
    with closing(connect(state)) as database:
        # Most sites have no sitemap at the usual address, and that is no news.
        groups = database.execute(
            "select host, state, reason, count(*), count(fetched_at), total(on_topic) from urls "
            "where not is_listing or (state = ? and (via != '' or url not like '%/sitemap.xml')) group by 1, 2, 3",
            [State.FAILED],
        )
        for name, row_state, reason, count, fetched, on_topic in groups:
            host = hosts.setdefault(name, HostStatus(name))
            host.fetched += fetched
            host.on_topic += int(on_topic)
            if row_state == State.WAITING:
                host.waiting += count
            elif row_state != State.FETCHED:
                host.skipped[reason] = host.skipped.get(reason, 0) + count
        for name, reason, detail, _ in database.execute("select * from hosts"):
            hosts.setdefault(name, HostStatus(name)).trouble = str(Rejection(reason, detail))
        unrecorded = dict(database.execute("select * from unrecorded"))
        progress = tuple(ProgressSample(*row) for row in database.execute("select * from progress"))
    return CrawlStatus(hosts, unrecorded, progress)


def fate(state: Path, url: str) -> tuple[UrlRecord | None, Rejection | None]:
    """A URL's row in the crawl database, and any trouble at its host."""
    if not (state / FILE).exists():
        return None, None
    with closing(connect(state)) as database:
        row = database.execute("select * from urls where key = ?", [urls.key(url)]).fetchone()
        trouble = database.execute("select reason, detail from hosts where host = ?", [urls.host(url)]).fetchone()
        reach = read_fact(database, "reach")
    if row is None and reach is not None and urls.host(url) not in reach:
        outside = UrlRecord(urls.key(url), url, urls.host(url), order=0)
        outside.settle(State.SKIPPED, OUT_OF_SCOPE.reason, OUT_OF_SCOPE.detail)
        return outside, None
    return row and UrlRecord(*row), trouble and Rejection(*trouble)


def next_due(state: Path) -> float | None:
    """When the next page is to be looked at again."""
    with closing(connect(state)) as database:
        due_at: float | None = database.execute("select min(due_at) from urls where due_at is not null").fetchone()[0]
    return due_at


def scope_of(state: Path, config: "CrawlConfig") -> "Scope":
    """The scope that a build applies to crawled pages. It counts a `--scope web` given to the last crawl alone."""
    from gleanery.frontier.scope import Scope

    whole_web = config.options.scope == "web"
    if not whole_web and (state / FILE).exists():
        with closing(connect(state)) as database:
            whole_web = read_fact(database, "reach") is None and read_fact(database, "rules") is not None
    return Scope(config.seeds, whole_web, config.options.include, config.options.exclude)
