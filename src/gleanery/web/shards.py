"""A shard server runs steps of searches for a front, and shows no pages."""

from collections.abc import Callable
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from msgspec import DecodeError
from starlette.exceptions import HTTPException as AnyHTTPException

from gleanery.errors import GleaneryError, NoSnapshotError
from gleanery.index.layout import Share
from gleanery.index.reader import IndexReader
from gleanery.project.searcher import Searcher
from gleanery.project.shares import ShareKeeper
from gleanery.search import facets, matching, shard, snippets, spelling, stored, vectors, wire
from gleanery.search.remote import PREPARE, ROUTE
from gleanery.store.folder import Folder
from gleanery.store.snapshots import CATALOG, read_manifest
from gleanery.web.gate import Gate
from gleanery.web.problems import explain
from gleanery.web.rendering import as_json
from gleanery.web.tokens import admit_replica

_STEPS: tuple[Callable[..., object], ...] = (
    facets.tally,
    matching.match,
    shard.count_holding,
    shard.frequencies,
    shard.terms,
    snippets.make_hits,
    spelling.resembling,
    stored.entries,
    stored.pages_at,
    stored.pages_by_key,
    stored.stored_pages,
    vectors.neighbours,
    vectors.vector_of,
)
_OPEN_SNAPSHOTS = 2
"""While a build is published, some searches still hold the snapshot before it."""


def create_shard_app(folder: Path, share: Share, loopback_host: str | None) -> FastAPI:
    searcher = Searcher(Folder(folder))
    server = _ShardServer(searcher, share)
    app = FastAPI(openapi_url=None, exception_handlers={AnyHTTPException: explain, GleaneryError: explain})
    app.state.searcher, app.state.loopback_host = searcher, loopback_host
    app.add_middleware(Gate, searcher=searcher, loopback_host=loopback_host)
    app.add_route(ROUTE, server.run_step, methods=["POST"])
    app.add_route("/healthz", server.health)
    return app


class _ShardServer:
    def __init__(self, searcher: Searcher, share: Share) -> None:
        self._share, storage = share, searcher.settings.storage
        self._steps = {step.__name__: step for step in _STEPS}
        self._opened = lru_cache(_OPEN_SNAPSHOTS)(self._open)
        self._keeper = None if storage.local_index else ShareKeeper(searcher.folder, storage, share, self._opened)
        self._snapshots = self._keeper.snapshots if self._keeper else searcher.snapshots
        if self._keeper:
            self._keeper.start()

    async def health(self, _: Request) -> Response:
        if (current := self._snapshots.current()) is None:
            raise NoSnapshotError
        self._share_of(current.name)
        return as_json({"snapshot": current.name, "shard": str(self._share)})

    async def run_step(self, request: Request) -> Response:
        """It runs on the event loop: this process has no other work, and `--workers` adds cores."""
        asked = request.path_params
        admit_replica(request, private=False)
        if f"{asked['number']}/{asked['of']}" != str(self._share):
            raise HTTPException(HTTPStatus.CONFLICT, f"This server holds shard {self._share}.")
        if asked["step"] == PREPARE:
            return Response(wire.encode(self._prepare(asked["snapshot"])), media_type=wire.MEDIA_TYPE)
        if (step := self._steps.get(asked["step"])) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such step. Run one release on all servers.")
        opened, is_private = self._share_of(asked["snapshot"])
        admit_replica(request, is_private)
        try:
            arguments = wire.decode_arguments(step, await request.body())
        except DecodeError as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"The step's arguments are wrong: {error}") from error
        return Response(wire.encode(step(opened, *arguments)), media_type=wire.MEDIA_TYPE)

    def _prepare(self, snapshot: str) -> int | None:
        if self._keeper is None:
            raise HTTPException(HTTPStatus.CONFLICT, "This server fetches nothing, as its storage.local_index is on.")
        try:
            return self._keeper.prepare(snapshot)
        except GleaneryError as error:  # only a front gets this far, and its operator needs the reason
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from error

    def _share_of(self, snapshot: str) -> tuple[shard.Shard, bool]:
        """This server's share of a snapshot, and whether that is private."""
        if self._keeper and self._keeper.is_starting:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "This server is checking or fetching its share.")
        try:
            return self._opened(snapshot)
        except KeyError:
            is_coming = self._keeper and self._prepare(snapshot) is not None
            step = "It is being fetched." if is_coming else "Copy it here."
            raise HTTPException(HTTPStatus.CONFLICT, f"This server lacks that snapshot. {step}") from None

    def _open(self, snapshot: str) -> tuple[shard.Shard, bool]:
        folder = {folder.name: folder for folder in self._snapshots.published()}[snapshot]
        return shard.Shard(IndexReader(folder / CATALOG, self._share)), read_manifest(folder).private
