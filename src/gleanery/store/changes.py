"""The change log knows in which snapshot each page last changed, long after that snapshot has been removed."""

import logging
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from gleanery import urls
from gleanery.errors import FormatError, UsageError
from gleanery.records import Entry
from gleanery.store.damage import DatabaseLost, set_aside_if_damaged
from gleanery.store.database import connect

log = logging.getLogger(__name__)

FORMAT = 1
SNAPSHOTS_KEPT = 1_000_000
_ROWS_AT_ONCE = 100_000
"""In the order of their keys, so that each page of the database is written once for many rows."""

# A page that has gone keeps its row, with no fingerprint.
_SCHEMA = """
    create table if not exists snapshots (number integer primary key, id text unique);
    create table if not exists pages (
        key integer primary key, url text, fingerprint integer, first_in integer, changed_in integer
    );
    create index if not exists pages_by_change on pages (changed_in)
"""
_PUT = """
    insert into pages values (?1, ?2, ?3, ?4, ?4)
    on conflict (key) do update set url = ?2, fingerprint = ?3, changed_in = ?4 where fingerprint is not ?3
"""
PageState = tuple[int, str, int]
"""A page's URL key, its URL, and its fingerprint."""


class ChangeLog:
    """A build records each snapshot here just before publishing it, and `export --since` reads the log."""

    def __init__(self, state: Path) -> None:
        self._path = state / "changes.sqlite"

    def ends_with(self, snapshot: str | None) -> bool:
        """Whether it is enough to record what changed since this snapshot. After a rollback, for one, it is not."""
        with _warning_of_loss(), self._open() as database:
            return database.execute("select id from snapshots order by number desc limit 1").fetchall() == [(snapshot,)]
        return False

    def record(self, snapshot: str, pages: Iterable[PageState], removed_keys: Collection[int] | None) -> None:
        """`pages` are those that may have changed; or all of them, if `removed_keys` is None."""
        with _warning_of_loss(), self._open() as database, database:
            number = database.execute("insert into snapshots (id) values (?)", (snapshot,)).lastrowid
            database.execute("delete from snapshots where number <= ? - ?", (number, SNAPSHOTS_KEPT))
            database.execute("create temporary table given (key integer primary key)")
            rows = ((*page, number) for page in pages)
            for some in iter(lambda: [*islice(rows, _ROWS_AT_ONCE)], []):
                database.executemany(_PUT, sorted(some))
                database.executemany("replace into given values (?)", sorted(row[:1] for row in some))
            remove = (
                "update pages set fingerprint = null, changed_in = ? where fingerprint not null and key not in given"
            )
            if removed_keys is None:
                database.execute(remove, (number,))
            else:
                database.executemany(f"{remove} and key = ?", ((number, int(key)) for key in removed_keys))

    def between(self, earlier: str, current: str) -> list[tuple[str, bool]]:
        """In order, the URLs that may differ between two snapshots, each with whether the first could have held it."""
        if earlier == current:
            return []
        with self._open() as database:
            numbers = dict(database.execute("select id, number from snapshots where id in (?, ?)", (earlier, current)))
            if unknown := [snapshot for snapshot in (earlier, current) if snapshot not in numbers]:
                raise UsageError(
                    f"There is no record of the snapshot {unknown[0]!r}. Give the `snapshot` of a search's reply; "
                    "or export everything once, without --since."
                )
            # After a rollback, the current snapshot is the older of the two.
            query = "select url, first_in <= ? from pages where changed_in > ? order by url"
            return [
                (url, bool(held)) for url, held in database.execute(query, (numbers[earlier], min(numbers.values())))
            ]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        loss = "After the next build, export everything once before you use --since again."
        with set_aside_if_damaged(self._path, loss), closing(connect(self._path, _SCHEMA, FORMAT)) as database:
            yield database


@contextmanager
def _warning_of_loss() -> Iterator[None]:
    """A build goes on without a log that is damaged, or of a format that it does not read."""
    try:
        yield
    except (DatabaseLost, FormatError) as error:
        log.warning("%s", error)


def state_of(entry: Entry) -> PageState:
    """The fingerprint is of what a page says and how it is filed. Its scores are left out, as other pages move them."""
    facets = sorted(entry.facets.items()), sorted(entry.derived.items())
    about = entry.url, entry.title, entry.text_digest, entry.lang, entry.date, entry.filetype, entry.topics, facets
    return urls.key(entry.url), entry.url, xxh3_64_intdigest(msgpack.encode(about)) >> 1
