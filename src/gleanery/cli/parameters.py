"""Declare the arguments and options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gleanery.project import Project

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def _open(context: click.Context, parameter: click.Parameter, folder: Path) -> "Project":
    from gleanery.project import Project

    return Project(folder)


folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
project = click.argument("project", metavar="DIR", type=click.Path(path_type=Path), callback=_open)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
limit = click.option("--limit", default=10, show_default=True, metavar="N", help="How many pages to show.")
scope = click.option("--scope", type=click.Choice(["site", "web"]), help="Keep to the seeds' hosts, or go anywhere.")
port = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="8000 if unset; 0 takes any free port."
)
host = click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
cluster = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler, like tcp://10.0.0.1:8786.")

description = together(
    click.option("--topic", "topics", multiple=True, metavar="TEXT", help="A subject, in a line. Repeat for several."),
    click.option("--ontology", "ontologies", multiple=True, metavar="FILE", help="A SKOS, OWL or CSV file of terms."),
    click.option("--example", "examples", multiple=True, metavar="URL", help="A page on the topic."),
    click.option("--seed", "seeds", multiple=True, metavar="URL", help="Where to start."),
    click.option("--seeds", "seeds_file", type=click.Path(path_type=Path), metavar="FILE", help="A list of seeds."),
)
crawling = together(
    click.option("--max-pages", type=click.IntRange(1), metavar="N", help="The most pages to fetch, over all crawls."),
    click.option(
        "--max-time", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Stop after this long."
    ),
    click.option("--max-depth", type=click.IntRange(0), metavar="N", help="Links from a seed."),
    click.option("--strategy", metavar="NAME", help="adaptive, breadth-first, shark, ess, opic, otie or e-otie."),
    click.option("--delay", type=click.FloatRange(0), metavar="SECONDS", help="The pause for each host; 1 if unset."),
    click.option("--per-host", type=click.IntRange(1), metavar="N", help="Requests in flight to a host; 1 if unset."),
    click.option("--refresh", is_flag=True, help="Revisit every known page now, outside the page budget."),
)
