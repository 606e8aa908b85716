"""Understand the engine: its links, its visitors' searches, its coverage, and its data."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, cast, get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import replace

from gleanery.coverage import DEFAULT_SAMPLER, SAMPLERS
from gleanery.errors import GleaneryError, UsageError
from gleanery.export.formats import Format
from gleanery.fetch.options import MIB
from gleanery.web.console import charts
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.views import back, correcting, daemon_of, page
from gleanery.web.rendering import project_of

_ROWS = 25

router = APIRouter()


@router.get("/links")
def links(request: Request) -> Response:
    structure = project_of(request).structure()
    chart = charts.in_degrees(structure.shape)
    return page(request, "links", shape=structure.shape, chart=chart, sites=structure.sites[:_ROWS])


@router.get("/searches")
def searches(request: Request) -> Response:
    traffic = project_of(request).traffic()
    return page(request, "searches", frequent=traffic.searches(_ROWS), empty=traffic.searches(_ROWS, empty=True))


@router.post("/searches/switch")
def switch_search_log(request: Request, form: Sent) -> Response:
    is_on = form.choice("log", ("on", "off")) == "on"
    with correcting(request, publish=False) as project:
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


@router.get("/data")
def data(request: Request) -> Response:
    project = project_of(request)
    return page(request, "data", served=project.snapshot().id, snapshots=project.history())


@router.get("/data/export")
def export(request: Request, form: Sent) -> Response:
    format = cast(Format, form.choice("format", get_args(Format)))
    project = project_of(request)
    file = cast(BinaryIO, tempfile.TemporaryFile(dir=project.folder.state))  # noqa: SIM115 (`_chunks` closes it)
    project.export(file, format)
    headers = {"Content-Disposition": f'attachment; filename="pages.{format}"', "Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), headers=headers, media_type="application/octet-stream")


@router.post("/data/roll-back")
def roll_back(request: Request) -> Response:
    """It leaves the crawl paused, as the next round would publish again."""
    daemon = daemon_of(request)
    if daemon.state().phase in ("crawling", "publishing"):
        raise GleaneryError("A new snapshot is on its way. Pause the crawl, wait until it says Paused, and try again.")
    project_of(request).roll_back()
    daemon.pause()
    return back(request, "data")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, MIB), b"")
