"""The crawl's work in a worker process: parse captures, and pack them for the archive."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gleanery.extract.discovery import Listing, listed
from gleanery.reading.recipe import Recipe
from gleanery.reading.summary import Reading
from gleanery.records import Capture
from gleanery.store import warc


class Parsed(NamedTuple):
    record: bytes
    reading: Reading
    listing: Listing | None = None
    """What the capture lists, if it is a sitemap or a feed."""


def parser(recipe: Recipe) -> Callable[[Sequence[Capture]], list[Parsed]]:
    read = recipe.reader()

    def parse(captures: Sequence[Capture]) -> list[Parsed]:
        readings = read(captures)
        return list(map(Parsed, map(warc.encode, captures), readings, map(_listing, captures, readings)))

    return parse


def _listing(capture: Capture, reading: Reading) -> Listing | None:
    return listed(capture.body, capture.url) if reading.summary.outcome == "refused" else None
