"""The crawl's work in a worker process: parse captures, and pack them for the archive."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gleanery.extract.discovery import UrlList, listed
from gleanery.parse.config import ParseConfig
from gleanery.parse.summary import ParseResult
from gleanery.records import Capture
from gleanery.store import warc


class ParsedCapture(NamedTuple):
    record: bytes
    reading: ParseResult
    listing: UrlList | None = None
    """What the capture lists, if it is a sitemap or a feed."""


def parser(parse_config: ParseConfig) -> Callable[[Sequence[Capture]], list[ParsedCapture]]:
    read = parse_config.reader()

    def parse(captures: Sequence[Capture]) -> list[ParsedCapture]:
        readings = read(captures)
        return list(map(ParsedCapture, map(warc.encode, captures), readings, map(_listing, captures, readings)))

    return parse


def _listing(capture: Capture, reading: ParseResult) -> UrlList | None:
    return listed(capture.body, capture.url) if reading.summary.outcome == "refused" else None
