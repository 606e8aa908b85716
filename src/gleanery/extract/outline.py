"""A page's lists, menus and pagination, for facet mining."""

from collections.abc import Callable
from typing import NamedTuple

from turbohtml import Document

from gleanery.records import Link


class Survey(NamedTuple):
    packed: bytes
    """For `Page.outline`."""
    links: tuple[Link, ...]
    """Targets of <select> menus, and the next page with `Trait.NEXT`."""


def outline(document: Document, url: str, resolve: Callable[[str], str | None]) -> Survey:
    """Survey the unmodified tree of the page at `url`. `resolve` turns an href into a URL."""
    return Survey(b"", ())
