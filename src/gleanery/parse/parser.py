"""One parser serves crawl, import and rebuild alike. It runs in worker processes."""

from collections.abc import Sequence

from gleanery.embedding import default_embedding
from gleanery.parse.analysis import analyse
from gleanery.parse.extraction import extract_records, parts_of
from gleanery.parse.summary import ParseResult, Parts, unreadable
from gleanery.records import Capture, Note


class Parser:
    """A parser takes records through both stages, and never raises."""

    def __init__(self, max_links: int, for_topics: bool) -> None:
        self._max_links = max_links
        self._for_topics = for_topics
        default_embedding()  # loaded now, so that its time is not counted against the first page

    def __call__(self, records: Sequence[Capture | Note]) -> list[ParseResult]:
        try:
            extracted = extract_records(records, self._max_links)
            parts = [parts_of(page) if page else Parts() for _, page in extracted]
            return list(map(ParseResult, analyse(extracted, self._for_topics), parts))
        except Exception as error:
            # A page that finds a fault in a parser must not stop the other pages. `why` and `status` show it.
            if len(records) == 1:
                return [unreadable(records[0], repr(error)[:200])]
            return [result for record in records for result in self([record])]
