"""Show how long work is going, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TextIO, cast

LOG_SECONDS = 10
_BAR_WIDTH = 20

Tick = Callable[[], object]
"""It is called whenever one of several tasks has ended."""
Watch = Callable[[str], object]
"""It is given a line that says how the work is going."""


def silent(*_: object) -> None:
    """Ignore the progress."""


@contextmanager
def progress_line() -> Iterator[Watch]:
    """Give a function that shows a line: one that changes on a terminal, or one now and then in a log."""
    if sys.stderr.isatty():
        from tqdm import tqdm
        from tqdm.contrib import DummyTqdmFile

        terminal = sys.stderr
        with (
            tqdm(
                desc="Starting", bar_format="{elapsed} {desc}", file=terminal, leave=False, dynamic_ncols=True
            ) as line,
            redirect_stderr(cast(TextIO, DummyTqdmFile(terminal))),  # so that other messages go above the line
        ):
            yield line.set_description_str
        return
    told, told_at = "", time.monotonic()

    def update(text: str) -> None:
        nonlocal told, told_at
        if text != told and time.monotonic() > told_at + LOG_SECONDS:
            told, told_at = text, time.monotonic()
            print(text, file=sys.stderr, flush=True)

    yield update


def bar(share: float) -> str:
    """Draw a share of the work, from 0 to 1, for a progress line."""
    return f"[{'#' * round(_BAR_WIDTH * share):{_BAR_WIDTH}}] {share:.0%}"
