"""On the Data page the operator exports the pages, and rolls search back to an earlier snapshot."""

import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import BinaryIO, cast

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from gleanery.errors import GleaneryError
from gleanery.export.formats import Format
from gleanery.fetch.options import MIB
from gleanery.project.indexer import Indexer
from gleanery.web.console.forms import Sent
from gleanery.web.console.views import back, daemon_of, page
from gleanery.web.rendering import project_of

_FORMATS = {"csv": "Spreadsheet (CSV)", "jsonl": "JSON Lines"} | (
    {"parquet": "Parquet"} if find_spec("pyarrow") else {}
)

router = APIRouter()


@router.get("/data")
def data(request: Request) -> Response:
    project = project_of(request)
    served, snapshots = project.snapshot().id, [*reversed(project.searcher.snapshots.manifests().values())]
    return page(request, "data", served=served, snapshots=snapshots, formats=_FORMATS)


@router.get("/data/export")
def export(request: Request, form: Sent) -> Response:
    format = cast(Format, form.choice("format", _FORMATS))
    project = project_of(request)
    file = cast(BinaryIO, tempfile.TemporaryFile(dir=project.folder.state))  # noqa: SIM115 (`_chunks` closes it)
    project.export(file, format)
    headers = {"Content-Disposition": f'attachment; filename="pages.{format}"', "Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), headers=headers, media_type="application/octet-stream")


@router.post("/data/roll-back")
def roll_back(request: Request, form: Sent) -> Response:
    project = project_of(request)
    kept = tuple(snapshot.name for snapshot in project.searcher.snapshots.published())
    if form.text("snapshot") not in kept:
        raise GleaneryError(
            "That snapshot is no longer kept, as newer ones have been published. Choose again under Data."
        )
    Indexer(project.folder, project.settings).roll_back(form.text("snapshot"))
    return back(request, "data")


@router.post("/data/end-rollback")
def end_rollback(request: Request) -> Response:
    project = project_of(request)
    Indexer(project.folder, project.settings).end_rollback()
    daemon_of(request).publish()
    return back(request, "data")


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, MIB), b"")
