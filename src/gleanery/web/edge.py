"""An edge's application is the public one, with a route that tells how the edge is doing."""

from contextlib import suppress
from time import time

from fastapi import FastAPI, Request, Response
from msgspec import Struct
from starlette.types import ASGIApp, Receive, Scope, Send

from gleanery.edge.placement import Choice
from gleanery.edge.routes import OtherSnapshotError
from gleanery.errors import OriginError
from gleanery.offload.jobs import Outcome
from gleanery.project.edge import Edge
from gleanery.web.app import create_app
from gleanery.web.problems import explain
from gleanery.web.rendering import as_json
from gleanery.web.tokens import snapshot_for


class EdgeState(Struct, frozen=True):
    """This says which snapshot an edge serves, and where it runs the stages of a search."""

    snapshot: str
    age: float
    """Seconds since the snapshot was built."""
    checked_at: float | None
    placements: dict[str, Outcome]
    """Empty while no call to the origin could pay."""


def create_edge_app(edge: Edge, loopback_host: str | None) -> FastAPI:
    async def state(request: Request) -> Response:
        served, choice = snapshot_for(request), edge.choice
        placements = _placements(choice) if choice else {}
        return as_json(EdgeState(served.id, time() - served.built_at, edge.folder.checked_at(), placements))

    app = create_app(edge.searcher, loopback_host)
    app.add_route("/api/edge", state)
    app.add_middleware(_StartAgain)
    return app


def _placements(choice: Choice) -> dict[str, Outcome]:
    job = choice.job
    placements = {"chosen": choice.placement, "all_local": job.all_local, "all_remote": job.all_remote}
    return {name: job.outcome(placement) for name, placement in placements.items()}


class _StartAgain:
    """An edge with no copy may learn of a new snapshot in mid-request. The request must not mix two, so it restarts."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for _ in range(2):
            with suppress(OtherSnapshotError):
                return await self._app(dict(scope), receive, send)
        refusal = await explain(Request(scope), OriginError("The origin's snapshot keeps changing."))
        return await refusal(scope, receive, send)
