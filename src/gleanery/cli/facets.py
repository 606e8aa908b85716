"""The command that shows the filters that were learnt."""

from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import facet_line, show, show_json, show_section, tell

if TYPE_CHECKING:
    from gleanery.project import Project


@click.command()
@parameters.project
@click.option("--graph", metavar="SITE", help="Print this site's drill-down graph, in Graphviz's DOT language.")
@click.option("--accept", metavar="SITE/NAME", multiple=True, help="Show this doubtful filter from the next build.")
@parameters.as_json
def facets(project: "Project", graph: str | None, accept: tuple[str, ...], as_json: bool) -> None:
    """Show the filters that were found on each site, and the doubtful ones that you may accept."""
    if accept:
        for entry in accept:
            project.corrections.accept_facet(entry)
        tell(f"Noted. It holds from the next `gleanery build {project.folder.root}`.")
        return
    learnt = project.lessons()
    sites, report = learnt.filters, learnt.facets
    for sentence in report.ignored:
        tell(sentence)
    if graph is not None:
        from gleanery.facets.drawing import draw

        if graph not in sites:
            raise click.BadParameter(f"no filters were found on {graph}. Sites with some: {', '.join(sites) or 'none'}")
        show(draw(graph, sites[graph].graph))
    elif as_json:
        shown: dict[str, dict[str, object]]
        shown = {host: {"values": site.values, "graph": site.graph} for host, site in sites.items()}
        for doubt in report.doubtful:
            site_report = shown.setdefault(doubt.site, {"values": {}, "graph": ()})
            site_report["doubtful"] = [each for each in report.doubtful if each.site == doubt.site]
        show_json(shown)
    else:
        for host, site in sites.items():
            show_section(host, [_line(name, counts) for name, counts in site.values.items()])
        if not sites:
            tell("No filters were found.")
        show_section("On every site", [_line(name, counts) for name, counts in report.derived.items()])
        for doubt in report.doubtful:
            show_section(f"Doubtful: {doubt.site}/{doubt.name}", [facet_line(doubt.name, doubt.values), doubt.why])
        if report.doubtful:
            tell(f"\nTo show a doubtful filter, run `gleanery facets {project.folder.root} --accept SITE/NAME`.")


def _line(name: str, counts: dict[str, int]) -> str:
    from gleanery.facets.report import span

    return f"{name}: {words}" if (words := span(counts)) else facet_line(name, counts)


COMMANDS = [facets]
