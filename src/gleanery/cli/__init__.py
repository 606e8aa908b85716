"""The command line: parse the words, call the project, print the answer, and choose the exit code."""

import atexit
import gc
import io
import logging
import os
import signal
import sys

import click

from gleanery import __version__
from gleanery.cli import (
    building,
    coverage,
    crawling,
    exporting,
    facets,
    importing,
    replicas,
    searching,
    serving,
    sponsors,
    verdicts,
)
from gleanery.errors import GleaneryError, UsageError

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # a reader such as `head` has had enough, which click takes quietly
        except (GleaneryError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            click.echo("Stopped. The same command carries on from here.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        *serving.COMMANDS,
        *crawling.COMMANDS,
        *importing.COMMANDS,
        *building.COMMANDS,
        *searching.COMMANDS,
        *verdicts.COMMANDS,
        *facets.COMMANDS,
        *exporting.COMMANDS,
        *replicas.COMMANDS,
        coverage.coverage,
        sponsors.sponsors,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__)
def gleanery() -> None:
    """A topic and a few URLs in, a fast search engine out. Try `gleanery demo`."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, as the progress line takes standard error over while it shows.
        print(self.format(record), file=sys.stderr)


def main() -> None:
    # Our arrays are small, and a thread for each core costs more to start than it ever gives back.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # we make many objects, and few cycles
    atexit.register(gc.freeze)  # nor is there any point in collecting them on the way out
    # A shell script starts its background jobs with SIGINT ignored, and then not even `kill` would stop us.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    logging.getLogger("gleanery").addHandler(_Messages())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # pages are in every script, and some terminals are not
    gleanery()
