"""The commands that read a project."""

import html
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, plain, show, show_json, tell

if TYPE_CHECKING:
    from gleanery.export.formats import Format
    from gleanery.project import Project
    from gleanery.queries import Order, Results

VALUES_SHOWN = 8
HOSTS_SHOWN = 15


def _pairs(context: click.Context, parameter: click.Parameter, filters: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    if wrong := [text for text in filters if ":" not in text]:
        raise click.BadParameter(f"write {wrong[0]!r} as NAME:VALUE, like level:Beginner")
    return tuple((name, value) for name, _, value in (text.partition(":") for text in filters))


# Unknown options are words, so that `-draft` can be searched for; that rules out a short -h.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@parameters.project
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--filter", "filters", multiple=True, metavar="NAME:VALUE", callback=_pairs, help="Narrow by a facet.")
@parameters.limit
@click.option("--offset", default=0, metavar="N", help="How many pages to pass over.")
@click.option("--order", type=click.Choice(["relevance", "newest"]), default="relevance", help="What comes first.")
@click.option("--explain", is_flag=True, help="Give the parts of each score.")
@parameters.as_json
def search(
    project: "Project",
    words: tuple[str, ...],
    filters: tuple[tuple[str, str], ...],
    limit: int,
    offset: int,
    order: "Order",
    explain: bool,
    as_json: bool,
) -> None:
    """Search. Use "a phrase", -word and site:example.org as you would on the web."""
    from gleanery.queries import Query

    if unknown := [word for word in words[1:] if word.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    results = project.search(Query(" ".join(words), filters, limit, offset, order=order, explain=explain))
    (show_json if as_json else _show_results)(results)


@click.command()
@parameters.project
@click.option("--topic", metavar="NAME", help="One topic; otherwise each page counts with its best.")
@click.option("--min", "low", default=0.0, metavar="R", help="The least relevance, from 0 to 1.")
@click.option("--max", "high", default=1.0, metavar="R", help="The greatest relevance.")
@parameters.limit
@parameters.as_json
def browse(project: "Project", topic: str | None, low: float, high: float, limit: int, as_json: bool) -> None:
    """List the searchable pages in a band of relevance, best first."""
    results = project.browse(topic, low, high, limit)
    if as_json:
        show_json(results)
        return
    for hit in results.hits:
        show(f"{hit.relevance:.4f}  {hit.url}  {hit.title}")
    tell(f"{counted(results.total, 'page')} in this band.")


@click.command()
@parameters.project
@click.argument("url")
@parameters.as_json
def why(project: "Project", url: str, as_json: bool) -> None:
    """Say why a page is, or is not, in the results."""
    answer = project.why(url)
    if as_json:
        show_json(answer)
        return
    show(answer.url)
    show(
        "Searchable."
        if answer.searchable
        else f"Not searchable: {answer.reason}{answer.detail and f' ({answer.detail})'}."
    )
    _show_section("Fetching it fails", [answer.trouble])
    _show_section("Spam rules", [answer.suspicion * (answer.reason != "spam")])
    _show_section("Relevance", [f"{score:.2f} to {topic}" for topic, score in answer.relevance.items()])
    _show_section("Found by way of", list(answer.path[:-1]))
    _show_section("Filters", [f"{label.name}: {label.value}, listed on {label.evidence}" for label in answer.labels])


@click.command()
@parameters.project
@parameters.as_json
def status(project: "Project", as_json: bool) -> None:
    """Show counts, hosts in trouble, and what was skipped and why."""
    state = project.status()
    if as_json:
        show_json(state)
        return
    harvest = "" if state.harvest_rate is None else f", {state.harvest_rate:.0%} on topic"
    built = f"built {datetime.fromtimestamp(state.built_at):%Y-%m-%d %H:%M}" if state.built_at else "not built yet"
    show(f"Fetched     {state.fetched:,}{harvest}\nWaiting     {state.waiting:,}")
    show(f"Searchable  {state.searchable:,}, {built}\nArchive     {state.archive_bytes / 1e6:,.1f} MB")
    if state.checked_at:
        show(f"Copy of     {project.settings.edge.origin}, checked {datetime.fromtimestamp(state.checked_at):%F %H:%M}")
    _show_section("Skipped", [f"{count:>9,}  {reason}" for reason, count in state.skipped.items()])
    _show_section("Hosts in trouble", [f"{host.host}: {host.trouble}" for host in state.hosts if host.trouble])
    lines = []
    for host in [host for host in state.hosts if host.fetched or host.waiting][:HOSTS_SHOWN]:
        counts = {"fetched": host.fetched, "waiting": host.waiting} | host.skipped
        lines.append(f"{host.host}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count))
    _show_section("Hosts", lines)


@click.command()
@parameters.project
@click.option("--graph", metavar="SITE", help="Print this site's drill-down graph, in Graphviz's DOT language.")
@parameters.as_json
def facets(project: "Project", graph: str | None, as_json: bool) -> None:
    """Show the filters that were found on each site."""
    sites = project.lessons().filters
    if graph is not None:
        from gleanery.facets.drawing import draw

        if graph not in sites:
            raise click.BadParameter(f"no filters were found on {graph}. Sites with some: {', '.join(sites) or 'none'}")
        show(draw(graph, sites[graph].graph))
    elif as_json:
        show_json(sites)
    else:
        for host, site in sites.items():
            _show_section(host, [_values(name, counts) for name, counts in site.values.items()])
        if not sites:
            tell("No filters were found.")


@click.command()
@parameters.project
def topics(project: "Project") -> None:
    """Show the topics, and the words that each has learnt."""
    for name, words in project.lessons().expanded.items():
        show(f"{name}: {', '.join(words) or '(no words learnt)'}")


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


def _show_results(results: "Results") -> None:
    if results.correction:
        tell(f"{'Showing results for' if results.corrected else 'Did you mean'}: {results.correction}")
    for link in results.sponsored:
        show(f"Sponsored: {link.title}\n{link.url}\n")
    for hit in results.hits:
        click.secho(plain(hit.title or hit.url), bold=True)
        click.secho(plain(hit.url), fg="green")
        pieces = plain(hit.snippet).replace("</mark>", "<mark>").split("<mark>")
        click.echo("".join(click.style(plain(html.unescape(p)), bold=bool(i % 2)) for i, p in enumerate(pieces)))
        if hit.explain:
            show(", ".join(f"{part} {value:.3g}" for part, value in hit.explain.items()))
        show()
    show(f"{counted(results.total, 'page')} found.")
    for name, counts in results.facets.items():
        show("  " + _values(name, {count.value: count.count for count in counts}))


def _values(name: str, counts: dict[str, int]) -> str:
    shown = ", ".join(f"{value} ({count})" for value, count in list(counts.items())[:VALUES_SHOWN])
    return f"{name}: {shown}" + f", and {len(counts) - VALUES_SHOWN} more" * (len(counts) > VALUES_SHOWN)


def _show_section(heading: str, lines: list[str]) -> None:
    if any(lines):
        show(f"\n{heading}\n" + "\n".join(f"  {line}" for line in lines))


COMMANDS = [search, browse, why, status, facets, topics, export]
