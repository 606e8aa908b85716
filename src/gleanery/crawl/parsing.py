"""Parse captures in a worker process, and pack them for the archive."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gleanery.extract.discovery import UrlList, listed
from gleanery.parse.config import ParseConfig
from gleanery.parse.summary import ParseResult, without_parsing
from gleanery.records import Capture, Note
from gleanery.store import warc

_SAMPLE = Capture(
    "http://localhost/", 0.0, 200, (), b"<title>Sample</title><p>This is a page with a <a href=a>link</a>."
)


class ParsedCapture(NamedTuple):
    """A record of the archive, with what was parsed from it."""

    record: bytes
    result: ParseResult
    listing: UrlList | None = None
    """What the capture lists, if it is a sitemap or a feed."""


def parser(parse_config: ParseConfig) -> Callable[[Sequence[Capture]], list[ParsedCapture]]:
    parse = parse_config.parser()
    parse([_SAMPLE])  # what the parsers load at first use must not count against a real page's time limit

    def parse_and_pack(captures: Sequence[Capture]) -> list[ParsedCapture]:
        results = parse(captures)
        return list(map(ParsedCapture, map(warc.encode, captures), results, map(_listing, captures, results)))

    return parse_and_pack


def unparsed(record: Capture | Note) -> ParsedCapture:
    """Pack a record that has no page in it."""
    result = without_parsing(record)
    assert result
    return ParsedCapture(warc.encode(record), result)


def _listing(capture: Capture, result: ParseResult) -> UrlList | None:
    if result.summary.outcome != "refused":
        return None
    return listed(capture.body, capture.url, capture.header("content-type"))
