"""One visit to one URL: fetch it, and have it parsed, rendered and checked. Nothing here changes the project."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from xxhash import xxh3_64_hexdigest

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.parsing import ParsedCapture, parser
from gleanery.crawl.politeness import Hosts
from gleanery.fetch.fetcher import Failure, Fetcher, Request
from gleanery.fetch.options import MIB
from gleanery.frontier.crawldb import UrlRecord
from gleanery.parse.config import ParseConfig
from gleanery.parse.summary import redirect_target, unpack, without_parsing
from gleanery.records import REDIRECTS, Capture, Note, Page
from gleanery.runners.batching import Batcher
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.spam.cloaking import cloaking
from gleanery.store import warc

if TYPE_CHECKING:
    from gleanery.fetch.render import Renderer

BROWSER_NAME = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


@dataclass(slots=True)
class FetchResult:
    """What a visit brought back."""

    result: ParsedCapture
    page: Page | None = None
    extras: list[ParsedCapture] = field(default_factory=list)
    """Further records for the archive."""
    etag: str = ""
    modified: str = ""
    digest: str = ""


def noted(record: Capture | Note) -> ParsedCapture:
    """A record that has nothing to parse, ready for the archive."""
    reading = without_parsing(record)
    assert reading
    return ParsedCapture(warc.encode(record), reading)


@asynccontextmanager
async def open_page_fetcher(plan: CrawlConfig, parse_config: ParseConfig) -> AsyncIterator["PageFetcher"]:
    async with (
        Fetcher(plan.network, plan.seeds) as fetcher,
        Workers(partial(parser, parse_config)) as workers,
        aclosing(Batcher(workers, plan.archive.parse_timeout)) as parsers,
        aclosing(PageFetcher(plan, Hosts(plan.options, fetcher), parsers)) as page_fetcher,
    ):
        yield page_fetcher


class PageFetcher:
    def __init__(self, plan: CrawlConfig, hosts: Hosts, parsers: Batcher[Capture, ParsedCapture]) -> None:
        self._plan = plan
        self.hosts = hosts
        self._parsers = parsers
        self._renderer: Renderer | None = None

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.close()

    async def visit(self, candidate: UrlRecord) -> FetchResult | Failure:
        request = self._request(candidate)
        reply = await self.hosts[candidate.host].get(request)
        if isinstance(reply, Failure):
            return reply
        # The header counts, as a page can turn noindex without a byte of its body changing.
        digest = xxh3_64_hexdigest(reply.body + reply.header("x-robots-tag").encode()) if reply.status == 200 else ""
        if candidate.digest and (reply.status == 304 or digest == candidate.digest):
            unchanged = noted(Note(reply.url, reply.fetched_at, "unchanged"))
            etag, modified = reply.header("etag") or candidate.etag, reply.header("last-modified") or candidate.modified
            return FetchResult(unchanged, etag=etag, modified=modified, digest=candidate.digest)
        if reply.status in REDIRECTS and not redirect_target(reply):
            location = reply.header("location")
            return Failure("redirect off the web", location[:200]) if location else Failure("redirect with no target")
        if reply.status in REDIRECTS or reply.status in (404, 410):
            return FetchResult(noted(reply))
        if reply.status not in (200, 203):
            return Failure.of_status(reply)
        try:
            return await self._examine(request, reply, digest)
        except WorkerLost as error:
            return Failure("unreadable", str(error))

    def _request(self, candidate: UrlRecord) -> Request:
        if candidate.is_listing:
            return Request(candidate.url, max_bytes=int(self._plan.network.max_sitemap_mib * MIB), any_type=True)
        conditions = {"If-None-Match": candidate.etag, "If-Modified-Since": candidate.modified}
        headers = {name: value for name, value in conditions.items() if value and value.isprintable()}
        return Request(candidate.url, headers, via=candidate.via)

    async def _examine(self, request: Request, capture: Capture, digest: str) -> FetchResult:
        trip = await self._parse(capture)
        if trip.page is None or trip.result.reading.summary.outcome != "page":
            return trip
        if trip.page.needs_script and (rendered := await self._render(capture)):
            # Its data can change while its markup stays the same, so it gets no validators.
            return replace(await self._parse(rendered), extras=[trip.result])
        if self._plan.options.check_cloaking and (note := await self._check_cloaking(request, trip.page)):
            trip.extras.append(noted(note))
            return trip
        trip.etag, trip.modified, trip.digest = capture.header("etag"), capture.header("last-modified"), digest
        return trip

    async def _parse(self, capture: Capture) -> FetchResult:
        parsed = await self._parsers.run(capture)
        packed = parsed.reading.parts.page
        return FetchResult(parsed, unpack(packed, Page) if packed else None)

    async def _render(self, capture: Capture) -> Capture | None:
        if self._renderer is None:
            if not (self._plan.options.render and find_spec("playwright")):
                return None
            from gleanery.fetch.render import Renderer

            self._renderer = Renderer(self.hosts.fetcher.user_agent, self._plan.network.fetch_timeout)

        async def load(address: str) -> Capture | None:
            url = urls.normalise(address)
            for _ in range(self._plan.options.max_redirects + 1):
                # A stranger's script must not read with our credentials, or from the operator's private hosts.
                if url is None or (
                    urls.origin(url) != urls.origin(capture.url) and self.hosts.fetcher.is_privileged(url)
                ):
                    break
                reply = await self.hosts[urls.host(url)].get(Request(url))
                if isinstance(reply, Failure):
                    break
                if reply.status not in REDIRECTS:
                    return reply
                url = redirect_target(reply)
            return None

        return await self._renderer.render(capture, load)

    async def _check_cloaking(self, request: Request, page: Page) -> Note | None:
        shown = await self._text(replace(request, headers={"User-Agent": BROWSER_NAME}))
        # The third fetch is spent only on pages that would be guilty if they were steady.
        if shown and cloaking(page.text, shown, page.text):
            again = await self._text(replace(request, headers=None))
            if finding := cloaking(page.text, shown, again):
                return Note(page.url, time.time(), "cloaked", finding.evidence)
        return None

    async def _text(self, request: Request) -> str:
        reply = await self.hosts[urls.host(request.url)].get(request)
        page = (await self._parse(reply)).page if isinstance(reply, Capture) and reply.status == 200 else None
        return page.text if page else ""
