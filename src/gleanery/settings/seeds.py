"""Seed URLs, as people type them or save them."""

import logging
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.typed_files import read_rows, read_text

log = logging.getLogger(__name__)

_BAD_LINES_SHOWN = 10
_WITH_USER = re.compile(r"\s*\w+://[^/?#]*@")
_FULL_URL = re.compile(r"(?:^|(?<=[\s,;<]))https?://(?:(?![,;]https?://)[^\s>])+", re.IGNORECASE)


def check_seeds(texts: Iterable[str]) -> list[str]:
    """The distinct URLs. Each one was named on purpose, so a wrong one is an error."""
    seeds: dict[str, str] = {}
    for text in texts:
        if (url := urls.typed(text)) is None:
            raise UsageError(f"{text!r} is not a web address. Write it like https://example.org/.")
        if _WITH_USER.match(text):
            raise UsageError(f"The address of {urls.host(url)} holds a password. Put that in network.headers instead.")
        seeds.setdefault(urls.identity(url), url)
    return list(seeds.values())


def read_seeds(path: Path) -> list[str]:
    """One URL a line, or a spreadsheet with a column of them. Wrong lines are reported, and the rest are used."""
    seeds: list[str] = []
    bad: list[tuple[int, str]] = []
    lines = read_text(path).split("\n")
    rows = read_rows(path)
    # A comma or a semicolon may be part of a URL, unless most rows show that the file has columns.
    has_columns = sum(len(cells) > 1 for _, cells in rows) > max(1, len(rows) / 2)
    for number, cells in rows:
        line = lines[number - 1].strip()
        found = _addresses(cells if has_columns or '"' in line else [line])
        if found:
            seeds += found
        elif seeds or "://" in line:  # what comes before the first URL is a title or a heading
            bad.append((number, line))
    if not seeds:
        raise UsageError(f"{path} holds no web address. Put one on each line, like https://example.org/.")
    if bad:
        listed = ", ".join(f"line {number} ({line[:60]!r})" for number, line in bad[:_BAD_LINES_SHOWN])
        log.warning("Left out %d lines of %s that are not web addresses: %s.", len(bad), path, listed)
    return check_seeds(seeds)


def _addresses(cells: list[str]) -> list[str]:
    """Every full URL in a row. Only a row that has none is searched for a bare name, which any note could resemble."""
    cells = [cell.partition(" #")[0] for cell in cells]
    full = [urls.typed(text.rstrip(",;")) for cell in cells for text in _FULL_URL.findall(cell)]
    bare = (urls.typed(cell.rstrip(",;")) for cell in cells)
    return [*filter(None, full)] or [*islice(filter(None, bare), 1)]
