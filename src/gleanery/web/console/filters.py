"""On the Filters page the operator renames, merges, hides and accepts filters, and undoes any one of those."""

from collections import Counter, defaultdict

from fastapi import APIRouter, Request, Response

from gleanery.errors import UsageError
from gleanery.facets.options import FacetOptions
from gleanery.facets.report import span
from gleanery.project import Project
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.views import back, editing, page
from gleanery.web.rendering import project_of

router = APIRouter()


@router.get("/filters")
def filters(request: Request, form: Sent) -> Response:
    return _show(request, form)


@router.post("/filters/rename")
def rename(request: Request, form: Sent) -> Response:
    name = form.text("name")
    with form.checking(f"name:{name}"), editing(request) as project:
        project.corrections.rename_facet(_target(form, project), form.text(f"name:{name}"))
    return _show(request, form) if form.errors else back(request, "filters")


@router.post("/filters/merge")
def merge(request: Request, form: Sent) -> Response:
    name = form.text("name")
    with form.checking(f"as:{name}"), editing(request) as project:
        project.corrections.merge_values(_target(form, project), form.text("value"), form.text(f"as:{name}"))
    return _show(request, form) if form.errors else back(request, "filters")


@router.post("/filters/hide")
def hide(request: Request, form: Sent) -> Response:
    with editing(request) as project:
        project.corrections.hide_facet(":".join(filter(None, [_target(form, project), form.text("value")])))
    return back(request, "filters")


@router.post("/filters/accept")
def accept(request: Request, form: Sent) -> Response:
    with editing(request) as project:
        project.corrections.accept_facet(form.text("entry"))
    return back(request, "filters")


@router.post("/filters/undo")
def undo(request: Request, form: Sent) -> Response:
    setting = form.choice("setting", ("rename", "merge", "hide", "accept"))
    with editing(request) as project:
        project.corrections.undo_facet(setting, form.text("entry"), form.text("value"))
    return back(request, "filters")


def _target(form: Form, project: Project) -> str:
    """Give the name of the filter that a form acts on, unless that name has passed to another since."""
    name, options = form.text("name"), project.settings.facets
    if form.text("lineage") != (lineage := _lineage(name, options)) and lineage:
        raise UsageError(f"Another filter has been given the name “{name}” since that page was opened. Look again.")
    return name


def _lineage(name: str, options: FacetOptions) -> str:
    """List the filters that have been given this name."""
    return ":".join(sorted(old for old, new in options.rename.items() if new == name))


def _show(request: Request, form: Form) -> Response:
    report = project_of(request).lessons().facets
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for site in report.sites.values():
        for name, counts in site.items():
            values[name].update(counts)
    learnt = sorted(values.items(), key=lambda entry: -entry[1].total())
    derived = [(name, Counter(counts)) for name, counts in report.derived.items() if name not in values]
    return page(request, "filters", form, learnt=learnt, derived=derived, report=report, span=span, lineage=_lineage)
