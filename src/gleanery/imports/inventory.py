"""The inventory remembers what each import added, and where in the archive it lies.

It saves work, and the archive stays the truth: a record counts as held only while its file has the checksum that it
was sealed with. Without the inventory, the next import adds everything again and follows no earlier deletion.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from gleanery import urls
from gleanery.imports.report import ImportReport
from gleanery.records import Capture
from gleanery.store.damage import DatabaseLost, set_aside_if_damaged
from gleanery.store.database import connect

log = logging.getLogger(__name__)

FORMAT = 1
REPORTS_KEPT = 20
"""Besides those of uploads, which stay until the upload is withdrawn."""

_WITHDRAWALS_KEPT = 20
_FILES_BETWEEN_SWEEPS = 100
_FILE = "imports.sqlite"
_SCHEMA = """
    create table if not exists pages (
        key integer primary key, url text, digest integer, captured_at real,
        file text, start integer, end integer, origin blob, batch integer
    );
    create index if not exists pages_by_origin on pages (origin) where origin is not null;
    create table if not exists claims as select * from pages;
    create index if not exists claims_by_key on claims (key);
    create index if not exists claims_by_origin on claims (origin);
    create table if not exists withdrawals (origin blob unique, report blob);
    create table if not exists payloads (digest text primary key, file text, start integer, end integer) without rowid;
    create table if not exists files (name text primary key, checksum text) without rowid;
    create table if not exists folders (name blob primary key, path blob unique) without rowid;
    create table if not exists reports (
        name text, is_upload integer, at real, report blob, primary key (name, is_upload)
    )
"""


class Extent(NamedTuple):
    """The bytes of one record in a file of the archive."""

    file: str
    start: int
    end: int


class Imported(NamedTuple):
    """The last thing that an import said about a URL."""

    url: str
    digest: int | None
    """Of the page's body, or None if the page was deleted."""
    captured_at: float
    extent: Extent
    origin: bytes | None
    """The file or upload whose removal takes the page with it."""
    batch: int
    """The last batch that held it."""


def digest_of(capture: Capture) -> int:
    return xxh3_64_intdigest(capture.body) >> 1  # SQLite's integers are signed


