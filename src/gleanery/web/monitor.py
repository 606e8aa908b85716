"""The monitor counts what the server does, for the search log, Prometheus and the structured log.

A request only adds a line to a list. Once a second a thread moves the list to the project's `Traffic`.
"""

import asyncio
import logging
import sqlite3
from bisect import bisect_left
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from time import perf_counter
from typing import NamedTuple

from fastapi import APIRouter, FastAPI
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gleanery.errors import GleaneryError
from gleanery.events import record
from gleanery.project import Project
from gleanery.traffic import LoggedSearch, Requests
from gleanery.web import metrics
from gleanery.web.json_log import json_log
from gleanery.web.parameters import Search

_FLUSH_SECONDS = 1.0
_REMEMBERED_SEARCHES = 5000

_log = logging.getLogger(__name__)


class _Served(NamedTuple):
    method: str
    route: str
    status: int
    seconds: float
    search: tuple[Search, int] | None
    """With the number of pages that it found."""
    headers: list[tuple[bytes, bytes]]
    client: tuple[str, int] | None

    @property
    def is_probe(self) -> bool:
        """Another Gleanery that measures its coverage sends thousands of searches."""
        return dict(self.headers).get(b"user-agent", b"").startswith(b"gleanery/")


def attach(app: FastAPI) -> None:
    tally = _Tally(app.state.project)
    app.add_middleware(_Timer, tally=tally)
    app.include_router(APIRouter(lifespan=tally.flushing))
    app.include_router(metrics.router, include_in_schema=False)


class _Timer:
    """This ASGI middleware is the outermost, so it sees the requests that the gate refuses too."""

    def __init__(self, app: ASGIApp, tally: "_Tally") -> None:
        self._app = app
        self._tally = tally

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, start = 500, perf_counter()

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_noting_status)
        finally:
            seconds, search = perf_counter() - start, scope.get("searched")
            served = _Served(scope["method"], _route(scope), status, seconds, search, scope["headers"], scope["client"])
            self._tally.served.append(served)


class _Tally:
    def __init__(self, project: Project) -> None:
        self.served: list[_Served] = []
        self._project = project
        self._last_warning = ""
        self._recent: OrderedDict[int, None] = OrderedDict()
        """Hashes of who searched for which words. They never leave this process's memory."""

    @asynccontextmanager
    async def flushing(self, _: FastAPI) -> AsyncIterator[None]:
        async def flush_often() -> None:
            while True:
                await asyncio.sleep(_FLUSH_SECONDS)
                await self._flush()

        with json_log(self._project):
            flusher = asyncio.create_task(flush_often())
            yield
            flusher.cancel()
            await self._flush()

    async def _flush(self) -> None:
        if self.served:
            batch, self.served = self.served, []
            await asyncio.to_thread(self._save, batch)

    def _save(self, batch: list[_Served]) -> None:
        options = self._project.settings.serve
        if options.log_file:
            for method, route, status, seconds, *_ in batch:
                record("request", method=method, route=route, status=int(status), ms=round(seconds * 1000, 2))
        try:
            self._project.traffic().add([*self._new_searches(batch)] if options.search_log else (), _banded(batch))
        except (OSError, sqlite3.Error, GleaneryError) as error:
            if str(error) != self._last_warning:  # search goes on, from a full or read-only disk too
                self._last_warning = str(error)
                _log.warning("Searches and requests are not being counted: %s", error)

    def _new_searches(self, batch: list[_Served]) -> Iterator[LoggedSearch]:
        """Filtering, sorting and paging carry a visitor's search on, and are not counted again."""
        for served in batch:
            if served.search is None or served.is_probe:
                continue
            search, found = served.search
            if search.typing or search.offset:
                continue
            key = hash((served.client and served.client[0], *search.q.lower().split()))
            is_bare = search.chosen() == Search(search.q)
            if is_bare or key not in self._recent:
                yield LoggedSearch(search.q, 1, found, "" if is_bare else search.narrowing().query_string())
            self._recent[key] = None
            if len(self._recent) > _REMEMBERED_SEARCHES:
                self._recent.popitem(last=False)


def _route(scope: Scope) -> str:
    """Give the route's pattern and not the path, as patterns are few and hold nothing of the visitor's."""
    plain_route = scope["path"] if "endpoint" in scope else "other"  # FastAPI notes only its own kind of route
    return str(scope.get("root_path") or getattr(scope.get("route"), "path", plain_route))


def _banded(batch: list[_Served]) -> list[Requests]:
    times: defaultdict[tuple[str, int, float], list[float]] = defaultdict(list)
    for served in batch:
        within = metrics.BANDS[bisect_left(metrics.BANDS, served.seconds)]
        times[served.route, int(served.status), within].append(served.seconds)
    return [Requests(*kind, len(seconds), sum(seconds)) for kind, seconds in times.items()]
