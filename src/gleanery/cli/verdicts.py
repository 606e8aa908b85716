"""The commands that explain and correct a build's verdicts."""

from typing import TYPE_CHECKING

import click

from gleanery.cli import parameters
from gleanery.cli.output import show, show_json, show_section, tell

if TYPE_CHECKING:
    from gleanery.project import Project
    from gleanery.project.corrections import Judgment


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
    show_section("Fetching it fails", [answer.trouble])
    show_section("Spam rules", [answer.suspicion * (answer.reason != "spam")])
    because = {topic: f": {reason}" for topic, reason in answer.reasons.items()}
    show_section(
        "Relevance", [f"{score:.2f} to {topic}{because.get(topic, '')}" for topic, score in answer.relevance.items()]
    )
    show_section("Found by way of", list(answer.path[:-1]))
    show_section("Filters", [f"{label.name}: {label.value}, listed on {label.evidence}" for label in answer.labels])


@click.command()
@parameters.project
@click.argument("url")
@click.argument("judgment", type=click.Choice(["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]))
@click.option("--topic", default="", metavar="NAME", help="The topic that it is on or off; all if unset.")
def mark(project: "Project", url: str, judgment: "Judgment", topic: str) -> None:
    """Correct the verdict on a page.

    A page marked on or off topic sways the pages that resemble it. `none` withdraws earlier marks.
    """
    project.corrections.mark(url, judgment, topic)
    tell(f"Noted. It holds from the next `gleanery build {project.folder.root}`.")


@click.command()
@parameters.project
def topics(project: "Project") -> None:
    """Show the topics, and the words that each has learnt."""
    for name, words in project.lessons().expanded.items():
        show(f"{name}: {', '.join(words) or '(no words learnt)'}")


@click.command()
@parameters.project
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--topic", default="", metavar="NAME", help="The topic that must not learn them; all if unset.")
def veto(project: "Project", words: tuple[str, ...], topic: str) -> None:
    """Strike out words that a topic has learnt."""
    project.corrections.veto(words, topic)
    tell(f"Noted. It holds from the next `gleanery build {project.folder.root}`.")


COMMANDS = [why, mark, topics, veto]
