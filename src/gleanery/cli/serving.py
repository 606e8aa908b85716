"""These commands run until they are stopped."""

import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import describe, tell
from gleanery.errors import GleaneryError, UsageError
from gleanery.progress import progress_line

if TYPE_CHECKING:
    from gleanery.project import Project
    from gleanery.project.daemon.daemon import Daemon

_DESCRIPTION = ("topics", "ontologies", "examples", "seeds", "seeds_file", "scope")


@click.command()
@parameters.folder
@parameters.description
@parameters.scope
@parameters.crawling
@parameters.cluster
@parameters.host
@parameters.port
def run(folder: Path, host: str, port: int, **options: Any) -> None:
    """Crawl, build and serve: the whole job.

    Search works within seconds, fills up as the crawl goes on, and stays current for as long as this runs.
    """
    from gleanery.project import Project

    description = {name: options.pop(name) for name in _DESCRIPTION}
    if not (folder.exists() or description["seeds"] or description["seeds_file"] or description["examples"]):
        raise UsageError("There is nowhere to start. Give --seed URL, or try `gleanery demo`.")
    project = Project.init(folder, **description)
    _keep_and_serve(project, project.keeper(**options), host, port)


@click.command()
@parameters.port
def demo(port: int) -> None:
    """Run on a small practice web, with no network."""
    from gleanery.demo import practice_web
    from gleanery.project import Project
    from gleanery.settings.file import edit

    with practice_web() as web, tempfile.TemporaryDirectory(prefix="gleanery-demo-") as folder:
        project = Project.init(folder, topics=web.topics, seeds=web.seeds)
        with edit(project.folder.settings) as settings:
            settings["crawl"] = {"delay": 0.01}
            settings["network"] = {"allow_private": list(web.hosts)}
        tell(f"The demo lives in {folder} until you stop it. Try searching for: past simple")
        with suppress(KeyboardInterrupt):  # unlike other commands, it cannot carry on later
            _keep_and_serve(project, project.keeper(), "127.0.0.1", port)


@click.command()
@parameters.folder
@parameters.host
@parameters.port
@click.option("--workers", type=click.IntRange(1), default=1, metavar="N", help="Processes, to use several cores.")
@click.option("--shard", metavar="K/N", help="Serve only the Kth of N shares of the index, to a front server.")
def serve(folder: Path, host: str, port: int, workers: int, shard: str | None) -> None:
    """Serve the search page, the API and the console.

    On an empty or missing folder it starts a new search engine, to be set up in the console.
    """
    from gleanery.index.layout import Share
    from gleanery.project import Project
    from gleanery.web import server

    share = None if shard is None else Share.parse(shard)
    is_new = not (share or any(folder.glob("[!.]*")))
    project = Project.init(folder) if is_new else Project(folder)
    announce = (lambda url: tell(f"Shard {share} at {url}")) if share else (lambda url: _announce(project, url))
    with suppress(KeyboardInterrupt):
        server.serve(project.folder.root, host, port, workers, announce, share)


@click.command()
@parameters.project
def mcp(project: "Project") -> None:
    """Let an AI assistant search, over the Model Context Protocol."""
    try:
        from gleanery.mcp import server
    except ModuleNotFoundError as error:
        raise GleaneryError('This needs the `mcp` extra. In the Gleanery folder, run: pip install ".[mcp]"') from error
    server.run(project.folder.root)


def _keep_and_serve(project: "Project", daemon: "Daemon", host: str, port: int) -> None:
    from gleanery.web import server

    finished = threading.Event()
    with progress_line() as update, server.in_background(project.folder.root, host, port, daemon) as url:

        def report() -> None:
            has_rested = False
            while not finished.wait(0.2):
                searchable = f"{daemon.published.pages if daemon.published else 0:,} searchable"
                if daemon.state().phase == "resting" and not has_rested:
                    has_rested = True
                    tell(f"Up to date: {searchable} at {public_url}. Pages are revisited until you press Ctrl-C.")
                if daemon.progress:
                    update(searchable if daemon.is_resting else f"{describe(daemon.progress)}; {searchable}")

        public_url = project.settings.serve.public_url or url
        _announce(project, url)
        threading.Thread(target=report, daemon=True).start()
        try:
            daemon.keep()
        finally:
            finished.set()


def _announce(project: "Project", url: str) -> None:
    if base := project.settings.serve.base:
        tell(f"Listening at {url} for the proxy.")
        url = f"{base}/"
    tell(f"Search at {url}")
    if project.is_private():
        tell(f"Pages fetched with credentials make search private. Use {url}?token={project.token()}")
    if not project.settings.edge.origin:
        try:
            tell(f"Console at {url}console/?token={project.token('console')}")
        except OSError as error:
            tell(f"There is no console, as its token cannot be saved: {error.strerror}.")


COMMANDS = [run, demo, serve, mcp]
