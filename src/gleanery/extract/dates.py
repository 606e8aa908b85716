"""When was this page published? We choose where to look; turbohtml reads the date."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from html import escape

from turbohtml import Document
from turbohtml.extract import DateExtraction, dates

from gleanery.extract.metadata import Head

_EARLIEST = date(1971, 1, 1)  # a clock that was never set says 1970
_LATEST = date(2100, 1, 1)
_PUBLISHED = (
    "article:published_time", "datepublished", "og:published_time", "citation_publication_date", "citation_date",
    "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "dcterms.date", "date", "pubdate", "publishdate",
    "publish_date", "publish-date", "publication_date", "parsely-pub-date", "sailthru.date", "datecreated",
)  # fmt: skip
_MODIFIED = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified")
_JSON_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,60})"')
_JSON_CREATED = re.compile(r'"(?:dateCreated|uploadDate)"\s*:\s*"([^"]{8,60})"')
_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)\b")
_YEAR = re.compile(r"(?:19|20)\d\d")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_BYLINE_BLOCKS = 6
_LONGEST_BYLINE = 80
_MOST_TIMES = 5


def published(document: Document, head: Head, url: str, opening: list[str], fetched_at: float) -> str:
    """The day of publication, or failing that of the last change. `opening` is the text from the headline on."""
    return first_day(_candidates(document, head, url, opening), fetched_at)


def first_day(texts: Iterable[str], fetched_at: float = 0) -> str:
    """The first possible day that the texts name, as YYYY-MM-DD, or an empty string. A day after the fetch is not."""
    # Two days allow for time zones and for a clock that is a little off.
    latest = date(1970, 1, 1) + timedelta(days=2, seconds=fetched_at)
    for text in texts:
        if _YEAR.search(text):
            window = DateExtraction(
                original=True, min_date=_EARLIEST, max_date=latest if latest > _EARLIEST else _LATEST
            )
            text = escape(_EAST_ASIAN.sub(r"\1-\2-\3 ", text[:_LONGEST_BYLINE]))
            if found := dates(f'<meta name="date" content="{text}"><p>{text}', window):
                return found.date
    return ""


def _candidates(document: Document, head: Head, url: str, opening: list[str]) -> Iterator[str]:
    """Texts that may give the date, the most reliable first."""
    yield from (head.meta[name] for name in _PUBLISHED if name in head.meta)
    for pattern in (_JSON_PUBLISHED, _JSON_CREATED):
        if found := pattern.search(head.json_ld):
            yield found[1].replace("\\/", "/")
    for element in document.select("time, [itemprop=datePublished]")[:_MOST_TIMES]:
        footer = element.closest("footer, #footer, .footer")
        if not element.closest("nav, aside, #sidebar, .sidebar") and (not footer or footer.closest("article, main")):
            yield element.attr("datetime") or element.attr("content") or element.attr("title") or element.text
    if found := _IN_URL.search(url):
        yield "-".join(found.groups())
    # A sentence that names a day is about that day; a byline is not a sentence.
    yield from (
        block
        for block in opening[1:_BYLINE_BLOCKS]
        if len(block) <= _LONGEST_BYLINE and not block.endswith(".") and "©" not in block
    )
    yield from (head.meta[name] for name in _MODIFIED if name in head.meta)
