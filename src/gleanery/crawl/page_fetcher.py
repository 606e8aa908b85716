"""Visit one URL: fetch it, and have it parsed, rendered and checked. Nothing here changes the project."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from msgspec import msgpack
from xxhash import xxh3_64

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.parsing import ParsedCapture, parser, unparsed
from gleanery.crawl.politeness import Hosts
from gleanery.fetch.failure import Failure, Reason
from gleanery.fetch.fetcher import Fetcher, Request
from gleanery.fetch.options import MIB
from gleanery.frontier.url_record import UrlRecord, Validators
from gleanery.parse.config import ParseConfig
from gleanery.parse.summary import Summary, redirect_target, unpack
from gleanery.records import REDIRECTS, Capture, Note, Page, Trait
from gleanery.runners.batching import Batcher
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.spam.cloaking import cloaking

if TYPE_CHECKING:
    from gleanery.fetch.render import Renderer

BROWSER_NAME = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
GATHER_SECONDS = 0.06
"""How long a page waits for company, if its host is pausing anyway."""

_PARSED_HEADERS = frozenset({"content-type", "refresh", "x-robots-tag"})
"""With these a page can change, or turn noindex, while its body stays the same."""
_INCIDENTAL = int(Trait.FURNITURE | Trait.NOFOLLOW | Trait.ADVERT | Trait.SPONSORED | Trait.PIXEL | Trait.ACTION)
"""Links that often differ from one request to the next. If they lead anywhere new, the crawl sees that by itself."""


@dataclass(slots=True)
class FetchResult:
    """What a visit brought back."""

    parsed: ParsedCapture
    page: Page | None = None
    extras: list[ParsedCapture] = field(default_factory=list)
    """Further records for the archive."""
    validators: Validators = field(default_factory=Validators)
    is_rendered: bool = False

    @property
    def summary(self) -> Summary:
        return self.parsed.result.summary


@asynccontextmanager
async def open_page_fetcher(config: CrawlConfig, parse_config: ParseConfig) -> AsyncIterator["PageFetcher"]:
    async with (
        Fetcher(config.network, config.seeds, config.options.per_host) as fetcher,
        Workers(partial(parser, parse_config)) as workers,
        aclosing(Batcher(workers, config.archive.parse_timeout)) as parsers,
        aclosing(PageFetcher(config, Hosts(config.options, fetcher), parsers)) as page_fetcher,
    ):
        yield page_fetcher


class PageFetcher:
    """Makes visits on this machine, with parsers in worker processes and a browser if one is needed."""

    def __init__(self, config: CrawlConfig, hosts: Hosts, parsers: Batcher[Capture, ParsedCapture]) -> None:
        self._config = config
        self.hosts = hosts
        self._parsers = parsers
        self._renderer: Renderer | None = None
        self._rendering = WeakValueDictionary[str, asyncio.Lock]()
        self._gathering = asyncio.Event()
        self._gathering.set()

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.close()

    async def visit(self, record: UrlRecord) -> FetchResult | Failure:
        request = self._request(record)
        reply = await (host := self.hosts[record.host]).get(request)
        if isinstance(reply, Failure):
            return reply
        if reply.status == 304 and record.fingerprint:
            return _unchanged(record, reply)
        if reply.status in REDIRECTS and not redirect_target(reply):
            location = reply.header("location")[:200]
            return Failure(Reason.REDIRECT_OFF_THE_WEB if location else Reason.REDIRECT_WITHOUT_TARGET, location)
        if reply.status in REDIRECTS or reply.status in (404, 410):
            return FetchResult(unparsed(reply))
        if reply.status not in (200, 203):
            return Failure.of_status(reply)
        if (digest := _digest(reply)) == record.digest:
            return _unchanged(record, reply)
        if host.pause > 2 * GATHER_SECONDS:
            await self._gather()
        try:
            return await self._examine(request, reply, digest)
        except WorkerLost as error:
            return Failure(Reason.UNREADABLE, str(error))

    async def _gather(self) -> None:
        """Wait for other hosts' pages. Pages that are parsed, judged and scored together cost far less each."""
        if self._gathering.is_set():
            self._gathering = asyncio.Event()
            asyncio.get_running_loop().call_later(GATHER_SECONDS, self._gathering.set)
        await self._gathering.wait()

    def _request(self, record: UrlRecord) -> Request:
        if record.is_listing:
            return Request(record.url, max_bytes=int(self._config.network.max_sitemap_mib * MIB), any_type=True)
        conditions = {"If-None-Match": record.etag, "If-Modified-Since": record.modified}
        headers = {name: value for name, value in conditions.items() if value and value.isprintable()}
        return Request(record.url, headers, via=record.via)

    async def _examine(self, request: Request, capture: Capture, digest: str) -> FetchResult:
        result = await self._parse(capture)
        if (page := result.page) is None or result.summary.outcome != "page":
            return result
        if page.needs_script and (rendered := await self._render(capture)):
            # Its data can change while its markup stays the same, so only its text can show that it is unchanged.
            result = replace(await self._parse(rendered), extras=[result.parsed], is_rendered=True)
            result.validators = Validators(fingerprint=_fingerprint(result))
        elif self._config.options.check_cloaking and (note := await self._check_cloaking(request, page)):
            result.extras.append(unparsed(note))
        elif page.noindex:  # each visit must see that again, as the budget depends on it
            result.validators = Validators(fingerprint=_fingerprint(result))
        else:
            result.validators = Validators(*_conditions(capture), digest, _fingerprint(result))
        return result

    async def _parse(self, capture: Capture) -> FetchResult:
        parsed = await self._parsers.run(capture)
        packed = parsed.result.parts.page
        return FetchResult(parsed, unpack(packed, Page) if packed else None)

    async def _render(self, capture: Capture) -> Capture | None:
        if self._renderer is None:
            if not (self._config.options.render and find_spec("playwright")):
                return None
            from gleanery.fetch.render import Renderer

            self._renderer = Renderer(self.hosts.fetcher.user_agent, self._config.network.fetch_timeout)

        async def load(address: str) -> Capture | None:
            url = urls.normalise(address)
            for _ in range(self._config.options.max_redirects + 1):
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

        # Pages that share a slow host's turns would all run out of time.
        host = self.hosts[urls.host(capture.url)]
        async with self._rendering.setdefault(host.name, asyncio.Lock()) if host.politeness.delay else nullcontext():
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


