"""The three ways in which a console route answers: a page, a way back to one, or a problem."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Request, Response
from filelock import FileLock
from starlette.exceptions import HTTPException

from gleanery.errors import NoSnapshotError
from gleanery.project import Project
from gleanery.project.daemon.daemon import Daemon
from gleanery.web.console.forms import Form, csrf_value
from gleanery.web.rendering import project_of, redirect, render

PREFIX = "/console"

_ADVICE_FOR_A_TERMINAL = re.compile(r"(?<=\.) [^.`]*`gleanery [^`]*`[^.]*\.")


def daemon_of(request: Request) -> Daemon:
    daemon: Daemon = request.app.state.daemon
    return daemon


def page(request: Request, name: str, form: Form | None = None, **values: object) -> Response:
    project, form = project_of(request), form or Form()
    response = render(
        request,
        f"console/{name}.html",
        form=form,
        csrf=csrf_value(request),
        settings=project.settings,
        standing=daemon_of(request).state(),
        search_url=f"/?token={project.token()}" if project.is_private() else "/",
        plainly=_plainly,
        **values,
    )
    if form.errors:
        response.status_code = HTTPStatus.UNPROCESSABLE_ENTITY
    return response


def back(request: Request, path: str, anchor: str = "", **query: str) -> Response:
    """After a change, so that reloading the page does not make it again."""
    return redirect(request, f"{PREFIX}/{path}{'?' * bool(query)}{urlencode(query)}{'#' * bool(anchor)}{anchor}")


@contextmanager
def correcting(request: Request, publish: bool = True) -> Iterator[Project]:
    """Edit the settings in the block, one request at a time over all workers, and then publish with them."""
    project = project_of(request)
    with FileLock(project.folder.state / "console.lock"):
        yield project
        if publish:
            daemon_of(request).publish()


async def explain(request: Request, error: Exception) -> Response:
    if isinstance(error, NoSnapshotError):
        return page(request, "nothing-yet")
    problem = error if isinstance(error, HTTPException) else HTTPException(HTTPStatus.CONFLICT, str(error))
    response = page(request, "problem", message=problem.detail)
    response.status_code = problem.status_code
    return response


def _plainly(message: str) -> str:
    """The console has buttons in place of commands."""
    return _ADVICE_FOR_A_TERMINAL.sub("", message)
