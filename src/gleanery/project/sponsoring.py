"""Put sponsors' links beside a search's results."""

from msgspec.structs import replace

from gleanery.queries import Query, Results
from gleanery.search.syntax import parse
from gleanery.sponsors.agency import Agency


def with_sponsors(agency: Agency, query: Query, results: Results) -> Results:
    """Only the first page of results has any. Words that the search excludes do not count."""
    if query.offset or not query.limit:
        return results
    text = results.correction if results.correction and results.corrected else query.text
    return replace(results, sponsored=agency.links(parse(text, own_words=frozenset()).prose))
