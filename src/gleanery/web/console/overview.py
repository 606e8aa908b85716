"""On the overview, the operator watches the crawl, and starts and pauses it."""

from fastapi import APIRouter, Request, Response

from gleanery.web.console import charts
from gleanery.web.console.forms import Sent
from gleanery.web.console.views import back, daemon_of, page
from gleanery.web.console.wording import plainly
from gleanery.web.rendering import project_of

router = APIRouter()


@router.get("/")
def overview(request: Request) -> Response:
    project = project_of(request)
    status = project.status()
    if not (project.settings.has_seeds or status.archive_bytes):
        return back(request, "setup")
    moments = status.progress
    return page(
        request,
        "overview",
        status=status,
        harvest=charts.harvest(moments),
        pace=charts.pace(moments),
        has_untrusted_proxy=request.app.state.loopback_host and project.settings.serve.has_untrusted_proxy,
    )


@router.get("/state")
def state(request: Request) -> Response:
    """Give the strip that every page has at its top, for the script to refresh."""
    return page(request, "state")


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
def publish_anyway(request: Request, form: Sent) -> Response:
    """The form names the loss that the operator saw, so that an old page cannot accept a later one."""
    daemon = daemon_of(request)
    if (problem := daemon.state().problem) and plainly(problem.message).strip() == form.text("problem"):
        daemon.publish(force=True)
    return back(request, "")
