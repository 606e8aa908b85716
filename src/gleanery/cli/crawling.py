"""The commands that set up a project, crawl it and report on it."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.cli import parameters
from gleanery.cli.output import describe, show, show_json, show_section, tell
from gleanery.progress import progress_line

if TYPE_CHECKING:
    from gleanery.project import Project

HOSTS_SHOWN = 15
SEEDS_SHOWN = 10
IMPORTS_SHOWN = 5

_ENDINGS = {
    "page budget": "The page budget is spent: raise crawl.max_pages to go on.",
    "time budget": "The time is up: crawl again to go on.",
    "low harvest": "The crawl rests, as hardly any new pages are on topic. Add seeds, or lower crawl.min_harvest.",
}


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
    from gleanery.crawl.status import seed_fates

    with progress_line() as update:
        progress = project.crawl(watch=lambda progress: update(describe(progress)), **options)
    tell(f"{describe(progress)}. {_ENDINGS.get(progress.ending or '', '')}".strip())
    seeds = [fate for fate in seed_fates(project.folder.state, project.settings.seeds) if fate.is_in_trouble]
    for fate in seeds[:SEEDS_SHOWN]:
        tell(f"A seed is in trouble. {fate}")
    if len(seeds) > SEEDS_SHOWN:
        tell(f"So are {len(seeds) - SEEDS_SHOWN:,} more: see `gleanery status {project.folder.root} --json`.")
    for host, trouble in progress.troubles[:5]:
        tell(f"{host} is in trouble ({trouble}). Its pages stay queued for the next crawl.")
    tell(f"Next: gleanery build {project.folder.root}")


@click.command()
@parameters.project
@parameters.as_json
def status(project: "Project", as_json: bool) -> None:
    """Show counts, hosts in trouble, and what was skipped and why."""
    state = project.status()
    if as_json:
        show_json(state)
        return
    has_share = bool(project.settings.topics) and state.harvest_rate is not None
    guess = f", {state.harvest_rate:.0%} look promising" if has_share and not state.judged else ""
    built = f"built {datetime.fromtimestamp(state.built_at):%Y-%m-%d %H:%M}" if state.built_at else "not built yet"
    show(f"Fetched     {state.fetched:,}{guess}\nWaiting     {state.waiting:,}")
    if has_share and state.judged:
        show(f"On topic    {state.on_topic:,} of {state.judged:,}, {state.harvest_rate:.0%}")
    show(f"Searchable  {state.searchable:,}, {built}\nArchive     {state.archive_bytes / 1e6:,.1f} MB")
    if state.is_rolled_back:
        show(f"Rolled back Nothing new is published until `gleanery build {project.folder.root}`.")
    if state.checked_at:
        show(f"Copy of     {project.settings.edge.origin}, checked {datetime.fromtimestamp(state.checked_at):%F %H:%M}")
    if state.ending in _ENDINGS:
        show(f"Last crawl  {_ENDINGS[state.ending]}")
    show_section("Seeds in trouble", [str(fate) for fate in state.seeds if fate.is_in_trouble][:HOSTS_SHOWN])
    show_section("Skipped", [f"{count:>9,}  {reason}" for reason, count in state.skipped.items()])
    show_section("Hosts in trouble", [f"{host.host}: {host.trouble}" for host in state.hosts if host.trouble])
    lines = []
    for host in [host for host in state.hosts if host.fetched or host.waiting][:HOSTS_SHOWN]:
        counts = {"fetched": host.fetched, "waiting": host.waiting} | host.skipped
        lines.append(f"{host.host}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count))
    show_section("Hosts", lines)
    lines = []
    for report in state.imports[:IMPORTS_SHOWN]:
        lines += [f"{report.name}: {report.summary()}", *(f"  {remark}" for remark in report.remarks(3))]
    show_section("Imports", lines)


COMMANDS = [init, crawl, status]
