"""A receipt tells the operator what an action did, on the page that follows it.

The latest is kept in a file, since that page may come from another worker, and a list of rows may be long.
"""

import secrets
from contextlib import suppress

from msgspec import DecodeError, Struct, field, json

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
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    def leave(self, folder: Folder) -> None:
        replace_file(folder.state / _FILE, json.encode(self))


def collect(folder: Folder, id: str | None) -> Receipt | None:
    with suppress(OSError, DecodeError):
        if id and (receipt := json.decode((folder.state / _FILE).read_bytes(), type=Receipt)).id == id:
            return receipt
    return None
