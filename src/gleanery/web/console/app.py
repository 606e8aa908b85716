"""Assemble the console, which is an application of its own."""

from fastapi import Depends, FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from gleanery.errors import GleaneryError
from gleanery.project.daemon.daemon import Daemon
from gleanery.web.console import insight, overview, setup, teaching
from gleanery.web.console.forms import MAX_BODY_BYTES, read_form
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
        exception_handlers={HTTPException: explain, GleaneryError: explain},
    )
    console.state.project, console.state.searcher = app.state.project, app.state.searcher
    console.state.daemon = daemon
    console.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    console.add_middleware(ConsoleGuard, bound_host=host)
    for module in (overview, setup, teaching, insight):
        console.include_router(module.router)
    app.add_route(PREFIX, _add_slash)
    app.mount(PREFIX, console)


async def _add_slash(request: Request) -> Response:
    return redirect(request, f"{PREFIX}/?{request.url.query}".rstrip("?"))
