"""Turns records into documents: a URL, a title, a text, a language and a date, and every other field an attribute."""

import math
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache

import msgspec

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.imports.columns import NumberCheck, Spelling, date_order
from gleanery.imports.report import ImportReport
from gleanery.records import DOCUMENT_TYPE, Capture, Facets, Note
from gleanery.typed_files.dates import DateOrder, UnknownCentury, written_date

URL_FIELDS = ("url", "link", "uri", "href", "permalink", "web address")
"""The first of these that a record has is its URL."""
OWN_FIELDS = frozenset({*URL_FIELDS, "title", "text", "lang", "date", "facets"})

Records = Iterable[tuple[str, Mapping[str, object]]]
"""Each record's place, such as "line 3", and its fields. They can be iterated over more than once."""

MAX_FIELDS = 500
MAX_NESTING = 10
MAX_NAME_LENGTH = 200

# What an engine works out about a page, and adds to its export.
_EXPORTED = frozenset({"site", "relevance", "topics", "filetype"})
_OPTIONALLY_EXPORTED = frozenset({"numbers", "markdown"})
_CAMEL_CASE = re.compile(r"^[a-z]+[A-Z][a-z]")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f]")  # the first is a terminal's colour
_TITLE_WORDS = ("title", "headline", "name")
_NAME_WORD = re.compile("[a-z]+")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_].*)?")


class StoredRecord(msgspec.Struct, frozen=True):
    """A record as the archive stores it, in JSON."""

    url: str
    title: str
    text: str
    lang: str
    date: str
    facets: Facets


@lru_cache(maxsize=4096)
def field_name(given: str) -> str:
    """Headers are typed in any case. Only a programmer's camelCase is kept."""
    name = " ".join(unicodedata.normalize("NFKC", given).split())
    return name if _CAMEL_CASE.match(name) else name.lower()


class DocumentReader:
    """Reads the records of one file or request. A wrong one raises a `UsageError` that gives its place."""

    def __init__(
        self,
        records: Records,
        report: ImportReport,
        spelling: Spelling,
        base_url: str | None,
        max_bytes: int,
    ) -> None:
        self._records = records
        self._report = report
        self._spelling = spelling
        self._base_url = base_url
        self._max_bytes = max_bytes

    def __iter__(self) -> Iterator[Capture | Note]:
        numbers = NumberCheck()
        for place, given in self._records:
            try:
                fields = _named(given)
                url = self._url(fields)
                if _is_deletion(fields):
                    yield Note(url, time.time(), "deleted")
                    continue
                document = self._document(url, fields, place)
                if len(body := msgspec.json.encode(document)) > self._max_bytes:
                    raise ValueError("it is longer than network.max_page_mib")
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{place}: {error}.") from error
            for name, values in document.facets.items():
                numbers.add(place, name, values[0])
            yield Capture(url, time.time(), 200, (("Content-Type", DOCUMENT_TYPE),), body, "resource")
        numbers.tell(self._report)

    def _url(self, fields: dict[str, object]) -> str:
        if (name := next((name for name in URL_FIELDS if name in fields), None)) is None:
            raise ValueError('it has no "url"')
        text = _text(fields.pop(name), name).strip()
        url = urls.typed(text) or (self._base_url and text.startswith("/") and urls.resolve(self._base_url, text))
        if not url:
            raise ValueError(f"{text[:100]!r} is not a web address" if text else f"its {name} is empty")
        return url

    def _document(self, url: str, fields: dict[str, object], place: str) -> StoredRecord:
        if fields.keys() > _EXPORTED | {"facets"}:
            self._report.note(place, "is from an export, so its site, relevance, topics, type and numbers are left out")
            fields = {name: value for name, value in fields.items() if name not in _EXPORTED | _OPTIONALLY_EXPORTED}
        has_words = any(fields.get(name) is not None for name in ("title", "text"))
        title, text = (_text(fields.pop(name, None), name) for name in ("title", "text"))
        lang, day = (_text(fields.pop(name, None), name).strip() for name in ("lang", "date"))
        named = fields.pop("facets", None) or {}
        if isinstance(named, str):  # as in an exported table
            named = msgspec.json.decode(named) if named.startswith("{") else {"facets": named}
        if not isinstance(named, Mapping):
            raise ValueError('its "facets" must be like {"level": ["Beginner"]}')
        values = [*_flatten(fields), *_flatten(named)]
        if not (tag := _LANGUAGE_TAG.fullmatch(lang.lower())) and lang:
            values.append(("language", lang))
        first, is_exact = self._day(day, place) if day else ("", True)
        if not is_exact:
            values.append(("dated", day))
        facets = _grouped(values)
        if not (has_words or facets):
            raise ValueError("it has neither a title nor a text, nor any other field")
        if not (title.strip() or text.strip() or facets):
            self._report.note(place, "is blank, so no search will find it")
        title = " ".join(_clean(title).split()) or _stand_in_title(facets)
        return StoredRecord(url, title, text, tag[1] if tag else "", first, facets)

    def _day(self, text: str, place: str) -> tuple[str, bool]:
        """The first day that the text names, if any, and whether that is all that it says."""
        said = f"{place}: the date {text[:40]!r}"
        try:
            written = written_date(text)
        except UnknownCentury:
            raise ValueError(f"the date {text[:40]!r} could be in any century; write it as YYYY-MM-DD") from None
        if written is None:
            self._report.note(said, 'names no day, and is kept in the attribute "dated"')
            return "", False
        if not written.is_exact:
            from gleanery.extract.days import first_day

            if day := first_day([text]):  # it knows the names of the months in other languages
                return day, True
            self._report.note(said, 'counts from its first day, and is kept in the attribute "dated"')
        if not written.is_ambiguous:
            return min(written.days.values()), written.is_exact
        if not (order := self._spelling.date_order or self._order_of_the_others):
            step = "write it as YYYY-MM-DD, or give the order (--date-order)"
            raise ValueError(f"the date {text[:40]!r} could be day first or month first; {step}")
        if not self._spelling.date_order:
            self._report.note(said, f"was read {order.replace('-', ' ')}, as other dates can only be")
        return written.days[order], True

    @cached_property
    def _order_of_the_others(self) -> DateOrder | None:
        return date_order(str(_named(fields).get("date") or "") for _, fields in self._records)


