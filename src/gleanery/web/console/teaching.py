"""On these pages the operator corrects what the engine decided about topics, spam and sites."""

from typing import cast, get_args

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery.project.corrections import Judgment
from gleanery.settings.seeds import check_seeds
from gleanery.urls import LOCAL
from gleanery.web.console.forms import Sent
from gleanery.web.console.receipts import Receipt, Undo
from gleanery.web.console.views import back, editing, page
from gleanery.web.rendering import project_of

_PAGES_THAT_MARK = ("topic", "spam", "results", "documents")
_SUGGESTED_SITES = 20
_MARKED = {
    "on-topic": "is marked on topic",
    "off-topic": "is marked off topic",
    "spam": "is marked as spam",
    "not-spam": "is marked as not spam",
    "removed": "is removed from the results",
    "none": "has no marks",
}

router = APIRouter()


@router.get("/topic")
def topic(request: Request) -> Response:
    project = project_of(request)
    learnt = project.lessons().expanded
    return page(
        request, "topic", unsure=project.corrections.unsure(), learnt=learnt, vetoed=project.corrections.vetoed()
    )


@router.post("/mark")
def mark(request: Request, form: Sent) -> Response:
    source, url, topic = form.choice("page", _PAGES_THAT_MARK), form.text("url"), form.text("topic")
    judgment = cast(Judgment, form.choice("judgment", get_args(Judgment)))
    with editing(request) as project:
        if form.text("undo"):
            project.corrections.withdraw(url, judgment, topic)
            receipt = Receipt(f"That mark on {url.removeprefix(LOCAL)} is taken back.")
        else:
            topic = topic if judgment == "on-topic" else ""  # a page that is off topic is off them all
            project.corrections.mark(url, judgment, topic)
            undo = Undo("mark", {"page": source, "url": url, "judgment": judgment, "topic": topic, "undo": "yes"})
            receipt = Receipt(
                f"{url.removeprefix(LOCAL)} {_MARKED[judgment]}{f' for “{topic}”' if topic else ''}.", undo=undo
            )
    return back(request, source, receipt, q=form.text("q"), offset=form.text("offset"))


@router.post("/topic/veto")
def veto(request: Request, form: Sent) -> Response:
    with editing(request) as project:
        if word := form.text("veto"):
            project.corrections.veto([word], form.text("topic"))
        else:
            project.corrections.allow(form.text("allow"), form.text("topic"))
    return back(request, "topic", anchor="words")


@router.get("/spam")
def spam(request: Request) -> Response:
    return page(request, "spam", suspects=project_of(request).corrections.suspects())


@router.get("/sites")
def sites(request: Request) -> Response:
    project = project_of(request)
    return page(request, "sites", sites=project.structure().suggested_seeds(project.settings.seeds)[:_SUGGESTED_SITES])


@router.post("/sites/accept")
def accept_site(request: Request, form: Sent) -> Response:
    [seed] = check_seeds([form.text("url")])
    with editing(request) as project:
        project.revise(replace(project.settings, seeds=tuple(dict.fromkeys([*project.settings.seeds, seed]))))
    return back(
        request, "sites", Receipt(f"{seed} is now a starting address.", undo=Undo("setup/undo", {"drop": seed}))
    )
