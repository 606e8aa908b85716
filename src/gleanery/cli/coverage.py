"""This command compares two search engines."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, show, show_json, tell
from gleanery.coverage import DEFAULT_SAMPLER, MAX_PAGES, SAMPLERS
from gleanery.progress import progress_line

if TYPE_CHECKING:
    from gleanery.coverage.estimate import Coverage
    from gleanery.project import Project

_FILE = click.Path(dir_okay=False, path_type=Path)
_WIDE = 1.3


@click.command()
@parameters.project
@click.option("--against", required=True, metavar="DIR_OR_URL", help="Another engine's folder, or its server.")
@click.option("--sampler", type=click.Choice(SAMPLERS), default=DEFAULT_SAMPLER, help=f"{DEFAULT_SAMPLER} if unset.")
@click.option("--queries", type=_FILE, metavar="FILE", help="Searches for random-search, in place of the search log.")
@click.option("--hosts", type=_FILE, metavar="FILE", help="The hosts that random-address draws from.")
@click.option("--token", default="", envvar="GLEANERY_TOKEN", show_envvar=True, help="If the server wants one.")
@click.option(
    "--max-pages",
    type=click.IntRange(1),
    default=MAX_PAGES,
    show_default=True,
    metavar="N",
    help="The most pages to examine of each engine.",
)
@click.option("--random-seed", type=click.IntRange(0), default=0, metavar="N", help="Draw another sample.")
@parameters.as_json
def coverage(
    project: "Project",
    against: str,
    sampler: str,
    queries: Path | None,
    hosts: Path | None,
    token: str,
    max_pages: int,
    random_seed: int,
    as_json: bool,
) -> None:
    """Estimate this engine's size beside another's, and how much is unfound."""
    from gleanery.settings.query_log import read_searches
    from gleanery.settings.seeds import read_seeds

    with progress_line() as update:
        estimate = project.coverage(
            against,
            sampler=sampler,
            queries=read_searches(queries) if queries else (),
            hosts=read_seeds(hosts) if hosts else (),
            token=token,
            max_pages=max_pages,
            random_seed=random_seed,
            watch=lambda examined: update(f"{counted(examined, 'page')} examined"),
        )
    (show_json if as_json else _show_estimate)(estimate)
    if not estimate.low <= estimate.pages / estimate.other_pages <= estimate.high and sampler != DEFAULT_SAMPLER:
        tell(f"The engines' own counts lie outside the interval. {DEFAULT_SAMPLER} is less biased than {sampler}.")
    if estimate.high > _WIDE * estimate.low and max(estimate.ours.examined, estimate.theirs.examined) >= max_pages:
        tell("The interval is wide. A larger --max-pages narrows it.")


def _show_estimate(estimate: "Coverage") -> None:
    ours, theirs = estimate.ours, estimate.theirs
    show(f"Size     {estimate.ratio:.3g} times the other's (95% interval {estimate.low:.3g} to {estimate.high:.3g})")
    show(
        f"Unfound  {estimate.unfound:.1%} ({estimate.unfound_low:.1%} to {estimate.unfound_high:.1%}) "
        f"of about {counted(estimate.topic_pages, 'page')}, if the two crawls are independent"
    )
    show(f"Overlap  {ours.share:.1%} of these pages are in the other, and {theirs.share:.1%} of the other's are here")
    show(f"Sample   {ours.examined:,} pages here and {theirs.examined:,} there, by {estimate.sampler}")
    show(f"Counts   {estimate.pages:,} pages here and {estimate.other_pages:,} there, as the engines report them")
