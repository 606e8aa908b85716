"""Edges ask these routes for the snapshot's files, for answers from it, and to run stages of their searches."""

import gzip
from collections.abc import Callable
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from gleanery import __version__
from gleanery.client import RELEASE_HEADER
from gleanery.edge.routes import CALL, ECHO, FILE, MANIFEST, MAX_CALL_BYTES, OtherSnapshotError
from gleanery.edge.staged_search import StagedSearch
from gleanery.search import wire
from gleanery.search.engine import Engine
from gleanery.search.served import QueryEngine, Served
from gleanery.store.snapshots import read_manifest
from gleanery.web.rendering import as_json, searcher_of
from gleanery.web.tokens import admit_replica

_OTHER_SNAPSHOT = "This server serves another snapshot."

router = APIRouter()


@router.get(MANIFEST)
def manifest(request: Request) -> Response:
    served = _served(request)
    tag = f'"{served.id}"'
    is_known = request.headers.get("if-none-match") == tag
    response = Response(status_code=HTTPStatus.NOT_MODIFIED) if is_known else as_json(served.manifest)
    response.headers["ETag"] = tag
    return response


@router.get(FILE)
def file(request: Request, sha256: str) -> Response:
    """Only the current snapshot's files are given, as an older one may hold a page that has since been removed."""
    admit_replica(request, private=False)
    if snapshot := searcher_of(request).snapshots.current():
        names, private = _names_by_checksum(snapshot)
        if sha256 in names:
            admit_replica(request, private)
            return FileResponse(snapshot / names[sha256], media_type="application/octet-stream")
        if read_manifest(snapshot).elsewhere:
            raise HTTPException(HTTPStatus.NOT_FOUND, "Its index is only in shared storage. Give that as --origin.")
    raise HTTPException(HTTPStatus.NOT_FOUND, "It lacks a file of the snapshot, as it has just published another.")


@router.post(CALL)
async def call(request: Request, snapshot: str, name: str) -> Response:
    served = _served(request)
    if snapshot != served.id:
        raise HTTPException(HTTPStatus.CONFLICT, _OTHER_SNAPSHOT)
    signature, function = _callable(request, served, name)
    try:
        arguments = wire.decode_arguments(signature, await _body(request))
    except msgspec.DecodeError as error:
        message = f"The call cannot be read ({error}). Run one release on both."
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, message) from error
    try:
        reply = wire.encode(await run_in_threadpool(function, *arguments))
    except OtherSnapshotError as error:  # we hold no copy either, and our own origin has moved on
        raise HTTPException(HTTPStatus.CONFLICT, _OTHER_SNAPSHOT) from error
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(gzip.compress(reply), headers={"Content-Encoding": "gzip"}, media_type=wire.MEDIA_TYPE)
    return Response(reply, media_type=wire.MEDIA_TYPE)


@router.post(ECHO)
async def echo(request: Request, size: int) -> Response:
    """Send so many bytes, for timing the line."""
    _served(request)
    await _body(request)
    return Response(bytes(min(max(size, 0), MAX_CALL_BYTES)))


def _served(request: Request) -> Served:
    served = searcher_of(request).served()
    admit_replica(request, served.private)
    return served


def _callable(request: Request, served: Served, name: str) -> tuple[Callable[..., object], Callable[..., object]]:
    """The function whose annotations give a call's form, and the one that answers it."""
    match name:
        case "search" | "facet_values" | "suggest" | "page" | "structured_page":
            return getattr(QueryEngine, name), getattr(served.engine, name)
        case "browse" | "bands":
            return getattr(Served, name), getattr(served, name)
        # Work that is half done makes sense only to the same code, on an index that is in one piece.
        case "advance" if request.headers.get(RELEASE_HEADER) == __version__:
            if isinstance(served.engine, Engine) and not searcher_of(request).settings.serve.shards:
                return StagedSearch.advance, StagedSearch(served.engine.stages()).advance
    raise HTTPException(HTTPStatus.NOT_FOUND, f"This server, of release {__version__}, does not take that call.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_CALL_BYTES:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A call is at most {MAX_CALL_BYTES:,} bytes.")
    return bytes(body)


@lru_cache(maxsize=1)
def _names_by_checksum(snapshot: Path) -> tuple[dict[str, str], bool]:
    """Give each file's name by its checksum, and whether the snapshot is private."""
    listed = read_manifest(snapshot)
    files = {} if listed.is_interim else listed.files
    return {file.sha256: name for name, file in files.items()}, listed.private