def _is_deletion(fields: dict[str, object]) -> bool:
    """A record that says anything else has a field `deleted` of its own. In a table, the other cells are empty."""
    if str(fields.get("deleted")).strip().lower() not in ("true", "yes", "1"):
        return False
    return all(value in ("", None) for name, value in fields.items() if name != "deleted")


def _stand_in_title(facets: Facets) -> str:
    """The value of a field such as `book title` or `name`."""
    for word in _TITLE_WORDS:
        if names := [name for name in facets if word in _NAME_WORD.findall(name)]:
            return facets[min(names, key=len)][0]
    return ""


def _named(given: Mapping[str, object]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in given.items():
        name = field_name(str(key))
        fields[name] = [fields[name], value] if name in fields else value
    return fields


def _text(value: object, name: str) -> str:
    """One value as text. A list of them is a text of several lines."""
    match value:
        case str():
            return value
        case None:
            return ""
        case list() | tuple():
            return "\n".join(filter(None, (_text(each, name) for each in value)))
        case Mapping():
            raise ValueError(f'its "{name}" must be text, not an object')
        case float():  # a data frame's missing number is NaN
            return f"{Decimal(str(value)).normalize():f}" if math.isfinite(value) else ""
        case date():
            return value.isoformat()
        case _:
            return str(value)


def _flatten(value: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Every name and value. A nested field is named like `size.width`."""
    if isinstance(value, str):
        yield name, value
    elif depth > MAX_NESTING:
        raise ValueError(f"its fields are nested over {MAX_NESTING} deep")
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flatten(inner, f"{name}.{key}" if name else str(key), depth + 1)
    elif isinstance(value, list | tuple | set | frozenset):
        for inner in value:
            yield from _flatten(inner, name, depth + 1)
    else:
        yield name, _text(value, name)


def _clean(text: str) -> str:
    """Accents are composed, or a name from a Mac would be a second value that looks like the first."""
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", text))


def _grouped(values: Iterable[tuple[str, str]]) -> Facets:
    facets: dict[str, dict[str, None]] = {}
    for name, value in values:
        if value := _clean(value).strip():
            # A filter is written NAME:VALUE, or -NAME:VALUE for all but that value.
            facets.setdefault(name.replace(":", " ").lstrip("- ").strip() or "unnamed", {})[value] = None
    if len(facets) > MAX_FIELDS:
        raise ValueError(f"it has over {MAX_FIELDS} fields")
    if max(map(len, facets), default=0) > MAX_NAME_LENGTH:
        raise ValueError(f"a field's name is over {MAX_NAME_LENGTH} characters long")
    return {name: tuple(facets[name]) for name in sorted(facets)}
