"""A shard server runs steps of searches for a front, and shows no pages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from fastapi import FastAPI, HTTPException, Request, Response
from msgspec import DecodeError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException as AnyHTTPException

from gleanery.errors import GleaneryError, NoSnapshotError
from gleanery.index.layout import Share
from gleanery.index.reader import IndexReader
from gleanery.project.searcher import Searcher
from gleanery.project.shares import ShareKeeper, discard_shares
from gleanery.search import facets, matching, shard, snippets, spelling, stored, vectors, wire
from gleanery.search.remote import CONFIRM, FETCHES, LEASE, PREPARE, ROUTE
from gleanery.store.copies import lease, renew_lease
from gleanery.store.folder import Folder
from gleanery.store.snapshots import CATALOG, MANIFEST, read_manifest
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
_OPEN_SNAPSHOTS = 4
"""The one being served, the next, and those that exports or late searches are reading."""


class _Opened(NamedTuple):
    shard: shard.Shard
    folder: Path
    is_private: bool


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
        else:
            discard_shares(searcher.folder)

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
        return Response(wire.encode(await self._answer(request)), media_type=wire.MEDIA_TYPE)

    async def _answer(self, request: Request) -> object:
        name, snapshot = request.path_params["step"], request.path_params["snapshot"]
        if name == FETCHES:
            return self._keeper is not None
        if name == CONFIRM:
            if self._keeper:
                with _told_to_the_front():
                    await run_in_threadpool(self._keeper.confirm, snapshot)
            return None
        if name == PREPARE and (received := self._prepare(snapshot)) is not None:
            return received
        # A snapshot is not ready for a front that would be refused its searches.
        opened = self._share_of(snapshot)
        admit_replica(request, opened.is_private)
        if self._keeper:
            (lease if name == LEASE else renew_lease)(opened.folder)
        if name in (PREPARE, LEASE):
            return None
        if (step := self._steps.get(name)) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such step. Run one release on all servers.")
        try:
            arguments = wire.decode_arguments(step, await request.body())
        except DecodeError as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"The step's arguments are wrong: {error}") from error
        return step(opened.shard, *arguments)

    def _prepare(self, snapshot: str) -> int | None:
        if self._keeper is None:
            raise HTTPException(HTTPStatus.CONFLICT, "This server fetches nothing, as its storage.local_index is on.")
        with _told_to_the_front():
            return self._keeper.prepare(snapshot)

    def _share_of(self, snapshot: str) -> _Opened:
        if self._keeper and self._keeper.is_starting:
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "This server is checking or fetching its share.")
        with suppress(KeyError):
            opened = self._opened(snapshot)
            # An open share would go on working after another worker has erased it.
            if not self._keeper or (opened.folder / MANIFEST).exists():
                return opened
        is_coming = self._keeper and self._prepare(snapshot) is not None
        step = "It is being fetched." if is_coming else "Copy it here."
        raise HTTPException(HTTPStatus.CONFLICT, f"This server lacks that snapshot. {step}")

    def _open(self, snapshot: str) -> _Opened:
        folder = {folder.name: folder for folder in self._snapshots.published()}[snapshot]
        return _Opened(shard.Shard(IndexReader(folder / CATALOG, self._share)), folder, read_manifest(folder).private)


@contextmanager
def _told_to_the_front() -> Iterator[None]:
    """Only a front gets this far, and its operator needs the reason."""
    try:
        yield
    except (GleaneryError, OSError) as error:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from error
