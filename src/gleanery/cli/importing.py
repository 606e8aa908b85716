"""The command that imports files."""

from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, tell

if TYPE_CHECKING:
    from gleanery.project import Project


@click.command("import")
@parameters.project
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="The address at which a folder's files are published.")
def import_(project: "Project", paths: tuple[str, ...], base_url: str | None) -> None:
    """Add WARC files, JSON Lines, or folders of HTML and PDF."""
    tell(f"Imported {counted(project.add(paths, base_url), 'page')}. Next: gleanery build {project.folder.root}")


COMMANDS = [import_]
