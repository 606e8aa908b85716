"""A console route answers in one of three ways: with a page, with the way back to one, or with a problem."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from gleanery.errors import NoSnapshotError
from gleanery.project import Project
from gleanery.project.daemon.daemon import Daemon
from gleanery.store.folder import locked
from gleanery.web.console import receipts
from gleanery.web.console.forms import Form, csrf_value
from gleanery.web.console.receipts import Receipt
from gleanery.web.console.wording import plainly
from gleanery.web.rendering import project_of, redirect, render

PREFIX = "/console"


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
        daemon=daemon_of(request).state(),
        is_rolled_back=project.searcher.snapshots.is_held,
        receipt=receipts.collect(project.folder, request.query_params.get("done")),
        search_url=f"/?token={project.token()}" if project.is_private() else "/",
        plainly=plainly,
        **values,
    )
    if form.errors:
        response.status_code = HTTPStatus.UNPROCESSABLE_ENTITY
    return response


def back(request: Request, path: str, receipt: Receipt | None = None, anchor: str = "", **query: str) -> Response:
    """Redirect after a change, so that reloading the page does not make it again."""
    if receipt:
        folder, query["done"] = project_of(request).folder, request.state.form_id
        # The second half of a double click changes nothing, and must not replace the first one's way to undo.
        if getattr(request.state, "has_changed", True) or not receipts.collect(folder, query["done"]):
            receipts.leave(folder, query["done"], receipt)
    query_string = urlencode({name: value for name, value in query.items() if value})
    return redirect(request, f"{PREFIX}/{path}{'?' * bool(query_string)}{query_string}{'#' * bool(anchor)}{anchor}")


@contextmanager
def editing(request: Request, publish: bool = True) -> Iterator[Project]:
    """Edit the settings in the block, one request at a time over all workers, and then publish any change."""
    project = project_of(request)
    with locked(project.folder.state / "console"):
        before = project.settings
        yield project
        request.state.has_changed = project.settings != before
        if publish and request.state.has_changed:
            daemon_of(request).publish()


async def explain(request: Request, error: Exception) -> Response:
    match error:
        case NoSnapshotError():
            return page(request, "nothing-yet")
        case HTTPException():
            status, message = error.status_code, error.detail
        case OSError():
            status, message = HTTPStatus.INSUFFICIENT_STORAGE, f"The disk refused: {error.strerror or error}."
        case _:
            status, message = HTTPStatus.CONFLICT, str(error)
    response = page(request, "problem", message=message)
    response.status_code = status
    return response
