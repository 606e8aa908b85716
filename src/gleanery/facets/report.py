"""What a build tells the operator about its filters."""

import re
from collections.abc import Collection

from msgspec import Struct

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_MOST_NUMBERS_LISTED = 8


class Doubt(Struct, frozen=True):
    """A doubtful filter of one site, which is shown only once the operator accepts it."""

    site: str
    name: str
    why: str
    values: dict[str, int]


class FacetReport(Struct, frozen=True):
    """The report counts the searchable pages of each filter and value, commonest first, under the names shown."""

    sites: dict[str, dict[str, dict[str, int]]] = {}
    """The filters that were mined or imported, by host."""
    derived: dict[str, dict[str, int]] = {}
    """Built-in filters and quantities, over all sites."""
    doubtful: tuple[Doubt, ...] = ()
    ignored: tuple[str, ...] = ()
    """A sentence for each setting that has no effect."""
    found: tuple[str, ...] = ()
    """Every name as it was found, before any correction."""


def span(values: Collection[str]) -> str:
    """The range of a filter's values in words, if they are numbers and too many to list."""
    if len(values) <= _MOST_NUMBERS_LISTED or not all(map(NUMBER.fullmatch, values)):
        return ""
    return f"{len(values):,} numbers from {min(values, key=float)} to {max(values, key=float)}"
