"""Another Gleanery server, as a coverage estimate sees it: through its public API, at the pace that it allows."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from gleanery import urls
from gleanery.coverage.index import Document
from gleanery.crawl.politeness import Hosts
from gleanery.errors import GleaneryError, UsageError
from gleanery.extract.pages import extract
from gleanery.fetch.fetcher import Failure, Fetcher, Request
from gleanery.graph.links import NO_CREDIT
from gleanery.queries import Query, Results
from gleanery.records import REDIRECTS, Capture, Page
from gleanery.serve_options import PUBLIC_RATE_LIMIT
from gleanery.settings.schema import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

_TRIES = 4
_RETRY_SECONDS = 0.25
_LONGEST_WAIT = 120
_MAX_REPLY_BYTES = 64 << 20


@contextmanager
def open_rival(url: str, token: str, settings: Settings) -> Iterator["RemoteIndex"]:
    # The server chooses which pages a walk fetches, so our credentials for any site stay out of it.
    fetcher = Fetcher(replace(settings.network, headers={}), [url, *filter(None, map(urls.typed, settings.seeds))])
    with asyncio.Runner() as loop:
        loop.run(fetcher.__aenter__())
        try:
            yield RemoteIndex(url, token, loop, Hosts(settings.crawl, fetcher))
        finally:
            loop.run(fetcher.__aexit__())


class RemoteIndex:
    def __init__(self, url: str, token: str, loop: asyncio.Runner, hosts: Hosts) -> None:
        self.name = url
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._loop, self._hosts = loop, hosts
        self._pause = 0.0
        self._snapshot = ""
        self._warned: set[str] = set()

    def search(self, query: Query) -> Results:
        filters = [f"{name}:{value}" for name, value in query.filters]
        reply = self._get("search", q=query.text, filter=filters, limit=query.limit, offset=query.offset)
        results = self._decode(reply, Results)
        if results.partial:
            raise GleaneryError(f"Part of the index at {self.name} does not answer. Try again later.")
        self._snapshot = self._snapshot or results.snapshot
        if results.snapshot != self._snapshot:
            self._warn_once(f"{self.name} published a new snapshot meanwhile, so the estimate mixes the two.")
        return results

    def page(self, url: str) -> Document | None:
        reply = self._get("page", url=url)
        return None if reply.status == HTTPStatus.NOT_FOUND else self._decode(reply, Document)

    def links(self, url: str) -> list[str]:
        """The API gives none, so the page is fetched from its own site, by the rules of a crawl."""
        if (address := urls.normalise(url)) is None:
            return []
        host = self._hosts[urls.host(address)]
        reply = self._loop.run(host.get(Request(address)))
        if isinstance(reply, Capture) and reply.status != HTTPStatus.OK:
            reply = Failure.of_status(reply)
        if isinstance(reply, Failure):
            host.is_aside |= reply.passing  # it is in trouble, or asks us to slow down, and a walk can do without it
            self._warn_once(f"Walks end early at pages that cannot be fetched ({reply.reason}).")
            return []
        page = extract(reply)
        return [link.url for link in page.links if not link.traits & NO_CREDIT] if isinstance(page, Page) else []

    def _get(self, route: str, **parameters: object) -> Capture:
        url = f"{self.name}api/{route}?{urlencode(parameters, doseq=True)}"
        for tried in range(1, _TRIES + 1):
            time.sleep(self._pause)
            reply = self._loop.run(self._hosts.fetcher.get(Request(url, self._headers, _MAX_REPLY_BYTES)))
            failure = reply if isinstance(reply, Failure) else Failure.of_status(reply)
            if isinstance(reply, Capture) and not failure.passing:
                return reply
            wait = failure.wait or _RETRY_SECONDS * tried
            if not failure.passing or wait > _LONGEST_WAIT or tried == _TRIES:
                break
            if isinstance(reply, Capture) and reply.status == HTTPStatus.TOO_MANY_REQUESTS:
                self._warn_once(f"{self.name} limits the rate of requests, so this will take longer.")
                self._pause = max(1.5 * self._pause, 60 / PUBLIC_RATE_LIMIT)
            time.sleep(wait)
        trouble = _complaint(reply) if isinstance(reply, Capture) else f"{failure.reason} {failure.detail}".strip()
        raise GleaneryError(f"Cannot search {self.name} ({trouble}). Check the address, or try again later.")

    def _decode(self, reply: Capture, shape: type[T]) -> T:
        if reply.status == HTTPStatus.UNAUTHORIZED:
            problem = "refuses this token" if self._headers else "wants a token"
            raise UsageError(f"{self.name} {problem}. Give the one that it printed when it started, with --token.")
        if reply.status in REDIRECTS:
            moved = reply.header("location").partition("api/")[0][:200]
            raise UsageError(f"{self.name} redirects to {moved!r}. If that is the engine, give that address.")
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except msgspec.DecodeError:
            raise GleaneryError(
                f"{self.name} does not answer as a Gleanery server ({_complaint(reply)}). "
                "Give the address of its search page."
            ) from None

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)


def _complaint(reply: Capture) -> str:
    with suppress(msgspec.DecodeError, KeyError):
        return f"HTTP {reply.status}: {msgspec.json.decode(reply.body, type=dict[str, str])['detail'][:200]!r}"
    return f"HTTP {reply.status}"
