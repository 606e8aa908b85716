"""Print data to standard output, and progress to standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from gleanery.crawl.progress import Progress

LOG_SECONDS = 10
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


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """One line that changes on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Starting") as status:
            yield status.update
        return
    told, told_at = "", time.monotonic()

    def update(line: str) -> None:
        nonlocal told, told_at
        if line != told and time.monotonic() > told_at + LOG_SECONDS:
            told, told_at = line, time.monotonic()
            tell(line)

    yield update


def facet_line(name: str, counts: dict[str, int]) -> str:
    shown = ", ".join(f"{value} ({count})" for value, count in list(counts.items())[:VALUES_SHOWN])
    return f"{name}: {shown}" + f", and {len(counts) - VALUES_SHOWN} more" * (len(counts) > VALUES_SHOWN)


def show_section(heading: str, lines: list[str]) -> None:
    if any(lines):
        show(f"\n{heading}\n" + "\n".join(f"  {line}" for line in lines))
