"""The command that imports files."""

from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, show_json, tell
from gleanery.progress import progress_line

if TYPE_CHECKING:
    from gleanery.project import Project

_PROGRESS_SECONDS = 0.1


@click.command("import")
@parameters.project
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="The address at which a folder's files are published.")
@click.option("--decimal-mark", type=click.Choice(["point", "comma"]), help="How to read a number like 1,234.")
@click.option("--date-order", type=click.Choice(["day-first", "month-first"]), help="How to read 01/02/2024.")
@click.option("--remove", is_flag=True, help="Take away all that these folders or documents added, instead.")
@click.option("--json", "as_json", is_flag=True, help="Print the reports, which name more of what was skipped.")
def import_(
    project: "Project", paths: tuple[str, ...], base_url: str | None, remove: bool, as_json: bool, **spelling: Any
) -> None:
    """Add folders of documents, WARC files, or records in JSON Lines, CSV or a spreadsheet.

    Importing a folder again takes away the pages of files that were deleted from it.
    """

    from gleanery.imports.columns import Spelling
    from gleanery.imports.report import ImportReport

    shown_at = 0.0

    def watch(report: ImportReport) -> None:
        nonlocal shown_at
        if monotonic() > shown_at + _PROGRESS_SECONDS:
            shown_at = monotonic()
            update(f"{report.name}: {report.summary()}")

    importer = project.imports
    with progress_line() as update:
        reports = importer.remove(paths) if remove else importer.add(paths, base_url, Spelling(**spelling), watch)
    if as_json:
        show_json(reports)
    for report in reports:
        tell("\n  ".join([f"{report.name}: {report.summary()}.", *report.remarks()]))
    pages = counted(sum(report.pages for report in reports), "page")
    done = "" if remove else f"Imported {pages}. "
    tell(f"{done}Next, unless the engine is running: gleanery build {project.folder.root}")


COMMANDS = [import_]
