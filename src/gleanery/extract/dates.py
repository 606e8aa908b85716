"""Finds the day on which a page was published."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from turbohtml import Document, Element

from gleanery.extract.days import LONGEST_BYLINE, first_day
from gleanery.extract.metadata import Head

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
_SIGNED = re.compile(r"(?i)publi|posted|creat|written|by |this \w+ was p")
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)©|['\"]\d{4}-|^(?:deadline|due|born|died|expires?|valid|until|version (?=[\d.]+$))\b"
)
_MOST_DATED = 2  # bylines, for publication and change. More are the items of a list.
_SHORTEST_SENTENCE = 5  # words
_MOST_TIMES = 5


def published(
    document: Document, head: Head, url: str, bylines: Iterable[str], is_list: bool, fetched_at: float
) -> str:
    """The day of publication, or failing that of the last change. `bylines` are the blocks around the headline.

    The dates in a list are those of its items, so a list has only a date that it declares for itself.
    """
    candidates = chain(_declared(head, is_list), _in_url(url) if is_list else _shown(document, head, url, bylines))
    return first_day(candidates, fetched_at, head.language)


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
    dated = dict.fromkeys(filter(_is_byline, bylines))
    for block in dated:
        if publication := _OF_PUBLICATION.search(block):
            yield from (block[publication.start() :], block)
        elif _OF_CHANGE.search(block):
            changes.append(block)
        elif not _are_items(dated):
            yield block
    yield from changes
    yield from (head.meta[name] for name in _MODIFIED if name in head.meta)


def _are_items(blocks: Collection[str]) -> bool:
    return len(blocks) > _MOST_DATED and len({first_day([block]) for block in blocks} - {""}) > _MOST_DATED


def _dates_the_page(time: Element) -> bool:
    footer = time.closest("footer, #footer, .footer")
    aside = time.closest("nav, aside, #sidebar, .sidebar, #comments, .comment")
    return not aside and (not footer or bool(footer.closest("article, main")))


def _is_of_change(words: str) -> bool:
    return bool(_OF_CHANGE.search(words)) and not _OF_PUBLICATION.search(words)


def _is_byline(block: str) -> bool:
    if len(block) > LONGEST_BYLINE or _OF_SOMETHING_ELSE.search(block):
        return False
    # A sentence that names a day is about that day.
    is_sentence = block.endswith(("。", ":", ";")) or (block.endswith(".") and len(block.split()) >= _SHORTEST_SENTENCE)
    return not is_sentence or bool(_SIGNED.match(block))
