"""These commands list searchable pages."""

import html
from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, facet_line, plain, show, show_json, tell

if TYPE_CHECKING:
    from gleanery.project import Project
    from gleanery.queries import Order, Results

_FILTER_HELP = "Narrow by a facet. NAME:LOW..HIGH is a range of numbers, and -NAME:VALUE all but a value."


def _pairs(context: click.Context, parameter: click.Parameter, filters: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    if wrong := [text for text in filters if ":" not in text]:
        raise click.BadParameter(f"write {wrong[0]!r} as NAME:VALUE, like level:Beginner")
    return tuple((name, value) for name, _, value in (text.partition(":") for text in filters))


# Unknown options are words, so that `-draft` can be searched for; that rules out a short -h.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@parameters.project
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--filter", "filters", multiple=True, metavar="NAME:VALUE", callback=_pairs, help=_FILTER_HELP)
@parameters.limit
@click.option("--offset", default=0, metavar="N", help="How many pages to pass over.")
@click.option("--order", type=click.Choice(["relevance", "newest"]), default="relevance", help="What comes first.")
@click.option("--sort", default="", metavar="NAME", help="Sort by an attribute, title or date; -NAME is falling.")
@click.option("--as-typed", is_flag=True, help="Do not correct or complete any word.")
@click.option("--explain", is_flag=True, help="Give the parts of each score.")
@parameters.as_json
def search(
    project: "Project",
    words: tuple[str, ...],
    filters: tuple[tuple[str, str], ...],
    limit: int,
    offset: int,
    order: "Order",
    sort: str,
    as_typed: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Search. Use "a phrase", -word and site:example.org as you would on the web."""
    from gleanery.queries import Query

    if unknown := [word for word in words[1:] if word.startswith("--")]:
        raise click.UsageError(f"No such option {unknown[0]!r}. To search for it, put the whole query in quotes.")
    query = Query(" ".join(words), filters, limit, offset, order=order, explain=explain, sort=sort, as_typed=as_typed)
    results = project.search(query)
    if as_json:
        show_json(results)
    else:
        _show_results(results, project.settings.serve.public_url.rstrip("/"))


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


def _show_results(results: "Results", server: str) -> None:
    from gleanery.imports.addresses import served_path

    if results.partial:
        tell("Part of the index is out of reach, so some results may be missing.")
    if results.correction:
        tell(f"{'Showing results for' if results.corrected else 'Did you mean'}: {results.correction}")
    if results.excluded:
        tell(f"Leaving out pages with: {', '.join(results.excluded)}")
    for advert in results.sponsored:
        show(f"Sponsored: {advert.title}\n{advert.url}\n")
    for hit in results.hits:
        click.secho(plain(hit.title or hit.url), bold=True)
        link = hit.link.partition(":~:")[0].removesuffix("#") or hit.url
        click.secho(plain(server + path if (path := served_path(link)) else link), fg="green")
        if hit.section:
            show(" > ".join(hit.section))
        pieces = plain(hit.snippet).replace("</mark>", "<mark>").split("<mark>")
        click.echo("".join(click.style(plain(html.unescape(p)), bold=bool(i % 2)) for i, p in enumerate(pieces)))
        if hit.explain:
            show(", ".join(f"{part} {value:.3g}" for part, value in hit.explain.items()))
        show()
    show(f"{counted(results.total, 'page')} found.")
    for name, counts in results.facets.items():
        show("  " + facet_line(name, {count.value: count.count for count in counts}))


COMMANDS = [search, browse]
