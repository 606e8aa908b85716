"""The console is an application of its own, which is assembled here."""

import sqlite3

from fastapi import Depends, FastAPI, Request, Response
from starlette.exceptions import HTTPException

from gleanery.errors import GleaneryError
from gleanery.project.daemon.daemon import Daemon
from gleanery.web.console import appearance, data, filters, insight, overview, results, setup, teaching, uploads
from gleanery.web.console.forms import read_form
from gleanery.web.console.guard import ConsoleGuard
from gleanery.web.console.views import PREFIX, explain
from gleanery.web.rendering import redirect


def attach(app: FastAPI, daemon: Daemon, host: str) -> None:
    """`host` is the name that the server is bound to."""
    console = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        # Every route reads its form, so that none can leave out the check against forgery.
        dependencies=[Depends(read_form)],
        exception_handlers={HTTPException: explain, GleaneryError: explain, OSError: explain, sqlite3.Error: explain},
    )
    console.state.project, console.state.searcher = app.state.project, app.state.searcher
    console.state.daemon, console.state.loopback_host = daemon, app.state.loopback_host
    console.add_middleware(ConsoleGuard, bound_host=host)
    for module in (overview, setup, uploads, appearance, teaching, filters, results, insight, data):
        console.include_router(module.router)
    app.add_route(PREFIX, _add_slash)
    app.mount(PREFIX, console)


async def _add_slash(request: Request) -> Response:
    return redirect(request, f"{PREFIX}/?{request.url.query}".rstrip("?"))
