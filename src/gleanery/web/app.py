"""The public web application is assembled here from its routes."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI, Request
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from gleanery import __version__
from gleanery.errors import GleaneryError
from gleanery.project.searcher import Searcher
from gleanery.queries import Query
from gleanery.web import api, branding, clicks, feeds, files, openapi, pages, replicas
from gleanery.web.dispatch import Dispatcher
from gleanery.web.gate import Gate
from gleanery.web.problems import explain

OpenApp = Callable[[str | None], FastAPI]
"""Makes an application, given the name that the server is bound to, or None if other machines can reach it."""


def create_app(searcher: Searcher, loopback_host: str | None) -> FastAPI:
    """`loopback_host` is the name that the server is bound to, or None if other machines can reach it."""

    @asynccontextmanager
    async def warm_up(_: FastAPI) -> AsyncIterator[None]:
        # Load the snapshot and its model now, so that the first visitor does not wait. There may be none yet.
        with suppress(GleaneryError):
            searcher.snapshot().engine.search(Query("search"))
        yield

    app = FastAPI(
        title="Gleanery",
        version=__version__,
        lifespan=warm_up,
        # FastAPI's own documentation pages load their scripts from other sites.
        openapi_url=None,
        # Traces would carry visitors' addresses and searches off the machine, and looking for a tracer takes time.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redirect_slashes=False,  # such a redirect would not start with the public address
        exception_handlers={HTTPException: explain, GleaneryError: explain},
    )
    app.state.searcher = searcher
    app.state.loopback_host = loopback_host
    app.state.dispatcher = Dispatcher()
    app.add_middleware(_DirectSearch)
    app.add_middleware(Gate, searcher=searcher, loopback_host=loopback_host)
    app.include_router(api.router)
    for module in (pages, branding, clicks, feeds, files, replicas, openapi):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    return app


class _DirectSearch:
    """This ASGI middleware answers the busiest route itself, as FastAPI's routing costs more than reading a search."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != "/api/search" or scope["method"] not in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        scope["endpoint"], request = api.search, Request(scope)
        try:
            response = await api.search(request)
        except (HTTPException, GleaneryError) as error:
            response = await explain(request, error)
        return await response(scope, receive, send)
