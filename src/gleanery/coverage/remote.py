"""A coverage estimate reads another Gleanery server through its public API, at the pace that it allows."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from itertools import count
from typing import TypeVar
from urllib.parse import urlencode

import msgspec
from msgspec.structs import replace

from gleanery import urls
from gleanery.client import Peer, PeerError, Refusal
from gleanery.coverage.index import Document
from gleanery.crawl.options import CrawlOptions
from gleanery.crawl.politeness import Hosts
from gleanery.errors import GleaneryError, UsageError
from gleanery.extract.pages import extract
from gleanery.fetch.failure import Failure
from gleanery.fetch.fetcher import Fetcher, Request
from gleanery.fetch.options import NetworkOptions
from gleanery.graph.links import NO_CREDIT
from gleanery.queries import Query, Results
from gleanery.records import Capture, Page
from gleanery.serve_options import PUBLIC_RATE_LIMIT

log = logging.getLogger(__name__)

T = TypeVar("T")

_TRIES = 4
_RETRY_SECONDS = 0.25
_LONGEST_WAIT = 120


@contextmanager
def open_remote(
    url: str, token: str, seeds: Iterable[str], crawl: CrawlOptions, network: NetworkOptions
) -> Iterator["RemoteIndex"]:
    # The server chooses which pages a walk fetches, so our credentials for any site stay out of it.
    fetcher = Fetcher(replace(network, headers={}), [url, *filter(None, map(urls.typed, seeds))])
    peer = Peer(url, token, timeout=network.read_timeout, proxy=network.proxy)
    with asyncio.Runner() as loop:
        loop.run(fetcher.__aenter__())
        try:
            yield RemoteIndex(peer, bool(token), loop, Hosts(crawl, fetcher))
        finally:
            loop.run(fetcher.__aexit__())


class RemoteIndex:
    """A remote index is an `Index` that another server holds."""

    def __init__(self, peer: Peer, has_token: bool, loop: asyncio.Runner, hosts: Hosts) -> None:
        self.name = f"{peer.url}/"
        self._peer, self._has_token = peer, has_token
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
        return None if reply is None else self._decode(reply, Document)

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

    def _get(self, route: str, **parameters: object) -> bytes | None:
        """Give the reply, or None for a 404. A passing failure is tried again, and a rate limit slows us down."""
        for tried in count(1):
            time.sleep(self._pause)
            try:
                return self._peer.fetch(f"/api/{route}?{urlencode(parameters, doseq=True)}")
            except PeerError as error:
                wait = _RETRY_SECONDS * tried
                if isinstance(error, Refusal):
                    if error.status == HTTPStatus.NOT_FOUND:
                        break
                    self._heed(error)
                    wait = error.retry_after or wait
                if wait > _LONGEST_WAIT or tried == _TRIES:
                    raise GleaneryError(
                        f"Cannot search {self.name} ({error}). Check the address, or try again later."
                    ) from error
                time.sleep(wait)
        return None

    def _heed(self, refusal: Refusal) -> None:
        """Raise an error, unless trying again may help."""
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            problem = "refuses this token" if self._has_token else "wants a token"
            raise UsageError(f"{self.name} {problem}. Give the one that it printed when it started, with --token.")
        if refusal.location:
            moved = refusal.location.partition("api/")[0]
            raise UsageError(f"{self.name} redirects to {moved!r}. If that is the engine, give that address.")
        if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
            self._warn_once(f"{self.name} limits the rate of requests, so this will take longer.")
            self._pause = max(1.5 * self._pause, 60 / PUBLIC_RATE_LIMIT)
        elif refusal.status != HTTPStatus.REQUEST_TIMEOUT and refusal.status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise self._not_an_engine(refusal)

    def _decode(self, reply: bytes | None, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(reply or b"", type=shape)
        except msgspec.DecodeError:
            raise self._not_an_engine("its reply is not the API's") from None

    def _not_an_engine(self, sign: object) -> GleaneryError:
        return GleaneryError(
            f"{self.name} does not answer as a Gleanery server ({sign}). Give the address of its search page."
        )

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("%s", message)
