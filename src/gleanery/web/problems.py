"""A visitor is told what went wrong: a program in JSON, and a person on a page."""

import logging
from http import HTTPStatus

from fastapi import Request, Response
from msgspec import Struct
from starlette.exceptions import HTTPException

from gleanery.errors import NoSnapshotError, OriginError, QueryError
from gleanery.web.rendering import as_json, render

_RETRY_SECONDS = "2"
_log = logging.getLogger(__name__)


class Problem(Struct, frozen=True):
    """A problem is the reply to a request that cannot be answered."""

    detail: str


async def explain(request: Request, error: Exception) -> Response:
    problem = _as_http(error)
    if request.scope["path"].startswith(("/api/", "/healthz", "/metrics", "/snapshots/")):
        response = as_json(Problem(problem.detail))
    elif isinstance(error, NoSnapshotError):
        response = render(request, "waiting.html", seconds=_RETRY_SECONDS)
    else:
        response = render(request, "problem.html", status=HTTPStatus(problem.status_code), message=problem.detail)
    response.status_code = problem.status_code
    response.headers.update(problem.headers or {})
    return response


def _as_http(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case NoSnapshotError():
            message = "The first pages are on their way."
            return HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": _RETRY_SECONDS})
        case QueryError():
            return HTTPException(HTTPStatus.BAD_REQUEST, str(error))
        case OriginError():
            _log.warning("%s", error)
            message = "This answer is not stored here, and the main server cannot be reached. Try again later."
            return HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message)
        case _:
            # The message is for the operator, and may name paths on the server.
            _log.error("%s", error)
            return HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "Search is not available. The server's log says why.")
