"""A log of searches is read here as people type it, or save it from a spreadsheet."""

import re
from collections import Counter
from pathlib import Path

from gleanery.errors import UsageError
from gleanery.typed_files import read_rows, read_text

_SEARCH_HEADING = re.compile(r"q|search|(search[ _-]?|top )?(quer(y|ies)|terms?|keywords?)", re.IGNORECASE)
_TIMES_HEADING = re.compile(r"count|times|frequency|searches", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_HEADINGS_WITHIN = 10
_WHOLE_NUMBER = re.compile(r"([0-9]{1,12}|[0-9]{1,3}(?:[,.'’\s][0-9]{3}){1,3})(?:[.,]0{1,2})?")

Rows = list[tuple[int, list[str]]]


def read_searches(path: Path) -> Counter[str]:
    """How often each search was made. The file has one a line, or columns headed `query` and perhaps `count`."""
    rows = read_rows(path)
    for place, (_, headings) in enumerate(rows[:_HEADINGS_WITHIN]):
        if len(headings) > 1 and (column := _column(headings, _SEARCH_HEADING)) is not None:
            searches = _from_table(path, rows[place + 1 :], column, _column(headings, _TIMES_HEADING))
            break
    else:
        searches = _from_lines(path, rows)
    del searches[""]
    if not searches.total():
        raise UsageError(f"{path} holds no search. Put one on each line.")
    return searches


def _from_table(path: Path, rows: Rows, text_column: int, times_column: int | None) -> Counter[str]:
    searches: Counter[str] = Counter()
    has_total = len(rows) > 1 and _column(rows[-1][1], _TOTAL) is not None
    for line, cells in rows[:-1] if has_total else rows:
        row = dict(enumerate(cells))
        times = "1" if times_column is None else row.get(times_column, "")
        if not (number := _WHOLE_NUMBER.fullmatch(times)):
            raise UsageError(f"Line {line} of {path} has {times[:40]!r} for a count. Write a whole number.")
        searches[row.get(text_column, "")] += int(re.sub(r"\D", "", number[1]))
    return searches


def _from_lines(path: Path, rows: Rows) -> Counter[str]:
    """Whole lines, since commas and quotation marks may be part of a search."""
    if sum(len([*filter(None, cells)]) > 1 for _, cells in rows) >= max(2, 0.75 * len(rows)):
        raise UsageError(f"{path} has several columns. Put the heading `query` above the one with the searches.")
    lines = read_text(path).split("\n")
    has_heading = bool(rows) and _column(rows[0][1], _SEARCH_HEADING) is not None
    return Counter(lines[line - 1].strip().strip(",;") for line, _ in rows[has_heading:])


def _column(cells: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, cell in enumerate(cells) if pattern.fullmatch(cell)), None)
