"""The commands that publish snapshots."""

from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, tell

if TYPE_CHECKING:
    from gleanery.project import Project


@click.command()
@parameters.project
@click.option("--model", metavar="NAME", help="An ONNX sentence model, by Hugging Face name or folder.")
@click.option("--force", is_flag=True, help="Publish even if many pages would be lost.")
@parameters.cluster
def build(project: "Project", **options: Any) -> None:
    """Turn the archive into a snapshot, and publish it."""
    manifest = project.build(**options)
    tell(f"Published {counted(manifest.pages, 'searchable page')}. Next: gleanery serve {project.folder.root}")


@click.command()
@parameters.project
def rollback(project: "Project") -> None:
    """Serve the previous snapshot again."""
    manifest = project.roll_back()
    tell(f"Back at snapshot {manifest.id}, with {counted(manifest.pages, 'searchable page')}.")


COMMANDS = [build, rollback]
