"""These pages help the operator to understand the engine: its links, its visitors' searches and its coverage."""

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery.coverage import DEFAULT_SAMPLER, SAMPLERS
from gleanery.errors import UsageError
from gleanery.web.console import charts
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.views import back, editing, page
from gleanery.web.parameters import read_search
from gleanery.web.rendering import project_of

_ROWS = 25

router = APIRouter()


@router.get("/links")
def links(request: Request) -> Response:
    structure = project_of(request).structure()
    chart = charts.in_degrees(structure.shape)
    return page(request, "links", shape=structure.shape, chart=chart, sites=structure.sites[:_ROWS])


@router.get("/searches")
def searches(request: Request, form: Sent) -> Response:
    """Each list is asked for one row more than it shows, to learn whether it goes on."""
    traffic = project_of(request).traffic()
    frequent = traffic.searches(_ROWS + 1, form.offset("frequent"))
    empty = traffic.searches(_ROWS + 1, form.offset("empty"), empty=True)
    return page(request, "searches", form, frequent=frequent, empty=empty, size=_ROWS, read_search=read_search)


@router.post("/searches/switch")
def switch_search_log(request: Request, form: Sent) -> Response:
    is_on = form.choice("log", ("on", "off")) == "on"
    with editing(request, publish=False) as project:
        project.revise(replace(project.settings, serve=replace(project.settings.serve, search_log=is_on)))
    if not is_on:
        project.traffic().forget_searches()
    return back(request, "searches")


@router.get("/coverage")
def coverage(request: Request) -> Response:
    project_of(request).snapshot()
    return page(request, "coverage", Form.holding({"sampler": DEFAULT_SAMPLER}), coverage=None)


@router.post("/coverage")
def measure_coverage(request: Request, form: Sent) -> Response:
    project, measured = project_of(request), None
    with form.checking("sampler"):
        sampler = form.choice("sampler", SAMPLERS)
        if sampler == "random-search" and not project.traffic().searches(1):
            raise UsageError("No searches have been counted yet. Choose another way.")
    if form.text("sampler") == "random-address" and not form.lines("hosts"):
        form.errors["hosts"] = "List the hosts to draw from, one a line."
    if not form.text("against"):
        form.errors["against"] = "Give the address or the folder of another Gleanery."
    if not form.errors:
        with form.checking("against"):
            hosts = form.lines("hosts") if sampler == "random-address" else ()
            measured = project.coverage(form.text("against"), sampler=sampler, hosts=hosts, token=form.text("key"))
    return page(request, "coverage", form, coverage=measured)
