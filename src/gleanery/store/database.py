"""Open a SQLite file of a known format."""

import os
import sqlite3
from pathlib import Path

from gleanery.errors import FormatError, GleaneryError


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Create the tables if the file is new. Readers never wait for the writer, and a crash loses no commit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = _open(path)
    try:
        [found] = database.execute("pragma user_version").fetchone()
    except sqlite3.DatabaseError as error:
        database.close()
        is_damaged = not isinstance(error, sqlite3.OperationalError)
        step = "Restore it, or delete it to start it anew" if is_damaged else "Check that its disk has room"
        raise GleaneryError(f"Cannot open {path}: {error}. {step}.") from error
    if found == 0:
        database.executescript(
            f"pragma journal_mode = wal; begin immediate; {schema}; pragma user_version = {version}; commit"
        )
    elif found != version:
        database.close()
        raise FormatError(f"{path} has format {found}, and this release reads {version}. Upgrade Gleanery.")
    database.execute("pragma synchronous = normal")
    return database


def _open(path: Path) -> sqlite3.Connection:
    if os.access(path.parent, os.W_OK):
        return sqlite3.connect(path, timeout=30)
    if not path.exists():
        return sqlite3.connect(":memory:")
    # Even a reader makes a write-ahead log, unless it is told that nobody writes.
    how = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.resolve().as_uri()}?{how}", uri=True, timeout=30)