def _unchanged(record: UrlRecord, reply: Capture) -> FetchResult:
    """The headers of a 304 replace the stored ones (RFC 9111, 4.3.4), so it can say `noindex` too."""
    if reply.status == 304 and "noindex" in _restrictions(reply):
        return FetchResult(unparsed(Note(reply.url, reply.fetched_at, "noindex", "the page asks not to be indexed")))
    note = Note(reply.url, reply.fetched_at, "unchanged", repr(record.captured_at))
    conditions = _conditions(reply, record.etag, record.modified)
    return FetchResult(unparsed(note), validators=Validators(*conditions, record.digest, record.fingerprint))


def _conditions(reply: Capture, etag: str = "", modified: str = "") -> tuple[str, str]:
    """A page that a header restricts is always asked for whole, as a 304 could not show that the header has gone."""
    return (
        ("", "") if _restrictions(reply) else (reply.header("etag") or etag, reply.header("last-modified") or modified)
    )


def _restrictions(reply: Capture) -> set[str]:
    if not any(name.lower() == "x-robots-tag" for name, _ in reply.headers):
        return set()
    from gleanery.extract.metadata import directives

    return directives(reply.headers) & {"noindex", "nofollow"}


def _digest(reply: Capture) -> str:
    digest = xxh3_64(reply.body)
    digest.update(repr([reply.private, *(h for h in reply.headers if h[0].lower() in _PARSED_HEADERS)]).encode())
    return digest.hexdigest()


def _fingerprint(result: FetchResult) -> str:
    """Hash all that a reader or a build would call a change. A form's token or a script's nonce is none."""
    if (page := result.page) is None:
        return ""
    said = page.title, page.text, page.description, page.hidden_text, page.lang, page.date, page.facets
    # A query may hold a token too, and a link to another item has other words.
    links = [(link.url.partition("?")[0], link.anchor) for link in page.links if not link.traits & _INCIDENTAL]
    declared = page.canonical, page.noindex, page.translations, result.summary.private
    return xxh3_64(msgpack.encode((said, links, declared))).hexdigest()
