"""Reads dates as people write them, from any year. dateutil does the parsing, and we ask how much it was told."""

import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

DateOrder = Literal["day-first", "month-first"]

_LONGEST = 80
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9])")
_YEAR_LAST = re.compile(r"(?:[^\W\d]+,? )?([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_EAST_ASIAN = re.compile(r"([0-9]{4}) ?[年년] ?([0-9]{1,2}) ?[月월] ?([0-9]{1,2}) ?[日일]")
_TIMESTAMP = re.compile(r"([0-9]{9,10})(?:[0-9]{3}|\.[0-9]+)?")
_YEAR = re.compile(r"(?<![0-9])(?:[12][0-9]{3}(?![0-9])|[12][0-9]{7}\b)")
_BEFORE_OUR_ERA = re.compile(r"\bB\.? ?C|^-", re.IGNORECASE)
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


class WrittenDate(NamedTuple):
    """A written date names one day, as YYYY-MM-DD, for each order under which it makes sense."""

    days: dict[DateOrder, str]
    is_exact: bool = True
    """False if it names a month, a year or a span, which then counts from its first day."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.days.values())) > 1


class UnknownCentury(ValueError):
    """The year is written with two digits."""


def written_date(text: str) -> WrittenDate | None:
    """None if the text names no possible day, month or year."""
    text = _EAST_ASIAN.sub(r"\1/\2/\3 ", unicodedata.normalize("NFKC", text[:_LONGEST])).strip()
    try:
        if found := _ISO_DAY.match(text):
            return _in_any_order(date.fromisoformat(found[0]))
        if found := _TIMESTAMP.fullmatch(text):
            return _in_any_order(datetime.fromtimestamp(int(found[1]), UTC).date())
    except ValueError:
        return None
    if found := _YEAR_LAST.match(text):
        return _in_figures(*found.groups())
    if (year := _YEAR.search(text)) and not _BEFORE_OUR_ERA.search(text):
        return _in_words(text, int(year[0][:4]))
    return None


def _in_figures(first: str, separator: str, second: str, year: str) -> WrittenDate | None:
    if len(year) == 2:
        raise UnknownCentury
    days = {}
    for order, (day, month) in zip(_ORDERS, [(first, second), (second, first)], strict=True):
        try:
            days[order] = date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            continue
    if separator == "." and "day-first" in days:  # nobody who writes dots puts the month first
        return WrittenDate(dict.fromkeys(_ORDERS, days["day-first"]))
    return WrittenDate(days) if days else None


def _in_words(text: str, year: int) -> WrittenDate:
    from dateutil.parser import parse

    # What the text leaves out comes from the default, so two defaults agree only if it leaves out nothing.
    try:
        first, last = (parse(text, default=datetime(year, *day), ignoretz=True).date() for day in ((1, 1), (12, 28)))
    except (ValueError, ArithmeticError):
        return _in_any_order(date(year, 1, 1), is_exact=False)
    return _in_any_order(first, first == last) if first.year == year else _in_any_order(date(year, 1, 1), False)


def _in_any_order(day: date, is_exact: bool = True) -> WrittenDate:
    return WrittenDate(dict.fromkeys(_ORDERS, day.isoformat()), is_exact)
