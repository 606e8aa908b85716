"""Finds the day on which a page was published."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import chain

from turbohtml import Document, Element

from gleanery.extract.metadata import Head

_EARLIEST = date(1971, 1, 1)  # a clock that was never set says 1970
_PUBLISHED = (
    "article:published_time", "datepublished", "og:published_time", "og:article:published_time",
    "citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date",
    "dcterms.date", "date", "pubdate", "publishdate", "publish_date", "publish-date", "publication_date",
    "parsely-pub-date", "sailthru.date", "datecreated",
)  # fmt: skip
_MICRODATA = ("datepublished", "datecreated")  # these may stand in any item of a list
_MODIFIED = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified")
_JSON_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,60})"')
_JSON_CREATED = re.compile(r'"(?:dateCreated|uploadDate)"\s*:\s*"([^"]{8,60})"')
_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-](\d\d)[/-](\d\d)\b")
_OF_CHANGE = re.compile(r"(?i)updat|modif|edited")
_OF_PUBLICATION = re.compile(r"(?i)publi|posted|creat")
_LONGEST_BYLINE = 160  # characters
_SHORTEST_SENTENCE = 5  # words
_MOST_TIMES = 5

# The months in English and in many languages of Europe, as dates spell them. The start of a name stands for it too.
_MONTH_NAMES = (
    "january januar januari jänner janvier janeiro enero gennaio января січня stycznia ledna ocak tammikuuta",
    "february februar februari février fevereiro febrero febbraio февраля лютого lutego února şubat helmikuuta",
    "march märz maart mrt mars marts maret março marzo марта березня marca března mart maaliskuuta",
    "april avril abril aprile апреля квітня kwietnia dubna nisan huhtikuuta",
    "may mai maio mayo maggio mei maj мая травня maja května mayıs toukokuuta",
    "june juni juin junho junio giugno июня червня czerwca června haziran kesäkuuta",
    "july juli juillet julho julio luglio июля липня lipca července temmuz heinäkuuta",
    "august augustus augusti agustus août agosto августа серпня sierpnia srpna ağustos elokuuta",
    "september septembre setembro septiembre settembre сентября вересня września září eylül syyskuuta",
    "october oktober octobre outubro octubre ottobre октября жовтня października října ekim lokakuuta",
    "november novembre novembro noviembre ноября листопада listopada listopadu kasım marraskuuta",
    "december dezember desember décembre dezembro diciembre dicembre декабря грудня grudnia prosince aralık joulukuuta",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
} | {"mar": 3}
_YEAR = re.compile(r"(?:19|20)\d\d")
_Y, _D, _NAME = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)", r"(?P<name>[^\W\d_]{3,12})\.?"
_SPELLINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d.]){_Y} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_D}(?!\d)",
        rf"^{_Y}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
        rf"(?<![\d.]){_D}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_Y}(?!\d)",
        rf"(?<![\d:]){_D}(?:st|nd|rd|th|er|º|\.)?[ /-]*(?:de |of )?{_NAME},?[ /-]*(?:del? )?{_Y}(?!\d)",
        rf"\b{_NAME}[ -]{_D}(?:st|nd|rd|th)?(?:, ?|[ -])(?:[\d:]{{8}} (?:\w{{3,4}} )?)?{_Y}(?!\d+\b(?!:))",
        rf"(?<!\d){_Y}\.?[ -]{_NAME}[ -]{_D}(?!\d)",
    )
)


def published(
    document: Document, head: Head, url: str, bylines: Iterable[str], is_list: bool, fetched_at: float
) -> str:
    """The day of publication, or failing that of the last change. `bylines` are the blocks around the headline.

    The dates in a list are those of its items, so a list has only a date that it declares for itself.
    """
    candidates = chain(_declared(head, is_list), _in_url(url) if is_list else _shown(document, head, url, bylines))
    return first_day(candidates, fetched_at, head.language)


def first_day(texts: Iterable[str], fetched_at: float = 0, language: str = "") -> str:
    """The first possible day that the texts name, as YYYY-MM-DD, or an empty string. A day after the fetch is not.

    The language tag tells how to read 04/01/2020.
    """
    # Two days allow for time zones and for a clock that is a little off.
    latest = date(1970, 1, 1) + timedelta(days=2, seconds=fetched_at)
    for text in texts:
        if _YEAR.search(text := text.strip()[:_LONGEST_BYLINE]):
            for _, day in sorted(_days(" ".join(text.split()), language.lower().replace("_", "-"))):
                if day >= _EARLIEST and (day <= latest or latest < _EARLIEST):
                    return day.isoformat()
    return ""


def _days(text: str, language: str) -> Iterator[tuple[int, date]]:
    """Each day that the text names, and where."""
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            parts = found.groupdict()
            day = int(parts["day"])
            month = _MONTHS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
            if parts.get("mark", ".") != "." and day <= 12 and day != month:
                if month > 12 or language == "en-us":
                    day, month = month, day
                elif language in ("", "en", "en-ca"):
                    continue  # either may come first
            try:
                yield found.start(), date(int(parts["year"]), month, day)
            except ValueError:
                continue
            if found.start() == 0:
                return  # no other spelling can come earlier


def _declared(head: Head, is_list: bool) -> Iterator[str]:
    yield from (head.meta[name] for name in _PUBLISHED if name in head.meta and not (is_list and name in _MICRODATA))
    for pattern in (_JSON_PUBLISHED, _JSON_CREATED):
        if (found := pattern.findall(head.json_ld)) and not (is_list and len(set(found)) > 1):
            yield found[0].replace("\\/", "/")


def _in_url(url: str) -> list[str]:
    return ["-".join(parts) for parts in _IN_URL.findall(url)]


def _shown(document: Document, head: Head, url: str, bylines: Iterable[str]) -> Iterator[str]:
    """Texts that may give the date, the most reliable first."""
    changes: list[str] = []
    for element in filter(_dates_the_page, document.select("time, [itemprop=datePublished]")[:_MOST_TIMES]):
        text = element.attr("datetime") or element.attr("content") or element.attr("title") or element.text
        if _is_of_change(f"{element.attr('class')} {element.attr('itemprop')}"):
            changes.append(text)
        else:
            yield text
    yield from _in_url(url)
    for block in filter(_is_byline, bylines):
        if _is_of_change(block):
            changes.append(block)
        else:
            yield block
    yield from changes
    yield from (head.meta[name] for name in _MODIFIED if name in head.meta)


def _dates_the_page(time: Element) -> bool:
    footer = time.closest("footer, #footer, .footer")
    aside = time.closest("nav, aside, #sidebar, .sidebar, #comments, .comment")
    return not aside and (not footer or bool(footer.closest("article, main")))


def _is_of_change(words: str) -> bool:
    return bool(_OF_CHANGE.search(words)) and not _OF_PUBLICATION.search(words)


def _is_byline(block: str) -> bool:
    if len(block) > _LONGEST_BYLINE or "©" in block or not _YEAR.search(block):
        return False
    # A sentence that names a day is about that day.
    is_sentence = block.endswith(("。", ":", ";")) or (block.endswith(".") and len(block.split()) >= _SHORTEST_SENTENCE)
    return not is_sentence or bool(_OF_PUBLICATION.match(block))
