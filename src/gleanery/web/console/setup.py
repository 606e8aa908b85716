"""Describe the topic, say where to start and how far to go, and try it all on one page."""

import hashlib
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from msgspec import json
from msgspec.structs import replace

from gleanery.settings import uploads
from gleanery.settings.schema import Settings
from gleanery.topic.options import TopicOptions
from gleanery.web.console import setup_form
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.views import back, correcting, daemon_of, page
from gleanery.web.rendering import project_of

if TYPE_CHECKING:
    from gleanery.project.trial import Trial

router = APIRouter()


@router.get("/setup")
def setup(request: Request) -> Response:
    settings = project_of(request).settings
    return _show(request, Form.holding(setup_form.fields(settings) | {"version": _version(settings)}))


@router.post("/setup")
def save(request: Request, form: Sent) -> Response:
    project, wants_start = project_of(request), form.text("then") == "start"
    settings = setup_form.read(form, project.folder, project.settings)
    if wants_start and not settings.has_seeds:
        form.errors.setdefault("seeds", "Give at least one address for the crawl to start from.")
    if form.text("version") != (version := _version(project.settings)):
        form.values["version"] = [version]
        form.errors["version"] = "The settings were changed while this page was open. Save again to replace them."
    if form.errors:
        return _show(request, form)
    with correcting(request):
        project.revise(settings)
    if not wants_start:
        return back(request, "setup", saved="yes")
    daemon_of(request).resume()
    return back(request, "")


@router.post("/setup/try")
def try_page(request: Request, form: Sent) -> Response:
    """With the form as it stands, which is not saved."""
    project, trial = project_of(request), None
    settings = setup_form.read(form, project.folder, project.settings)
    if form.errors:
        form.errors["url"] = "Another field needs correcting first."
    else:
        with form.checking("url"):
            topics = tuple(topic for topic in settings.topics if topic != TopicOptions())
            trial = project.try_url(form.text("url"), replace(settings, topics=topics))
    return _show(request, form, trial)


def _show(request: Request, form: Form, trial: "Trial | None" = None) -> Response:
    strategy = project_of(request).settings.crawl.strategy
    return page(
        request,
        "setup",
        form,
        trial=trial,
        topics=setup_form.topic_numbers(form),
        scopes=setup_form.SCOPES,
        strategies=setup_form.STRATEGIES | {strategy: setup_form.STRATEGIES.get(strategy, strategy)},
        bundled=uploads.bundled_ontologies(),
    )


def _version(settings: Settings) -> str:
    """Changes when anything that the form shows does."""
    return hashlib.sha256(json.encode(setup_form.fields(settings))).hexdigest()
