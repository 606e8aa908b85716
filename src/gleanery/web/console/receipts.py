"""A receipt tells the operator what an action did, on the page that follows it.

The latest is kept in a file, since that page may come from another worker, and a list of rows may be long.
"""

from contextlib import suppress

from msgspec import DecodeError, Struct, json

from gleanery.store.folder import Folder, replace_file

_FILE = "receipt.json"


class Undo(Struct, frozen=True):
    """An undo is a form that takes an action back."""

    path: str
    fields: dict[str, str]
    label: str = "Undo"


class Receipt(Struct, frozen=True):
    """A receipt has one message, and a note for each part of the input that was not used as it stood."""

    message: str
    notes: list[str] = []
    undo: Undo | None = None


def leave(folder: Folder, id: str, receipt: Receipt) -> None:
    replace_file(folder.state / _FILE, json.encode((id, receipt)))


def collect(folder: Folder, id: str | None) -> Receipt | None:
    if id:
        with suppress(OSError, DecodeError, UnicodeError):
            left_for, receipt = json.decode((folder.state / _FILE).read_bytes(), type=tuple[str, Receipt])
            return receipt if left_for == id else None
    return None
