"""The commands that change a project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, describe, progress_line, tell

if TYPE_CHECKING:
    from gleanery.project import Project
    from gleanery.project.corrections import Judgment


@click.command()
@parameters.folder
@parameters.description
@parameters.scope
def init(folder: Path, **description: Any) -> None:
    """Write a project's settings.

    On an existing project, seeds are added to its seeds and topics replace its topics.
    """
    from gleanery.project import Project

    project = Project.init(folder, **description)
    step = f"crawl {folder}" if project.settings.seeds or description["examples"] else f"import {folder} PATH"
    tell(f"The settings are in {project.folder.settings}. Next: gleanery {step}")


@click.command()
@parameters.project
@parameters.scope
@parameters.crawling
@parameters.cluster
def crawl(project: "Project", **options: Any) -> None:
    """Crawl, or carry on where the last crawl stopped."""
    with progress_line() as update:
        progress = project.crawl(watch=lambda progress: update(describe(progress)), **options)
    tell(f"{describe(progress)}.")
    for host, trouble in progress.troubles[:5]:
        tell(f"{host} is in trouble ({trouble}). Its pages stay queued for the next crawl.")
    tell(f"Next: gleanery build {project.folder.root}")


@click.command("import")
@parameters.project
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="The address at which a folder's files are published.")
def import_(project: "Project", paths: tuple[str, ...], base_url: str | None) -> None:
    """Add WARC files, JSON Lines, or folders of HTML and PDF."""
    tell(f"Imported {counted(project.add(paths, base_url), 'page')}. Next: gleanery build {project.folder.root}")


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


@click.command()
@parameters.project
@click.argument("url")
@click.argument("judgment", type=click.Choice(["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]))
@click.option("--topic", default="", metavar="NAME", help="The topic that it is on or off; all if unset.")
def mark(project: "Project", url: str, judgment: "Judgment", topic: str) -> None:
    """Correct the verdict on a page.

    The topic model learns from pages marked on or off topic. `none` withdraws earlier marks.
    """
    project.corrections.mark(url, judgment, topic)
    tell(f"Noted. It holds from the next `gleanery build {project.folder.root}`.")


@click.command()
@parameters.project
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--topic", default="", metavar="NAME", help="The topic that must not learn them; all if unset.")
def veto(project: "Project", words: tuple[str, ...], topic: str) -> None:
    """Strike out words that a topic has learnt."""
    project.corrections.veto(words, topic)
    tell(f"Noted. It holds from the next `gleanery build {project.folder.root}`.")


COMMANDS = [init, crawl, import_, build, rollback, mark, veto]
