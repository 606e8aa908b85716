"""On the Results page the operator pins and removes pages, raises or lowers sites, and asks why a page is missing."""

from pathlib import PurePosixPath

from fastapi import APIRouter, Request, Response

from gleanery.errors import UsageError
from gleanery.imports.addresses import SERVED_AT, file_url
from gleanery.project.addresses import address
from gleanery.project.corrections import LOWERED, RAISED
from gleanery.queries import Query
from gleanery.search.stored import require_all
from gleanery.urls import LOCAL
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.receipts import Receipt
from gleanery.web.console.views import back, editing, page
from gleanery.web.rendering import full_base_of, project_of

HITS = 10
_WEIGHTS = {"raised": RAISED, "lowered": LOWERED, "as usual": 1.0}

router = APIRouter()


@router.get("/results")
def results(request: Request, form: Sent) -> Response:
    return _show(request, form)


@router.post("/results/pin")
def pin(request: Request, form: Sent) -> Response:
    with editing(request) as project:
        project.corrections.pin(form.text("q"), form.text("url"), pinned=not form.text("undo"))
    return back(request, "results", q=form.text("q"))


@router.post("/results/weigh")
def weigh(request: Request, form: Sent) -> Response:
    how, prefix = form.choice("how", _WEIGHTS), form.text("prefix")
    with form.checking("prefix"), editing(request) as project:
        pages = 0
        if how != "as usual":
            prefix = address(_as_shown(request, prefix))
            require_all(found := project.snapshot().engine.search(Query(f"site:{prefix}", limit=0)))
            if not (pages := found.total):
                raise UsageError("No searchable page has an address that starts like this. Copy one from the results.")
        project.corrections.weigh(prefix, _WEIGHTS[how])
    if form.errors:
        return _show(request, form)
    receipt = Receipt(
        f"{prefix} is ranked as usual." if how == "as usual" else f"Pages {how} under {prefix}: {pages:,}."
    )
    return back(request, "results", receipt, q=form.text("q"))


def _show(request: Request, form: Form) -> Response:
    """These searches are the operator's own, and stay out of the search log."""
    project, found, explanation = project_of(request), None, None
    with form.checking("q"):
        found = (
            project.snapshot().engine.search(Query(form.text("q"), (), HITS, form.offset())) if form.text("q") else None
        )
    with form.checking("why"):
        explanation = project.why(_as_shown(request, form.text("why"))) if form.text("why") else None
    return page(request, "results", form, found=found, size=HITS, explanation=explanation)


def _as_shown(request: Request, typed: str) -> str:
    """Results show an upload by its path, with nothing escaped, and link to it on this server."""
    if typed.startswith("uploads/"):
        return (file_url(LOCAL, PurePosixPath(typed)) or typed) + "/" * typed.endswith("/")
    served = full_base_of(request) + SERVED_AT
    return LOCAL + typed.removeprefix(served) if typed.startswith(served) else typed
