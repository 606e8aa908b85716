"""Watch the crawl, and start and pause it."""

from fastapi import APIRouter, Request, Response

from gleanery.web.console import charts
from gleanery.web.console.views import back, daemon_of, page
from gleanery.web.rendering import project_of

router = APIRouter()


@router.get("/")
def overview(request: Request) -> Response:
    project = project_of(request)
    status = project.status()
    if not (project.settings.has_seeds or status.archive_bytes):
        return back(request, "setup")
    moments = status.progress
    return page(request, "overview", status=status, harvest=charts.harvest(moments), pace=charts.pace(moments))


@router.get("/standing")
def standing(request: Request) -> Response:
    """The strip that every page has at its top, for the script to refresh."""
    return page(request, "standing")


@router.post("/start")
def start(request: Request) -> Response:
    daemon_of(request).resume()
    return back(request, "")


@router.post("/pause")
def pause(request: Request) -> Response:
    daemon_of(request).pause()
    return back(request, "")


@router.post("/publish")
def publish(request: Request) -> Response:
    daemon_of(request).publish()
    return back(request, "")


@router.post("/publish-anyway")
def publish_anyway(request: Request) -> Response:
    daemon_of(request).publish(force=True)
    return back(request, "")
