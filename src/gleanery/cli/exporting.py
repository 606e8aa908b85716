"""The command that exports the searchable pages."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import tell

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
    with click.open_file(output or "-", "wb") as file:
        pages.write(file)  # type: ignore[arg-type]
    if not project.settings.edge.origin:
        tell(f"To export only what changes next: --since {pages.snapshot_id}")


COMMANDS = [export]
