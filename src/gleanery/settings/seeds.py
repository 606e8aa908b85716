"""Seed URLs are read here as people type, paste or save them."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.typed_files import SPREADSHEET_SUFFIXES, read_rows, read_text, split_rows

log = logging.getLogger(__name__)

_BAD_LINES_SHOWN = 10
_WITH_USER = re.compile(r"\w+://[^/?#]*@")
# A comma or a semicolon may be part of a URL, unless one comes just before it too: then it stands in a column.
_FULL_URL = re.compile(
    r"(?<=[,;])https?://[^\s>,;]+|(?:^|(?<=[\s<]))https?://(?:(?![,;]https?://)[^\s>])+", re.IGNORECASE
)


class SeedRow(NamedTuple):
    """A row is one line of a list of seeds, with the addresses that were found in it."""

    number: int
    text: str
    addresses: list[str]


def check_seeds(texts: Iterable[str]) -> list[str]:
    """Give the distinct URLs. Each one was named on purpose, so a wrong one is an error."""
    seeds: dict[str, str] = {}
    for text in texts:
        if (url := urls.typed(text)) is None:
            raise UsageError(f"{text!r} is not a web address. Write it like https://example.org/.")
        if _WITH_USER.match(text.strip()):
            raise UsageError(f"The address of {urls.host(url)} holds a password. Put that in network.headers instead.")
        seeds.setdefault(urls.identity(url), url)
    return list(seeds.values())


def read_seeds(path: Path) -> list[str]:
    """Read one URL a line, or a spreadsheet with a column of them. Wrong lines are reported, and the rest are used."""
    rows = read_seed_rows(path)
    first = next(row.number for row in rows if row.addresses)
    # What comes before the first URL is a title or a heading.
    if bad := [row for row in rows if not row.addresses and (row.number > first or "://" in row.text)]:
        listed = ", ".join(f"line {row.number} ({row.text[:60]!r})" for row in bad[:_BAD_LINES_SHOWN])
        log.warning("Left out %d lines of %s that are not web addresses: %s.", len(bad), path, listed)
    return check_seeds(url for row in rows for url in row.addresses)


def read_seed_rows(path: Path) -> list[SeedRow]:
    """A file with no address in it is refused."""
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        rows = [SeedRow(number, " ".join(cells).strip(), _addresses(cells)) for number, cells in read_rows(path)]
    else:
        rows = [*seed_rows(read_text(path), path)]
    if not any(row.addresses for row in rows):
        raise UsageError(f"{path} holds no web address. Put one on each line, like https://example.org/.")
    return rows


def seed_rows(text: str, name: object = "The list") -> Iterator[SeedRow]:
    """Give each line that is neither empty nor a comment."""
    lines, rows = text.split("\n"), split_rows(text, name)
    has_columns = sum(len(cells) > 1 for _, cells in rows) > max(1, len(rows) / 2)
    for number, cells in rows:
        line = lines[number - 1].strip()
        yield SeedRow(number, line, _addresses(cells if has_columns or '"' in line else line.split("\t")))


def _addresses(cells: list[str]) -> list[str]:
    """Find every full URL in a row. A note could resemble a bare name, so one counts only in a cell of addresses."""
    cells = [cell.partition(" #")[0] for cell in cells]
    listed = (_listed(cell) for cell in cells)
    if not any(map(_FULL_URL.search, cells)):
        return next(filter(None, listed), [])
    full = ([urls.typed(text.rstrip(",;")) for text in _FULL_URL.findall(cell)] for cell in cells)
    return [url for whole, found in zip(listed, full, strict=True) if found for url in whole or found if url]


def _listed(cell: str) -> list[str]:
    """Give a cell's addresses if it holds nothing else."""
    parts = re.split(r"[,;]?\s+|[,;](?=https?://)" if "/" in cell else r"[,;\s]+", cell.strip(" ,;"))
    found = [*filter(None, map(urls.typed, parts))]
    return found if len(found) == len(parts) else []