class Inventory:
    """The inventory of one project. Nothing that is put in it is saved before `commit`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, url: str) -> Imported | None:
        return next(self._select("key = ?", urls.key(url)), None)

    def put(self, page: Imported) -> None:
        row = urls.key(page.url), page.url, page.digest, page.captured_at, *page.extent, page.origin, page.batch
        self._database.execute("replace into pages values (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def of(self, origin: bytes, limit: int) -> Iterator[Imported]:
        return self._select("origin = ? limit ?", origin, limit)

    def not_seen(self, first: bytes, last: bytes, batch: int) -> list[Imported]:
        """The pages from a range of origins that a batch has not held."""
        return list(self._select("origin between ? and ? and batch != ?", first, last, batch))

    def put_claims(self, origin: bytes) -> None:
        """An upload claims the pages that it has now, and no others."""
        self._database.execute("delete from withdrawals where origin = ?", (origin,))
        self._database.execute("delete from claims where origin = ?", (origin,))
        self._database.execute("insert into claims select * from pages where origin = ?", (origin,))

    def claims(self, origin: bytes) -> list[Imported]:
        return list(self._select("origin = ?", origin, table="claims"))

    def next_claim(self, page: Imported) -> Imported | None:
        """The latest claim on a page's URL by another upload that has not been withdrawn."""
        condition = "key = ? and origin != ? and origin not in (select origin from withdrawals) order by batch desc"
        return next(self._select(condition, urls.key(page.url), page.origin, table="claims"), None)

    def forget_claims_on(self, url: str) -> None:
        self._database.execute("delete from claims where key = ?", (urls.key(url),))

    def local_name(self, folder: Path) -> str:
        """The folder's own name, with a number if another that still exists has it. A moved folder keeps its name."""
        query = "select name, path from folders"
        taken = {os.fsdecode(name): Path(os.fsdecode(path)) for name, path in self._database.execute(query)}
        names = chain([folder.name], (f"{folder.name}-{number}" for number in count(2)))
        own = (name for name, path in taken.items() if path == folder)
        name = next(chain(own, (name for name in names if name not in taken or not taken[name].exists())))
        self._database.execute("replace into folders values (?, ?)", (os.fsencode(name), os.fsencode(folder)))
        return name

    def payload(self, digest: str) -> Extent | None:
        """The capture that a WARC file gave this payload digest, by which revisit records refer to it."""
        row = self._database.execute("select file, start, end from payloads where digest = ?", (digest,)).fetchone()
        return Extent(*row) if row else None

    def put_payload(self, digest: str, extent: Extent) -> None:
        self._database.execute("replace into payloads values (?, ?, ?, ?)", (digest, *extent))

    def checksum(self, file: str) -> str | None:
        row = self._database.execute("select checksum from files where name = ?", (file,)).fetchone()
        return row[0] if row else None

    def put_checksum(self, file: str, checksum: str) -> None:
        self._database.execute("replace into files values (?, ?)", (file, checksum))

    def forget_files(self, existing: Callable[[], Collection[str]]) -> None:
        """Now and then, drop what is known of files that compaction has removed. Every push makes a file."""
        [known] = self._database.execute("select count(*) from files").fetchone()
        if known % _FILES_BETWEEN_SWEEPS == 0:
            gone = {name for [name] in self._database.execute("select name from files")}.difference(existing())
            self._database.executemany("delete from files where name = ?", zip(gone))
            self._database.execute("delete from payloads where file not in (select name from files)")

    def put_report(self, report: ImportReport, is_upload: bool) -> None:
        row = report.name, is_upload, report.at, msgspec.json.encode(report)
        self._database.execute("replace into reports values (?, ?, ?, ?)", row)
        older = "select name from reports where not is_upload order by at desc limit -1 offset ?"
        self._database.execute(f"delete from reports where not is_upload and name in ({older})", (REPORTS_KEPT,))

    def withdraw(self, name: str, origin: bytes) -> None:
        """Put an upload's report aside. The latest withdrawals keep their claims, so that they can be undone."""
        listed = "from reports where is_upload and name = ?"
        self._database.execute(f"replace into withdrawals select ?, report {listed}", (origin, name))
        self._database.execute(f"delete {listed}", (name,))
        older = "select origin from withdrawals order by rowid desc limit -1 offset ?"
        for table in ("claims", "withdrawals"):
            self._database.execute(f"delete from {table} where origin in ({older})", (_WITHDRAWALS_KEPT,))

    def end_withdrawal(self, origin: bytes) -> bool:
        """List a withdrawn upload again. Tells whether there was one."""
        row = self._database.execute("select report from withdrawals where origin = ?", (origin,)).fetchone()
        if row:
            self._database.execute("delete from withdrawals where origin = ?", (origin,))
            self.put_report(msgspec.json.decode(row[0], type=ImportReport), is_upload=True)
        return bool(row)

    def commit(self) -> None:
        self._database.commit()

    def reports(self, uploads: bool | None) -> list[ImportReport]:
        query = "select report from reports where is_upload = coalesce(?, is_upload) order by at desc"
        rows = self._database.execute(query, (uploads,))
        return [msgspec.json.decode(report, type=ImportReport) for [report] in rows]

    def _select(self, condition: str, *values: object, table: str = "pages") -> Iterator[Imported]:
        for _, url, digest, at, file, start, end, origin, batch in self._database.execute(
            f"select * from {table} where {condition}", values
        ):
            yield Imported(url, digest, at, Extent(file, start, end), origin, batch)


@contextmanager
def open_inventory(state: Path) -> Iterator[Inventory]:
    loss = "No page is lost, but files deleted since their folder's last import stay in the results. Try again."
    with set_aside_if_damaged(state / _FILE, loss), closing(connect(state / _FILE, _SCHEMA, FORMAT)) as database:
        database.execute("pragma synchronous = full")
        yield Inventory(database)


def saved_reports(state: Path, uploads: bool | None = None) -> list[ImportReport]:
    """The last report on each source, newest first: all of them, or only those that are or are not of uploads."""
    if not (state / _FILE).exists():
        return []
    try:
        with open_inventory(state) as inventory:
            return inventory.reports(uploads)
    except DatabaseLost as error:
        log.warning("%s", error)
        return []
