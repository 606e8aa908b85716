"""The commands that publish snapshots."""

from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, tell
from gleanery.progress import progress_line

if TYPE_CHECKING:
    from gleanery.project import Project


@click.command()
@parameters.project
@click.option("--model", metavar="NAME", help="An ONNX sentence model, by Hugging Face name or folder.")
@click.option("--force", is_flag=True, help="Publish even if many pages would be lost.")
@parameters.cluster
def build(project: "Project", **options: Any) -> None:
    """Turn the archive into a snapshot, and publish it."""
    with progress_line() as update:
        manifest = project.build(**options, watch=update)
    tell(f"Published {counted(manifest.pages, 'searchable page')}. Next: gleanery serve {project.folder.root}")


@click.command()
@parameters.project
@click.option("--to", metavar="SNAPSHOT", help="The id of a kept snapshot; the one before the current if unset.")
def rollback(project: "Project", to: str | None) -> None:
    """Serve an earlier snapshot again, until the next `gleanery build`."""
    from gleanery.project.indexer import Indexer

    manifest = Indexer(project.folder, project.settings).roll_back(to)
    tell(f"Back at snapshot {manifest.id}, with {counted(manifest.pages, 'searchable page')}.")


@click.command()
@parameters.project
@click.argument("url")
@click.option("--force", is_flag=True, help="Publish even if many other pages would be lost.")
def erase(project: "Project", url: str, force: bool) -> None:
    """Remove a page and its copies, and delete their text from every stored file.

    They are never fetched again, and earlier snapshots are deleted.
    """
    from gleanery.project.addresses import address
    from gleanery.project.indexer import Indexer

    erased = Indexer(project.folder, project.settings).erase(address(url), force)
    tell("\n  ".join(["Erased from the archive, the parsed pages and the snapshots:", *erased]))


COMMANDS = [build, rollback, erase]
