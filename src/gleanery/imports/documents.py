"""JSON Lines of documents that are text already."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.extract.dates import first_day
from gleanery.records import DOCUMENT_TYPE, Capture, Facets, Page

_Value = str | int | float | bool | None
_SHAPE = 'Each line must be like {"url": "https://example.org/a", "title": "...", "text": "..."}.'
_SLASHED = re.compile(r"\s*(\d\d?)[-/](\d\d?)[-/]\d")


class _Document(msgspec.Struct):
    url: str
    title: str | int | None = None
    text: str | None = None
    facets: dict[str, _Value | list[_Value]] | None = None
    lang: str | None = None
    date: str | int | None = None


def documents(path: Path, max_bytes: int) -> Iterator[Capture]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="surrogateescape") as lines:
        for number, line in enumerate(iter(lambda: lines.readline(max_bytes + 1), ""), 1):
            if line.strip() and not line.lstrip().startswith(("#", "//")):
                try:
                    page = _page(line, max_bytes)
                except UnicodeError as error:
                    raise UsageError(f"{path}, line {number}: this is not UTF-8. Save the file as UTF-8.") from error
                except (msgspec.DecodeError, ValueError, RecursionError) as error:
                    raise UsageError(f"{path}, line {number}: {error}. {_SHAPE}") from error
                headers = (("Content-Type", DOCUMENT_TYPE),)
                yield Capture(page.url, time.time(), 200, headers, msgspec.json.encode(page), "resource")


def _page(line: str, max_bytes: int) -> Page:
    if len(line) > max_bytes:
        raise ValueError("it is longer than network.max_page_mib")
    # Files that were joined keep their byte order marks.
    fields = msgspec.json.decode(line.lstrip("\ufeff"), type=dict[str, object])
    document = msgspec.convert({name.strip().lower(): value for name, value in fields.items()}, _Document)
    if (url := urls.typed(document.url)) is None:
        raise ValueError(f"{document.url[:100]!r} is not a web address")
    if document.title is None and document.text is None:
        raise ValueError("it has neither a title nor a text")
    lang = re.split("[-_]", (document.lang or "").strip().lower())[0]
    title = " ".join(str("" if document.title is None else document.title).split())
    return Page(
        url, title, document.text or "", lang=lang, date=_day(str(document.date or "")), facets=_facets(document)
    )


def _day(text: str) -> str:
    """A date that is impossible, or names no day, is unknown."""
    if (parts := _SLASHED.match(text)) and len({*map(int, parts.groups())} & set(range(1, 13))) == 2:
        raise ValueError(f"the date {text[:40]!r} could be day first or month first; write it as YYYY-MM-DD")
    return first_day([text], time.time())


def _facets(document: _Document) -> Facets:
    facets = {}
    for name, given in (document.facets or {}).items():
        values = (str(value).strip() for value in (given if isinstance(given, list) else [given]) if value is not None)
        if kept := tuple(dict.fromkeys(filter(None, values))):
            # A filter is written NAME:VALUE, so a name cannot hold a colon.
            facets[name.replace(":", " ").strip()] = kept
    return facets
