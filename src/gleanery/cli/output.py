"""Print data to standard output, and messages to standard error."""

import re
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from gleanery.crawl.progress import Progress

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

VALUES_SHOWN = 8


def plain(text: str) -> str:
    """A page's words must not steer the terminal."""
    return _CONTROL.sub(" ", text)


def show(text: str = "") -> None:
    click.echo(plain(text))


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.Encoder(decimal_format="number").encode(value))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe(progress: "Progress") -> str:
    share = progress.on_topic / (progress.fetched or 1)
    pages, hosts = counted(progress.fetched, "page"), counted(progress.hosts, "host")
    return f"{pages} fetched, {progress.pages_per_second:.1f} a second, {share:.0%} look promising, {hosts}"


def facet_line(name: str, counts: dict[str, int]) -> str:
    shown = ", ".join(f"{value} ({count})" for value, count in list(counts.items())[:VALUES_SHOWN])
    return f"{name}: {shown}" + f", and {len(counts) - VALUES_SHOWN} more" * (len(counts) > VALUES_SHOWN)


def show_section(heading: str, lines: list[str]) -> None:
    if any(lines):
        show(f"\n{heading}\n" + "\n".join(f"  {line}" for line in lines))
