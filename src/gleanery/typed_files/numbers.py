"""Reads numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5 €."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

from gleanery.errors import UsageError

DecimalMark = Literal["point", "comma"]

PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
"""The one spelling in which numbers are stored."""

_LONGEST = 40
_UNIT = r"[A-Z]{0,2}[$£€¥₹₩₽₺₪]|%"
_PARTS = re.compile(
    rf"(?P<sign>-?)(?P<before>{_UNIT})? ?(?P<later_sign>-?)(?P<digits>[0-9.,' ]*[0-9])"
    rf"(?P<exponent>[eE][-+][0-9]{{1,2}})? ?(?P<after>{_UNIT})?"
)
# Without decimals, (12) is as likely a footnote and 1990- an open span of years.
_ACCOUNTANTS_MINUS = re.compile(r"\((.*[.,].*)\)|(.*[.,].*)-")
_GROUPED = r"[1-9][0-9]{{0,2}}(?:(?:[{0}][0-9]{{3}})+|(?:[{0}][0-9]{{2}})+[{0}][0-9]{{3}})"
_DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(rf"""({_GROUPED.format(",' ")}|[0-9]*)(?:\.([0-9]+))?"""),
    "comma": re.compile(rf"""({_GROUPED.format(".' ")}|[0-9]*)(?:,([0-9]+))?"""),
}


class WrittenNumber(NamedTuple):
    """A written number has one value for each decimal mark under which it makes sense."""

    values: dict[DecimalMark, str]
    unit: str
    """A currency or percent sign, if it had one."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


def written_number(text: str) -> WrittenNumber | None:
    """None if the text is no number. Digits are kept as they were typed, as 3.10 may be a version and 007 a code."""
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    if negative := _ACCOUNTANTS_MINUS.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if not (parts := _PARTS.fullmatch(text)):
        return None
    sign = "-" if parts["sign"] or parts["later_sign"] else ""
    values = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(parts["digits"]):
            whole, fraction = re.sub("[^0-9]", "", digits[1]) or "0", digits[2] or ""
            value = f"{sign}{whole}.{fraction}" if fraction.strip("0") else sign + whole
            values[mark] = f"{Decimal(value + parts['exponent']).normalize():f}" if parts["exponent"] else value
    return WrittenNumber(values, parts["before"] or parts["after"] or "") if values else None


def read_number(text: str, whole: bool = False) -> Decimal:
    """One typed number. Where only a `whole` one makes sense, both 1.000 and 1,000 are a thousand."""
    number = written_number(text.strip().removeprefix("+"))
    if number is None or number.unit:
        raise UsageError(f"{text[:_LONGEST]!r} is not a number. Write it like {'1200' if whole else '12.5'}.")
    smallest, *_, largest = sorted([*map(Decimal, number.values.values())] * 2, key=abs)
    if not whole and smallest != largest:
        raise UsageError(f"{text!r} could be {smallest} or {largest}. Write {largest}, or {smallest:.4f}.")
    if whole and largest != largest.to_integral_value():
        raise UsageError(f"{text!r} is not a whole number.")
    return largest


def plain_number(value: float) -> str:
    """A number with no exponent, to the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3."""
    return f"{Decimal(f'{value:.15g}'):f}"
