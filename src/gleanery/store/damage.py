"""A SQLite file that a project can do without is set aside when it is damaged, so that it stops no work for good."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.errors import GleaneryError


class DatabaseLost(GleaneryError):
    """A damaged database was set aside. Its next use starts an empty one."""


@contextmanager
def set_aside_if_damaged(path: Path, loss: str) -> Iterator[None]:
    """The block must close the database. `loss` is a sentence that says what its loss costs."""
    try:
        yield
    except (sqlite3.DatabaseError, GleaneryError) as error:
        cause = error.__cause__ if isinstance(error, GleaneryError) else error
        if type(cause) is not sqlite3.DatabaseError:  # its subclasses are locks, full disks and faults of ours
            raise
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        if path.exists():
            path.replace(f"{path}.damaged")
        raise DatabaseLost(f"{path} was damaged ({cause}), and has been set aside. {loss}") from error
