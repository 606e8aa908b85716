"""The command that exports the searchable pages."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from stat import S_IMODE
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import tell
from gleanery.store.folder import replacing

if TYPE_CHECKING:
    from gleanery.export.formats import Format
    from gleanery.project import Project


@click.command()
@parameters.project
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv", "parquet"]),
    help="If unset, the file's ending decides, or else it is jsonl.",
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write to this file; standard output if unset.",
)
@click.option("--markdown", is_flag=True, help="Add each page's headings, lists, tables, links and code as Markdown.")
@click.option("--sections", is_flag=True, help="Write each section apart, as Markdown, with its link and headings.")
@click.option("--since", metavar="SNAPSHOT", help="Only what is new, changed or deleted since that snapshot.")
def export(project: "Project", format: "Format | None", output: Path | None, **choice: Any) -> None:
    """Write out the searchable pages."""
    from gleanery.project.exporter import Export

    by_ending: dict[str, Format] = {".csv": "csv", ".parquet": "parquet"}
    format = format or by_ending.get(output.suffix.lower() if output else "", "jsonl")
    pages = Export(project.searcher, format, **choice)
    with _draft_of(output) as path, click.open_file(path, "wb") as file:
        pages.write(file)  # type: ignore[arg-type]
    if not project.settings.edge.origin:
        tell(f"To export only what changes next: --since {pages.snapshot_id}")


def _draft_of(output: Path | None) -> AbstractContextManager[Path | str]:
    """A file keeps its old content until the new is whole. A link, a pipe or a device is written through."""
    if output is None or output.is_symlink() or (output.exists() and not output.is_file()):
        return nullcontext(output or "-")
    return replacing(output, S_IMODE(output.stat().st_mode) if output.exists() else 0o666)


COMMANDS = [export]
