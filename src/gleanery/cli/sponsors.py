"""These commands manage sponsored results."""

from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import counted, show, show_json, tell

if TYPE_CHECKING:
    from gleanery.project import Project
    from gleanery.sponsors.adverts import Account

_advert = click.argument("advert", metavar="ID", type=int)


@click.group()
def sponsors() -> None:
    """Sell labelled links beside the results, paid for by the click."""


@sponsors.command()
@parameters.project
@click.option("--keyword", "keywords", multiple=True, required=True, metavar="K", help="Repeat for several.")
@click.option("--title", required=True, metavar="T", help="The text of the link.")
@click.option("--url", required=True, metavar="U", help="Where the link leads.")
@click.option("--bid", required=True, metavar="AMOUNT", help="The price of a click, like 0.50.")
@click.option("--budget", required=True, metavar="AMOUNT", help="The most to spend in all.")
def add(project: "Project", keywords: tuple[str, ...], title: str, url: str, bid: str, budget: str) -> None:
    """Show a link for searches that hold a keyword."""
    account = project.sponsors.add(keywords, title, url, bid, budget)
    clicks = counted(int(account.budget // account.bid), "click")
    tell(f"Added advert {account.id}. Its budget of {account.budget} pays for {clicks} at {account.bid}.")


@sponsors.command("list")
@parameters.project
@parameters.as_json
def list_adverts(project: "Project", as_json: bool) -> None:
    """List the adverts that have not been removed."""
    _show_accounts([account for account in project.sponsors.report() if account.status != "removed"], as_json)


@sponsors.command()
@parameters.project
@parameters.as_json
def report(project: "Project", as_json: bool) -> None:
    """Show the billed and rejected clicks of every advert."""
    accounts = project.sponsors.report()
    _show_accounts(accounts, as_json)
    if accounts and not as_json:
        clicks, spent = sum(each.clicks for each in accounts), sum(each.spent for each in accounts)
        show(f"\nIn all, {spent} for {counted(clicks, 'click')}.")


@sponsors.command("top-up")
@parameters.project
@_advert
@click.argument("amount")
def top_up(project: "Project", advert: int, amount: str) -> None:
    """Add to an advert's budget."""
    account = project.sponsors.top_up(advert, amount)
    tell(f"Advert {advert} has {account.budget - account.spent} left of {account.budget}.")


@sponsors.command()
@parameters.project
@_advert
def remove(project: "Project", advert: int) -> None:
    """Stop showing an advert. It stays in the report."""
    tell(f"Removed advert {advert}, which spent {project.sponsors.remove(advert).spent}.")


def _show_accounts(accounts: list["Account"], as_json: bool) -> None:
    if as_json:
        show_json(accounts)
        return
    for account in accounts:
        show(f"{account.id}. {account.title} ({account.status})\n   {account.url}")
        show(f"   Keywords: {', '.join(account.keywords)}")
        show(f"   Spent {account.spent} of {account.budget}: {counted(account.clicks, 'click')} at {account.bid}")
        if account.rejected:
            show("   Not billed: " + ", ".join(f"{count:,} {reason}" for reason, count in account.rejected.items()))
    if not accounts:
        tell("There are no adverts. `gleanery sponsors add` makes one.")
