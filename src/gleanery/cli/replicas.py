"""The commands for searching away from the main server."""

import threading
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, show, show_json, tell
from gleanery.errors import GleaneryError, UsageError

if TYPE_CHECKING:
    from gleanery.offload.scenario import DevicePlan
    from gleanery.project import Project
    from gleanery.store.snapshots import Manifest

BAR_WIDTH = 16


@click.command()
@parameters.folder
@click.option("--origin", metavar="URL", help="A Gleanery server, another edge, or s3://bucket/path.")
@click.option("--token", default="", envvar="GLEANERY_TOKEN", show_envvar=True, help="From `gleanery token`.")
@click.option("--endpoint", metavar="URL", help="The address of an S3 server that is not Amazon's.")
@click.option(
    "--interval", type=click.FloatRange(0.01), metavar="SECONDS", help="The wait between checks; 10 if unset."
)
@click.option("--cache", type=click.IntRange(0), metavar="N", help="Keep N replies instead of a copy.")
@click.option("--offload/--no-offload", default=None, help="Let the origin run stages of a search, if that pays.")
@parameters.host
@parameters.port
def edge(folder: Path, token: str, host: str, port: int, **options: object) -> None:
    """Serve a replica of another server, also while the line is down.

    Options other than the token, host and port are saved in DIR, and hold until you give them again.
    """
    from gleanery.project.edge import open_edge
    from gleanery.web import server
    from gleanery.web.edge import create_edge_app

    with (
        suppress(KeyboardInterrupt),
        open_edge(folder, token, **options) as replica,
        server.running(partial(create_edge_app, replica), host, port) as url,
    ):

        def announce(manifest: "Manifest") -> None:
            built = f"{datetime.fromtimestamp(manifest.built_at):%Y-%m-%d %H:%M}"
            tell(f"Up to date: {counted(manifest.pages, 'page')}, built {built}.")
            announce_privacy(manifest.private)

        @cache
        def announce_privacy(is_private: bool) -> None:
            if is_private:
                tell(f"Search is private. Use {url}?token={replica.searcher.token()}")

        tell(f"Search at {url}")
        with suppress(GleaneryError):
            announce_privacy(replica.searcher.served().private)
        replica.follow(threading.Event(), announce)


@click.command()
@parameters.project
@click.option("--write", is_flag=True, help="Print the token that lets a program add and delete documents instead.")
def token(project: "Project", write: bool) -> None:
    """Print the token that lets an edge copy this search engine."""
    if write:
        project.settings.edge.refuse_on_edge()
    show(project.token("write" if write else "snapshots"))


@click.command()
@click.argument("path", metavar="SCENARIO.toml", type=click.Path(path_type=Path))
@click.option("--plot", "chart", type=click.Path(path_type=Path), metavar="FILE.svg", help="Draw a bar chart too.")
@parameters.as_json
def offload(path: Path, chart: Path | None, as_json: bool) -> None:
    """Plan what devices should hand to a base station, to save energy and lose no time."""
    import msgspec

    from gleanery.offload.plot import plot
    from gleanery.offload.scenario import Scenario, plan
    from gleanery.typed_files import read_text

    try:
        scenario = msgspec.toml.decode(read_text(path), type=Scenario)
    except msgspec.DecodeError as error:
        raise UsageError(f"{path}: {str(error).replace('`$.', '`')}. See docs/edge.md for the form.") from error
    plans = plan(scenario)
    (show_json if as_json else _show_plans)(plans)
    if chart:
        chart.write_text(plot(plans), encoding="utf-8")


def _show_plans(plans: list["DevicePlan"]) -> None:
    for each in plans:
        show(f"{each.device}: offload {', '.join(each.planned.remote) or 'nothing'}")
        outcomes = each.outcomes()
        times = _bars([outcome.seconds for outcome in outcomes.values()], "s")
        energies = _bars([outcome.modelled_joules for outcome in outcomes.values()], "J")
        for name, time, energy in zip(outcomes, times, energies, strict=True):
            is_late = name == "all remote" and each.all_remote.seconds > each.all_local.seconds
            show(f"  {name:10}{time}{energy}{'  misses the deadline' * is_late}".rstrip())
        if not each.is_proven:
            show("  The search reached its limit, so a plan with less energy may exist.")
    show("Energy is modelled, not measured.")


def _bars(values: list[float], unit: str) -> list[str]:
    most = max(values) or 1
    return [f"{value:9.3g} {unit} {'#' * round(BAR_WIDTH * value / most):{BAR_WIDTH}}" for value in values]


COMMANDS = [edge, token, offload]
