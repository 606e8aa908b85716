"""The command that exports the searchable pages."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters

if TYPE_CHECKING:
    from gleanery.export.formats import Format
    from gleanery.project import Project


@click.command()
@parameters.project
@click.option("--format", type=click.Choice(["jsonl", "csv", "parquet"]), help="By the file's ending, or else jsonl.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Not standard output.")
def export(project: "Project", format: "Format | None", output: Path | None) -> None:
    """Write out the searchable pages."""
    by_ending: dict[str, Format] = {".csv": "csv", ".parquet": "parquet"}
    project.snapshot()  # fail before an existing file is emptied
    with click.open_file(output or "-", "wb") as file:
        project.export(file, format or by_ending.get(output.suffix.lower() if output else "", "jsonl"))  # type: ignore[arg-type]


COMMANDS = [export]
