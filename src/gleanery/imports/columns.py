"""Settles how a field's numbers and dates are written, from all of its values.

1,234 and 01/02/2024 can each be read two ways. Another value that can be read only one way decides, and so does the
owner's `Spelling`. With neither, the import stops.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from msgspec import Struct

from gleanery.errors import UsageError
from gleanery.imports.report import ImportReport
from gleanery.typed_files.dates import DateOrder, UnknownCentury, written_date
from gleanery.typed_files.numbers import PLAIN_NUMBER, DecimalMark, written_number
from gleanery.typed_files.tables import Cell

_NO_VALUE = re.compile(r"#?n/?a|nan|null|none|[-–—?]|#[a-z/0]+[!?]", re.IGNORECASE)


class Spelling(Struct, frozen=True):
    """What an owner says of a file's numbers and dates. It counts only for values that could be read two ways."""

    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None


UNSTATED = Spelling()


@dataclass
class _Column:
    marks: set[DecimalMark] = field(default_factory=lambda: {"point", "comma"})
    """Those under which all its numbers make sense."""
    units: set[str] = field(default_factory=set)
    numbers: int = 0
    blanks: list[tuple[str, str]] = field(default_factory=list)
    """Cells such as n/a."""
    has_text: bool = False
    ambiguous: tuple[str, str] | None = None
    """The place and text of the first number that could be read two ways."""

    def add(self, place: str, text: Cell) -> None:
        if not isinstance(text, str):  # a spreadsheet's own number, which says nothing of the decimal mark
            self.numbers += 1
        elif number := written_number(text):
            self.numbers += 1
            self.marks &= number.values.keys()
            self.units |= {number.unit} - {""}
            if number.is_ambiguous and not self.ambiguous:
                self.ambiguous = place, text
        elif _NO_VALUE.fullmatch(text):
            self.blanks.append((place, text))
        else:
            self.has_text = True

    @property
    def is_numeric(self) -> bool:
        return self.numbers > 0 and not self.has_text and len(self.units) <= 1 and bool(self.marks)


def number_readers(
    cells: Iterable[tuple[str, str, Cell]], spelling: Spelling, report: ImportReport
) -> dict[str, Callable[[str], str]]:
    """For each column of numbers, a function that respells a cell plainly. `cells` are place, column and value."""
    columns: dict[str, _Column] = {}
    for place, name, text in cells:
        if not (column := columns.get(name) or columns.setdefault(name, _Column())).has_text:
            column.add(place, text)
    numeric = {name: column for name, column in columns.items() if column.is_numeric}
    shown = {mark for column in numeric.values() if len(column.marks) == 1 for mark in column.marks}
    readers: dict[str, Callable[[str], str]] = {}
    for name, column in numeric.items():
        mark = min(column.marks)
        if column.ambiguous and len(column.marks) > 1:
            place, text = column.ambiguous
            if not spelling.decimal_mark and len(shown) != 1:
                raise UsageError(
                    f"{place}: the {name} {text!r} could be {_plain('point', text)} or {_plain('comma', text)}. "
                    "Say whether the decimal mark is a point or a comma (--decimal-mark)."
                )
            mark = spelling.decimal_mark or min(shown)
            if not spelling.decimal_mark:
                remark = f"was read as {_plain(mark, text)}, as other columns have a decimal {mark}"
                report.note(f"{place}: the {name} {text!r}", remark)
        if column.units:
            report.note(f"The column {name}", f"was read as numbers, without its {min(column.units)} signs")
        for place, text in column.blanks:
            report.note(f"{place}: the {name} {text!r}", "stands among numbers, and counts as empty")
        readers[name] = partial(_plain, mark)
    return readers


def _plain(mark: DecimalMark, text: str) -> str:
    return number.values[mark] if (number := written_number(text)) else ""


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """The one order under which all of a field's dates make sense, if there is one."""
    orders: set[DateOrder] = {"day-first", "month-first"}
    for text in texts:
        with suppress(UnknownCentury):
            if written := written_date(text):
                orders &= written.days.keys()
    return orders.pop() if len(orders) == 1 else None


class NumberCheck:
    """Finds the fields that look numeric but are not, since one value in words costs a field its ranges."""

    def __init__(self) -> None:
        self._balance: dict[str, int] = {}
        self._first_text: dict[str, tuple[str, str]] = {}

    def add(self, place: str, name: str, value: str) -> None:
        is_plain = PLAIN_NUMBER.fullmatch(value) is not None
        if not is_plain:
            self._first_text.setdefault(name, (place, value))
        self._balance[name] = self._balance.get(name, 0) + (1 if is_plain or written_number(value) else -1)

    def tell(self, report: ImportReport) -> None:
        for name, (place, value) in self._first_text.items():
            if self._balance[name] >= 0:
                remark = f"is not a plain number, so {name} is kept as text, with no ranges"
                report.note(f"{place}: the {name} {value[:40]!r}", remark)
