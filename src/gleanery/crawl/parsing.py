"""The crawl's work on one capture in a worker process: parse it, and pack it for the archive."""

from collections.abc import Callable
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


def parser(recipe: Recipe) -> Callable[[Capture], Parsed]:
    reader = recipe.reader()

    def parse(capture: Capture) -> Parsed:
        reading = reader.read(capture)
        listing = listed(capture.body, capture.url) if reading.summary.outcome == "refused" else None
        return Parsed(warc.encode(capture), reading, listing)

    return parse
