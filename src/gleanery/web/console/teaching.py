"""Correct what the engine decided: about topics, spam, filters, results and sites."""

from collections import Counter, defaultdict
from typing import cast, get_args

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery.project.corrections import Judgment
from gleanery.queries import Query
from gleanery.settings.seeds import check_seeds
from gleanery.web.console.forms import Sent
from gleanery.web.console.views import back, correcting, page
from gleanery.web.rendering import project_of

_PAGES_THAT_MARK = ("topic", "spam", "results")
_SUGGESTED_SITES = 20

router = APIRouter()


@router.get("/topic")
def topic(request: Request) -> Response:
    project = project_of(request)
    learnt = project.lessons().expanded
    return page(request, "topic", unsure=project.corrections.unsure(), learnt=learnt, topics=list(learnt))


@router.post("/mark")
def mark(request: Request, form: Sent) -> Response:
    source, judgment = form.choice("page", _PAGES_THAT_MARK), form.choice("judgment", get_args(Judgment))
    with correcting(request) as project:
        topic = form.text("topic") if judgment == "on-topic" else ""
        project.corrections.mark(form.text("url"), cast(Judgment, judgment), topic)
    return back(request, source, q=form.text("q")) if form.text("q") else back(request, source)


@router.post("/topic/veto")
def veto(request: Request, form: Sent) -> Response:
    with correcting(request) as project:
        if word := form.text("veto"):
            project.corrections.veto([word], form.text("topic"))
        else:
            project.corrections.allow(form.text("allow"), form.text("topic"))
    return back(request, "topic", "words")


@router.get("/spam")
def spam(request: Request) -> Response:
    return page(request, "spam", suspects=project_of(request).corrections.suspects())


@router.get("/filters")
def filters(request: Request, form: Sent) -> Response:
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for site in project_of(request).lessons().filters.values():
        for name, counts in site.values.items():
            values[name].update(counts)
    return page(request, "filters", form, filters=sorted(values.items(), key=lambda entry: -entry[1].total()))


@router.post("/filters/rename")
def rename_filter(request: Request, form: Sent) -> Response:
    name = form.text("name")
    with form.checking(f"name:{name}"), correcting(request) as project:
        project.corrections.rename_facet(name, form.text(f"name:{name}"))
    return filters(request, form) if form.errors else back(request, "filters")


@router.post("/filters/hide")
def hide_filter(request: Request, form: Sent) -> Response:
    with correcting(request) as project:
        project.corrections.hide_facet(form.text("name"), hidden=not form.text("undo"))
    return back(request, "filters")


@router.get("/results")
def results(request: Request, form: Sent) -> Response:
    """These searches are the operator's own, and stay out of the search log."""
    project, found, explanation = project_of(request), None, None
    snapshot = project.snapshot()
    with form.checking("q"):
        found = snapshot.engine.search(Query(form.text("q"))) if form.text("q") else None
    with form.checking("why"):
        explanation = project.why(form.text("why")) if form.text("why") else None
    return page(request, "results", form, found=found, explanation=explanation)


@router.post("/results/pin")
def pin(request: Request, form: Sent) -> Response:
    with correcting(request) as project:
        project.corrections.pin(form.text("q"), form.text("url"), pinned=not form.text("undo"))
    return back(request, "results", q=form.text("q"))


@router.get("/sites")
def sites(request: Request) -> Response:
    project = project_of(request)
    return page(request, "sites", sites=project.structure().suggested_seeds(project.settings.seeds)[:_SUGGESTED_SITES])


@router.post("/sites/accept")
def accept_site(request: Request, form: Sent) -> Response:
    with correcting(request) as project:
        settings = project.settings
        project.revise(replace(settings, seeds=(*settings.seeds, *check_seeds([form.text("url")]))))
    return back(request, "sites", saved="yes")
