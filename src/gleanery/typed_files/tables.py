"""Reads the text files, CSV files and spreadsheets that people type and save."""

import csv
import datetime
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from gleanery.errors import UsageError
from gleanery.typed_files.numbers import plain_number

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_MIB = 256
"""The largest file that is read, counting a spreadsheet as unpacked."""
MAX_CELLS = 20_000_000

Cell = str | float | bool
"""A spreadsheet tells numbers from text. Its dates come as text in ISO 8601."""
Row = tuple[int, list[Cell]]
"""The number of a row, or of the line on which it begins, and its trimmed cells."""
FindHeader = Callable[[list[list[str]]], int | None]
"""Tells which of a table's first rows is its header."""

_HEADER_WITHIN_ROWS = 30
_SAMPLED_ROWS = 200
_END = "end of the text"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

csv.field_size_limit(MAX_MIB << 20)


class UnreadableSpreadsheet(UsageError):
    """A spreadsheet cannot be opened at all."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"Cannot read {path} as a spreadsheet ({cause}). Save it again, or as CSV.")
        self.cause = cause


@dataclass(frozen=True)
class TypedTable:
    """A table is a header and the rows below it, which can be iterated over more than once."""

    sheet: str
    """The name of the sheet. It is empty for a text file."""
    header: list[str] | None
    """None if no row near the top is a header."""
    _rows: Callable[[], Iterable[Row]]
    _start: int = 0

    def __iter__(self) -> Iterator[Row]:
        return islice(self._rows(), self._start, None)


def read_text(path: Path) -> str:
    """A file's text in whatever encoding it was saved, with plain line ends."""
    from turbohtml.detect import detect

    try:
        if path.stat().st_size > MAX_MIB << 20:
            raise UsageError(f"{path} is over {MAX_MIB} MiB. Split it into smaller files.")
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    text = data.decode(detect(data).codec or "utf-8", errors="replace")
    if "\0" in text:
        raise UsageError(f"{path} is not a text file. Save it as CSV or plain text.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """The number and trimmed cells of each row of a text file, or of all sheets, less empty rows and # comments."""
    if path.suffix.lower() not in SPREADSHEET_SUFFIXES:
        return split_rows(read_text(path), path)
    rows = ((number, [*map(cell_text, cells)]) for _, sheet in _sheets(path) for number, cells in sheet)
    return [(number, cells) for number, cells in rows if not cells[0].startswith("#")]


def split_rows(text: str, name: object = "The text") -> list[tuple[int, list[str]]]:
    """As `read_rows`, for text that was typed or pasted."""
    lines = ["" if line.lstrip().startswith("#") else line for line in _LINE.findall(text)]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines[:_SAMPLED_ROWS]))
    *rows, (number, last) = _parse([*lines, _END], separator, name, strict=False)
    if last != [_END]:
        raise UsageError(f"{name}, line {number}: a quote is not closed.")
    return [(number, [*map(cell_text, cells)]) for number, cells in rows]


def read_tables(path: Path, find_header: FindHeader) -> Iterator[TypedTable]:
    """A table for each sheet, or the one of a text file. Titles and notes above a header are passed over."""
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        for name, rows in _sheets(path):
            yield _table(name, rows.__iter__, rows, find_header)
        return
    text = read_text(path)

    def parse(separator: str, strict: bool = True) -> Iterator[Row]:
        return _parse((line[0] for line in _LINE.finditer(text)), separator, path, strict)

    # The separator is the one that parts the header into the most names.
    tables = (_table("", partial(parse, mark), parse(mark, strict=False), find_header) for mark in ",;\t|")
    yield max(tables, key=lambda table: len(table.header or ()))


def cell_text(cell: Cell) -> str:
    return plain_number(cell) if isinstance(cell, float) else str(cell)


def _table(sheet: str, rows: Callable[[], Iterable[Row]], top: Iterable[Row], find_header: FindHeader) -> TypedTable:
    candidates = [[*map(cell_text, cells)] for _, cells in islice(top, _HEADER_WITHIN_ROWS)]
    place = find_header(candidates)
    return TypedTable(sheet, None, rows) if place is None else TypedTable(sheet, candidates[place], rows, place + 1)


def _parse(lines: Iterable[str], separator: str, name: object, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for row in reader:
            if any(cells := list[Cell](map(str.strip, row))):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {number}: {error}. Look for a quote that is not closed.") from error


def _sheets(path: Path) -> Iterator[tuple[str, list[Row]]]:
    """The sheets that are shown and hold something."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
            if sum(member.file_size for member in packed.infolist()) > MAX_MIB << 20:
                raise UnreadableSpreadsheet(path, f"it unpacks to over {MAX_MIB} MiB")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    if cells.total_height * cells.total_width > MAX_CELLS:
                        raise UnreadableSpreadsheet(path, f"a sheet spans over {MAX_CELLS:,} cells")
                    values = cells.to_python(skip_empty_area=False, preserve_errors=True)
                    rows = enumerate(([*map(_cell, row)] for row in values), 1)
                    if filled := [row for row in rows if any(cell != "" for cell in row[1])]:
                        yield sheet.name, filled
    except (CalamineError, OSError) as error:
        raise UnreadableSpreadsheet(path, f"it is locked, broken or too large: {error}") from error


def _cell(value: object) -> Cell:
    match value:
        case bool():
            return value
        case int() | float():
            return float(value)
        case datetime.date() | datetime.time():
            return value.isoformat().removesuffix("T00:00:00")
        case _:  # an error such as #DIV/0! has its text as its value
            return str(getattr(value, "value", value)).strip()
