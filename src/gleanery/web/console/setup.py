"""In Set up, the operator describes the topic, says where to start and how far to go, and tries it all on a page."""

import hashlib
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from msgspec import DecodeError, json
from msgspec.structs import replace

from gleanery.errors import NoSnapshotError, UsageError
from gleanery.project import Project
from gleanery.settings import uploads
from gleanery.settings.schema import Settings
from gleanery.topic.options import TopicOptions
from gleanery.web.console import setup_form
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.receipts import Receipt, Undo
from gleanery.web.console.views import back, daemon_of, editing, page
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
    wants_start = form.text("then") == "start"
    with editing(request) as project:
        saved = project.settings
        settings = setup_form.read(form, project.folder, saved)
        if wants_start and not settings.has_seeds:
            form.errors.setdefault("seeds", "Give at least one address for the crawl to start from.")
        if form.text("version") != (version := _version(saved)) and _version(_tidied(settings)) != version:
            form.values["version"] = [version]
            form.errors["version"] = "The settings were changed while this page was open. Save again to replace them."
        leaving = 0 if form.errors else _pages_leaving(project, settings)
        if leaving and form.text("leaving") != str(leaving):
            form.errors["leaving"] = ""
        if form.errors:
            return _show(request, form, leaving=leaving)
        project.revise(setup_form.with_marks_following(project.folder, saved, settings))
    if wants_start:
        daemon_of(request).resume()
    receipt = _receipt(saved, settings, leaving, form.notes)
    return back(request, "" if wants_start else "setup", receipt)


@router.post("/setup/undo")
def undo(request: Request, form: Sent) -> Response:
    """Bring back the topics and seeds that one save removed, or drop a seed that was added. All else stays."""
    try:
        topics = json.decode(form.text("topics") or "[]", type=tuple[TopicOptions, ...])
    except DecodeError as error:
        raise UsageError("That form did not come from this console.") from error
    with editing(request) as project:
        settings = project.settings
        seeds = tuple(
            seed for seed in dict.fromkeys([*settings.seeds, *form.lines("seeds")]) if seed != form.text("drop")
        )
        project.revise(replace(settings, seeds=seeds, topics=tuple(dict.fromkeys([*settings.topics, *topics]))))
    return back(request, "setup", Receipt("Undone."))


@router.post("/setup/try")
def try_page(request: Request, form: Sent) -> Response:
    """Judge a page by the form as it stands, which is not saved."""
    project, trial = project_of(request), None
    settings = setup_form.read(form, project.folder, project.settings)
    if form.errors:
        form.errors["url"] = "Another field needs correcting first."
    else:
        with form.checking("url"):
            trial = project.try_url(form.text("url"), _tidied(settings))
    return _show(request, form, trial)


def _show(request: Request, form: Form, trial: "Trial | None" = None, leaving: int = 0) -> Response:
    strategy = project_of(request).settings.crawl.strategy
    return page(
        request,
        "setup",
        form,
        trial=trial,
        leaving=leaving,
        topics=setup_form.topic_keys(form),
        scopes=setup_form.SCOPES,
        strategies=setup_form.STRATEGIES | {strategy: setup_form.STRATEGIES.get(strategy, strategy)},
        bundled=uploads.bundled_ontologies(),
    )


def _pages_leaving(project: Project, settings: Settings) -> int:
    """Count the searchable pages that these settings put out of scope, if they change the scope."""
    from gleanery.project.indexer import Indexer

    def scope(of: Settings) -> object:
        examples = [topic.examples for topic in of.topics]
        return of.seeds, examples, of.crawl.scope, of.crawl.include, of.crawl.exclude

    try:
        is_changed = scope(settings := _tidied(settings)) != scope(project.settings)
        return Indexer(project.folder, settings).pages_leaving() if is_changed and project.snapshot() else 0
    except NoSnapshotError:
        return 0


def _receipt(before: Settings, after: Settings, leaving: int, notes: list[str]) -> Receipt:
    held, kept = set(before.seeds), set(after.seeds)
    dropped = [seed for seed in before.seeds if seed not in kept]
    removed = [old for old, new in zip(before.topics, after.topics, strict=False) if new == TopicOptions()]
    counts = {
        "Starting addresses added": len(kept - held),
        "Starting addresses removed": len(dropped),
        "Topics removed": len(removed),
        "Pages that will leave the results": leaving,
    }
    message = " ".join(["Saved.", *(f"{what}: {count:,}." for what, count in counts.items() if count)])
    lost = {"seeds": setup_form.without_passwords(dropped), "topics": json.encode(removed).decode()}
    return Receipt(
        message, notes, Undo("setup/undo", lost, "Bring back what was removed") if dropped or removed else None
    )


def _tidied(settings: Settings) -> Settings:
    return replace(settings, topics=tuple(topic for topic in settings.topics if topic != TopicOptions()))


def _version(settings: Settings) -> str:
    """It changes when anything that the form shows does."""
    return hashlib.sha256(json.encode(setup_form.fields(settings))).hexdigest()
