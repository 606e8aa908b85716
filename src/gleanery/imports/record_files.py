"""Reads the records of JSON Lines, CSV files and spreadsheets as plain fields, with the place where each stands."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.imports.columns import Spelling, number_readers
from gleanery.imports.documents import OWN_FIELDS, URL_FIELDS, field_name
from gleanery.imports.report import ImportReport
from gleanery.typed_files.tables import MAX_MIB, Cell, Table, cell_text, read_tables

T = TypeVar("T")

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
CSV_SUFFIXES = (".csv", ".tsv")

Records = Iterable[tuple[str, Mapping[str, object]]]
"""Each record's place, such as "line 3", and its fields. They can be iterated over more than once."""

_SHAPE = 'Each record must be like {"url": "https://example.org/a", "title": "...", "text": "..."}.'
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum", re.IGNORECASE)
_BYTE = re.compile(r"\(byte (\d+)\)")
_DECODER = msgspec.json.Decoder(dict[str, object])


@dataclass(frozen=True)
class JsonRecords:
    """The records of JSON Lines, or of one JSON array. `prefix` names the file in messages."""

    file: BinaryIO
    prefix: str
    max_bytes: int

    def __iter__(self) -> Iterator[tuple[str, Mapping[str, object]]]:
        # A second pass may begin in the middle of the first, which then carries on where it was.
        resume_at = self.file.tell()
        self.file.seek(0)
        encoding = json.detect_encoding(self.file.read(4))
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, "surrogateescape")
        try:
            yield from self._records(text)
        finally:
            if not self.file.closed:
                text.detach().seek(resume_at)

    def _records(self, text: io.TextIOWrapper) -> Iterator[tuple[str, Mapping[str, object]]]:
        is_first = True
        for number, line in enumerate(iter(lambda: text.readline(self.max_bytes + 1), ""), 1):
            # Files that were joined keep their byte order marks.
            start, place = line.lstrip("\ufeff \t"), f"{self.prefix}line {number}"
            if is_first and start.startswith("["):
                whole = start + text.read(MAX_MIB << 20)
                if text.read(1):
                    raise UsageError(f"{place}: this array is over {MAX_MIB} MiB. Write one record a line.")
                array = _decode(whole, f"{self.prefix}the array", msgspec.json.Decoder(list[dict[str, object]]).decode)
                yield from ((f"{self.prefix}record {index}", fields) for index, fields in enumerate(array, 1))
            elif len(line) > self.max_bytes:
                raise UsageError(f"{place}: it is longer than network.max_page_mib.")
            elif start.strip() and not start.startswith(("#", "//")):
                is_first = False
                yield place, _decode(start, place, _DECODER.decode)


def _decode(text: str, place: str, decode: Callable[[str], T]) -> T:
    try:
        return decode(text)
    except UnicodeError as error:
        raise UsageError(f"{place}: this is not UTF-8. Save the file as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        cause = _BYTE.sub(lambda at: f"at {text.encode()[int(at[1]) :][:20].decode(errors='ignore')!r}", str(error))
        raise UsageError(f"{place}: {cause}. {_SHAPE}") from error


def tables_of(path: Path) -> list[Table]:
    """A header is a row that names the column of URLs."""
    return list(read_tables(path, lambda names: any(field_name(name) in URL_FIELDS for name in names)))


def lists_records(table: Table) -> bool:
    """A report may have a column of links too, but a table of records calls it `url` or has a title for each."""
    names = {field_name(name) for name in table.header or ()}
    return "url" in names or bool(names & {"title", "name"})


class TableRecords:
    """The records of a table. Its numbers are respelt, and a total or a footnote is reported as skipped."""

    def __init__(self, table: Table, prefix: str, spelling: Spelling, report: ImportReport) -> None:
        self._table = table
        self._prefix = f"{prefix}sheet {table.sheet!r}, row " if table.sheet else f"{prefix}line "
        self._names = [field_name(name) or f"column {place}" for place, name in enumerate(table.header or (), 1)]
        self._url = next(self._names.index(name) for name in URL_FIELDS if name in self._names)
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

    def _attributes(self, report: ImportReport) -> Iterator[tuple[str, str, str]]:
        """The first pass: the place, column and text of each attribute that was typed."""
        for number, cells in self._table:
            place = f"{self._prefix}{number}"
            if self._is_no_record(cells):
                self._passed.add(number)
                report.skip(
                    place, "a heading, total or note, with no URL", cell_text(next(filter(_is_filled, cells)))[:40]
                )
                continue
            if any(map(_is_filled, cells[len(self._names) :])):
                step = "Name every column, and put quotes around a value that holds the separator"
                raise UsageError(f"{place}: it has more cells than the header has names. {step}.")
            for name, cell in zip(self._names, cells, strict=False):
                if isinstance(cell, str) and cell and name not in OWN_FIELDS:
                    yield place, name, cell

    def _is_no_record(self, cells: list[Cell]) -> bool:
        address = cell_text(cells[self._url]) if self._url < len(cells) else ""
        if address.startswith(("http://", "https://", "/")) or urls.typed(address):
            return False
        filled = [*map(cell_text, filter(_is_filled, cells))]
        return len(filled) == 1 or field_name(address) in URL_FIELDS or bool(_TOTAL.fullmatch(filled[0]))


def _is_filled(cell: Cell) -> bool:
    return cell != ""
