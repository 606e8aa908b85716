"""Reads the records of a CSV file or a spreadsheet as plain fields, with the place where each stands."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.imports.columns import Spelling, number_readers
from gleanery.imports.documents import OWN_FIELDS, URL_FIELDS, field_name
from gleanery.imports.report import ImportReport
from gleanery.typed_files.tables import SPREADSHEET_SUFFIXES, Cell, TypedTable, cell_text, read_tables

TABLE_SUFFIXES = (".csv", ".tsv", *SPREADSHEET_SUFFIXES)

_SAMPLED_ROWS = 100
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum", re.IGNORECASE)


def tables_of(path: Path) -> list[TypedTable]:
    return list(read_tables(path, _find_header))


def lists_records(table: TypedTable) -> bool:
    """A report may have a column of links too, but a table of records calls it `url` or has a title for each."""
    names = {field_name(name) for name in table.header or ()}
    return "url" in names or bool(names & {"title", "name"})


def _find_header(rows: list[list[str]]) -> int | None:
    """The widest row that names the column of URLs; or else the one above the first record that has a URL."""
    has_address = [any(map(_ADDRESS.fullmatch, cells)) for cells in rows]
    widths = [sum(map(bool, cells)) for cells in rows]
    names_url = [any(field_name(name) in URL_FIELDS for name in cells) for cells in rows]
    if named := [place for place in range(len(rows)) if names_url[place] and not has_address[place]]:
        return max(named, key=widths.__getitem__)
    # A note such as "Source, https://example.org" above the table is narrower than the records.
    first = next((place for place, width in enumerate(widths) if has_address[place] and 2 * width > max(widths)), 0)
    return max(range(first), key=widths.__getitem__, default=None)


class TableRecords:
    """The records of a table. Its numbers are respelt, and its rows that have no URL are reported as skipped."""

    def __init__(self, table: TypedTable, label: str, spelling: Spelling, report: ImportReport) -> None:
        self._table = table
        self._label = f"{label}, sheet {table.sheet!r}" if table.sheet else label
        self._prefix = f"{self._label}, {'row' if table.sheet else 'line'} "
        self._names = [field_name(name) or f"column {place}" for place, name in enumerate(table.header or (), 1)]
        self._url = self._url_column(report)
        self._names[self._url] = "url"
        self._passed: set[int] = set()
        self._respell = number_readers(self._attributes(report), spelling, report)

    def __iter__(self) -> Iterator[tuple[str, Mapping[str, object]]]:
        for number, cells in self._table:
            if number not in self._passed:
                fields: dict[str, list[str]] = {}
                for name, cell in zip(self._names, cells, strict=False):
                    respell = self._respell.get(name) if isinstance(cell, str) else None
                    fields.setdefault(name, []).append(respell(str(cell)) if respell else cell_text(cell))
                yield f"{self._prefix}{number}", {name: each if each[1:] else each[0] for name, each in fields.items()}

    def _url_column(self, report: ImportReport) -> int:
        if name := next((name for name in URL_FIELDS if name in self._names), None):
            if self._names.count(name) > 1:
                raise UsageError(f"{self._label}: two columns are named {name}. Rename one.")
            return self._names.index(name)
        sample = [cells[: len(self._names)] for _, cells in islice(self._table, _SAMPLED_ROWS)]
        counts = Counter(at for cells in sample for at, cell in enumerate(cells) if _ADDRESS.fullmatch(str(cell)))
        found = [column for column, count in counts.items() if 2 * count > len(sample)]
        if len(found) != 1:
            choice = f" It could be {' or '.join(repr(self._names[column]) for column in found)}." if found else ""
            raise UsageError(f"{self._label}: name the column of each record's own web address 'url'.{choice}")
        report.note(f"The column {self._names[found[0]]!r}", "was taken for each record's URL")
        return found[0]

    def _attributes(self, report: ImportReport) -> Iterator[tuple[str, str, Cell]]:
        """The first pass: the place, column and value of each attribute."""
        for number, cells in self._table:
            place = f"{self._prefix}{number}"
            if any(cell != "" for cell in cells[len(self._names) :]):
                step = "Name every column, and put quotes around a value that holds the separator"
                raise UsageError(f"{place}: it has more cells than the header has names. {step}.")
            if self._is_no_record(cells):
                self._passed.add(number)
                report.skip(place, "a row with no URL", next(filter(None, map(cell_text, cells)))[:40])
                continue
            for name, cell in zip(self._names, cells, strict=False):
                if cell != "" and not isinstance(cell, bool) and name not in OWN_FIELDS:
                    yield place, name, cell

    def _is_no_record(self, cells: list[Cell]) -> bool:
        """A total, a footnote or a repeated header may stand in the column of URLs. Other words there are a slip."""
        address = cell_text(cells[self._url]) if self._url < len(cells) else ""
        if address.startswith(("http://", "https://", "/")) or urls.typed(address):
            return False
        filled = [*filter(None, map(cell_text, cells))]
        is_header = [*map(cell_text, cells)] == self._table.header
        return not address or is_header or len(filled) == 1 or bool(_TOTAL.fullmatch(filled[0]))
