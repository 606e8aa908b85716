"""On the Filters page the operator renames, merges, hides and accepts filters, and undoes any one of those."""

from collections import Counter, defaultdict

from fastapi import APIRouter, Request, Response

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
        project.corrections.rename_facet(name, form.text(f"name:{name}"))
    return _show(request, form) if form.errors else back(request, "filters")


@router.post("/filters/merge")
def merge(request: Request, form: Sent) -> Response:
    name = form.text("name")
    with form.checking(f"as:{name}"), editing(request) as project:
        project.corrections.merge_values(name, form.text("value"), form.text(f"as:{name}"))
    return _show(request, form) if form.errors else back(request, "filters")


@router.post("/filters/hide")
def hide(request: Request, form: Sent) -> Response:
    with editing(request) as project:
        project.corrections.hide_facet(":".join(filter(None, [form.text("name"), form.text("value")])))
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


def _show(request: Request, form: Form) -> Response:
    report = project_of(request).lessons().facets
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for site in report.sites.values():
        for name, counts in site.items():
            values[name].update(counts)
    learnt = sorted(values.items(), key=lambda entry: -entry[1].total())
    derived = [(name, Counter(counts)) for name, counts in report.derived.items() if name not in values]
    return page(request, "filters", form, learnt=learnt, derived=derived, report=report)
