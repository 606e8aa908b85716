"""On the Documents page the operator uploads documents and records, and sees what became of each."""

import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from msgspec import convert

from gleanery.errors import NoSnapshotError
from gleanery.fetch.options import MIB
from gleanery.project import Project
from gleanery.settings import file as settings_file
from gleanery.topic.definition import IMPORTS
from gleanery.web.console.forms import MAX_BODY_BYTES, MAX_FILES, Form, Sent
from gleanery.web.console.receipts import Receipt, Undo
from gleanery.web.console.views import back, editing, page
from gleanery.web.console.wording import plainly
from gleanery.web.rendering import project_of

if TYPE_CHECKING:
    from gleanery.indexer.report import Verdict

DECIMAL_MARKS = {"": "Work it out from the file", "point": "1,234.5", "comma": "1.234,5"}
DATE_ORDERS = {"": "Work it out from the file", "day-first": "31/12/2024", "month-first": "12/31/2024"}
_ROWS = 50
_RECORDS_CHECKED = 1000
_ASKS_FOR_SPELLING = re.compile(r"\(--[\w-]+\)")
_REPLACED_PAGES = "Any crawled or imported pages that it replaced come back when they are next crawled or imported."

router = APIRouter()


@router.get("/documents")
def documents(request: Request, form: Sent) -> Response:
    return _show(request, form)


@router.post("/documents")
def upload(request: Request, form: Sent) -> Response:
    """Each file stands or falls by itself."""
    from gleanery.imports.columns import Spelling

    stated = {
        "decimal_mark": form.choice("decimal_mark", DECIMAL_MARKS),
        "date_order": form.choice("date_order", DATE_ORDERS),
    }
    spelling = convert({name: value for name, value in stated.items() if value}, Spelling)
    if not (files := [*form.files.get("files", []), *form.files.get("folder", [])]):
        form.errors["files"] = "Choose some files, or a folder."
        return _show(request, form)
    importer, notes, taken = project_of(request).imports, _keep_imports(request, form), 0
    for file in files:
        name = file.filename or ""
        if any(part.startswith(".") and part.strip(".") for part in PurePosixPath(name).parts):
            notes.append(f"{name} was left out: it is a hidden file.")
        elif cause := importer.upload(name, file.file, spelling).refused:
            notes.append(f"{name} was not taken. {plainly(cause)}")
        else:
            taken += 1
    return back(request, "documents", Receipt(f"Files taken: {taken:,} of {len(files):,}.", notes))


@router.post("/documents/remove")
def remove(request: Request, form: Sent) -> Response:
    name = project_of(request).imports.withdraw(form.text("name")).name
    undo = Undo("documents/restore", {"name": name})
    return back(request, "documents", Receipt(f"{name} is removed.", [_REPLACED_PAGES], undo))


@router.post("/documents/restore")
def restore(request: Request, form: Sent) -> Response:
    report = project_of(request).imports.restore(form.text("name"))
    message = f"{report.name} is back{' in part. Upload it again for the rest' if report.skipped else ''}."
    request.state.has_changed = bool(report.pages)
    return back(request, "documents", Receipt(message, [*report.remarks()]))


def _keep_imports(request: Request, form: Form) -> list[str]:
    """Exempt imports from the topics, or stop doing so, as the form's box says. Gives a note on any change."""
    wanted = bool(form.text("keep"))
    with editing(request) as project:
        if not form.text("asks-keep") or wanted == _keeps_imports(project):
            return []
        with settings_file.edit(project.folder.settings) as document:
            for topic in document["topics"]:
                if wanted:
                    settings_file.extend(topic, "keep", [IMPORTS])
                else:
                    settings_file.remove(topic, "keep", lambda kept: kept == IMPORTS)
    return [f"All that you upload or import is now {'kept, whatever' if wanted else 'judged by'} the topic."]


def _keeps_imports(project: Project) -> bool:
    return all(IMPORTS in topic.keep for topic in project.settings.topics)


def _show(request: Request, form: Form) -> Response:
    from gleanery.imports.sources import UPLOAD_SUFFIXES

    project, start = project_of(request), form.offset()
    reports = project.imports.reports(uploads=True)
    shown = reports[start : start + _ROWS]
    return page(
        request,
        "documents",
        form,
        reports=shown,
        total=len(reports),
        size=_ROWS,
        verdicts=_verdicts(project, [report.name for report in shown]),
        topics=[*project.corrections.vetoed()],
        keeps_imports=_keeps_imports(project) or not reports,  # ticked for the first upload
        others=project.imports.reports(uploads=False),
        suffixes=UPLOAD_SUFFIXES,
        limits=(MAX_FILES, MAX_BODY_BYTES // MIB),
        unclear=[report.name for report in shown if _ASKS_FOR_SPELLING.search(report.refused)],
        decimal_marks=DECIMAL_MARKS,
        date_orders=DATE_ORDERS,
    )


def _verdicts(project: Project, names: list[str]) -> dict[str, list["Verdict"]]:
    """Say what the last build made of each upload's pages: a document's one, or a table's first records."""
    importer = project.imports
    with suppress(NoSnapshotError), project.searcher.report() as report:
        found = {name: map(report.verdict, importer.uploaded_urls(name, _RECORDS_CHECKED)) for name in names}
        return {name: [verdict for verdict in verdicts if verdict] for name, verdicts in found.items()}
    return {}
