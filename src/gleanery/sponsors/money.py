"""Money is a whole number of cents, of whatever currency the operator charges in."""

import re
from decimal import Decimal

from gleanery.errors import UsageError

Amount = str | int | Decimal
"""In whole units, as a person writes it: "0.50" or 10."""

# Three digits after the mark are refused: 1,000 and 1.000 are each a thousand in some countries, and one in others.
_AMOUNT = re.compile(r"[0-9]{1,9}(?:[.,][0-9]{1,2})?|[.,][0-9]{1,2}")


def to_cents(amount: Amount, name: str) -> int:
    """`name` says in a message which amount is wrong."""
    text = str(amount).strip()
    if not _AMOUNT.fullmatch(text):
        raise UsageError(
            f"The {name} {text[:40]!r} is not an amount of money. Write it like 0.50 or 1000: under a billion, "
            "with at most two decimals, and no sign, currency or thousands separator."
        )
    if not (cents := int(Decimal(text.replace(",", ".")).scaleb(2))):
        raise UsageError(f"The {name} is zero. Give at least 0.01.")
    return cents


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
