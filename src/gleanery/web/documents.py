"""The API by which programs add and delete documents. Each route's docstring is its entry in the documentation."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import TYPE_CHECKING

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from gleanery.errors import GleaneryError, NoSnapshotError, UsageError
from gleanery.fetch.options import MIB
from gleanery.imports.report import ImportReport
from gleanery.web.openapi import operation
from gleanery.web.parameters import PageAddress, parse
from gleanery.web.rendering import as_json, searcher_of
from gleanery.web.tokens import holds_token

if TYPE_CHECKING:
    from gleanery.project.importer import Importer

MAX_BODY_BYTES = 32 * MIB

router = APIRouter()
_log = logging.getLogger(__name__)
_writers = ThreadPoolExecutor(4)  # pushes that wait for a long import must not use up the threads of searches
_LINES = {"requestBody": {"required": True, "content": {"application/x-ndjson": {"schema": {"type": "string"}}}}}


@router.post("/api/documents", openapi_extra=operation(ImportReport) | _LINES)
async def add_documents(request: Request) -> Response:
    """Add or replace up to 32 MiB of records in JSON Lines: all, or none. It wants the write token as a bearer."""
    _admit(request)
    lines = await _body(request)
    return as_json(await _write(request, lambda importer: importer.push(lines)))


@router.delete("/api/documents", openapi_extra=operation(ImportReport, PageAddress))
async def delete_document(request: Request) -> Response:
    """Take one document away. It wants the write token as a bearer."""
    _admit(request)
    url = parse(request, PageAddress).url

    def is_searchable(url: str) -> bool:
        try:
            return searcher_of(request).snapshot().engine.page(url) is not None
        except NoSnapshotError:
            return False

    report = await _write(request, lambda importer: importer.delete(url, is_searchable))
    if not report.deleted:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"There is no document at {url}.")
    return as_json(report)


def _admit(request: Request) -> None:
    """Only a header will do: a token in a URL ends up in logs, and a browser sends its cookies unasked."""
    is_bearer = request.headers.get("authorization", "").lower().startswith("bearer ")
    if "token" in request.query_params or not (is_bearer and holds_token(request, "write")):
        message = "Send `Authorization: Bearer` with the token that `gleanery token DIR --write` prints."
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


async def _body(request: Request) -> bytes:
    message = f"The limit is {MAX_BODY_BYTES // MIB} MiB a request. Send fewer records at a time."
    too_large = HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send the records uncompressed.")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The body was cut short.") from None
    return bytes(body)


async def _write(request: Request, change: Callable[["Importer"], ImportReport]) -> ImportReport:
    def work() -> ImportReport:
        from gleanery.project.importer import Importer  # a server that is never fed does not load it

        searcher = searcher_of(request)
        return change(Importer(searcher.folder, searcher.settings))

    try:
        return await asyncio.wrap_future(_writers.submit(work))
    except UsageError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"Nothing was changed: {error}") from error
    except GleaneryError as error:  # its holder is trusted with the cause
        _log.warning("%s", error)
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "5"}) from error
