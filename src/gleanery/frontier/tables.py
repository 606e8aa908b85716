"""The crawl database's file: its schema, its upgrades and every statement that is run on it."""

import sqlite3
import time
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

from msgspec import MsgspecError, convert, json
from msgspec.structs import astuple
from xxhash import xxh32_intdigest

from gleanery import urls
from gleanery.errors import FormatError
from gleanery.fetch.failure import LONGEST_WAIT, Reason
from gleanery.frontier.url_record import State, Tier, UrlRecord
from gleanery.records import Rejection
from gleanery.store import database

T = TypeVar("T")

FILE = "frontier.sqlite"
VERSION = 2
PROGRESS_SAMPLES = 1000

Fact = Literal["schema", "order", "clock", "audited", "inherited", "reach", "rules", "trial", "resting", "ending"]
"""The names of the single values that one crawl leaves for the next."""

_COLUMNS = [f'"{name}"' for name in UrlRecord.__struct_fields__[1:]]
# Sitemaps are counted only if they fail. Most sites have none at the usual address, and that is no news.
_IS_COUNTED = f"""(not {{0}}.is_listing
    or ({{0}}.state = {State.FAILED} and ({{0}}.via != '' or {{0}}.url not like '%/sitemap.xml')))"""
_COUNT_ALL = f"""
    select host, state, reason, count(*) as urls, count(fetched_at) as live, sum(on_topic) as on_topic
    from urls where {_IS_COUNTED.format("urls")} group by 1, 2, 3"""
_ADD_TO_COUNTS = f"""
    insert into counts select {{0}}.host, {{0}}.state, {{0}}.reason, {{1}}1, {{1}}({{0}}.fetched_at is not null),
        {{1}}{{0}}.on_topic where {_IS_COUNTED}
    on conflict (host, state, reason) do update
    set urls = urls + excluded.urls, live = live + excluded.live, on_topic = on_topic + excluded.on_topic;"""
_COUNT_NEW, _UNCOUNT_OLD = _ADD_TO_COUNTS.format("new", "+"), _ADD_TO_COUNTS.format("old", "-")
# Triggers keep the counts, so that `status` never reads the URLs.
_COUNTS = f"""
    create table if not exists counts (
        host text, state integer, reason text, urls integer, live integer, on_topic integer,
        primary key (host, state, reason)
    ) without rowid;
    create trigger if not exists added after insert on urls begin {_COUNT_NEW} end;
    create trigger if not exists deleted after delete on urls begin {_UNCOUNT_OLD} end;
    create trigger if not exists changed after update on urls
    when (old.state, old.reason, old.fetched_at is null, old.on_topic, old.is_listing)
      != (new.state, new.reason, new.fetched_at is null, new.on_topic, new.is_listing)
    begin {_UNCOUNT_OLD} {_COUNT_NEW} end"""
_SCHEMA = f"""
    create table if not exists urls (key integer primary key, {", ".join(_COLUMNS)});
    create index if not exists waiting on urls (host, tier, priority, "order") where state = {State.WAITING};
    create index if not exists due on urls (due_at) where due_at is not null;
    create table if not exists hosts (host text primary key, reason text, detail text, not_before real);
    create table if not exists files (name text primary key, size integer);
    create table if not exists progress (at real, fetched integer, on_topic integer);
    create table if not exists unrecorded (reason text primary key, links integer);
    create table if not exists facts (name text primary key, value);
    {_COUNTS}"""
# Format 1 did not say which capture its validators describe, and let some failures stand for ever.
_UPGRADE = f"""
    begin immediate;
    alter table urls add column fingerprint default '';
    alter table urls add column captured_at;
    alter table urls add column lapses default 0;
    update urls set etag = '', modified = '', digest = '', captured_at = 0 where fetched_at is not null;
    update urls set lapses = 1 where state in ({State.REDIRECTED}, {State.FAILED}, {State.DISALLOWED});
    update urls set due_at = {{now}} + key % 86400 where state = {State.FAILED} and due_at is null;
    update hosts set not_before = min(not_before, {{now}} + {LONGEST_WAIT});
    insert or replace into facts select 'clock', cast(coalesce(max(fetched_at), 0) as text) from urls;
    {_COUNTS};
    insert into counts {_COUNT_ALL};
    pragma user_version = {VERSION};
    commit"""
_SAVE = f"""
    insert into urls values (?{", ?" * len(_COLUMNS)})
    on conflict (key) do update set {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS)}"""


class _Nonsense(sqlite3.DatabaseError):
    """SQLite keeps no checksums, so a flipped bit can leave a sound file that says something impossible."""


class UrlCount(NamedTuple):
    """The URLs of one host that share a state and a reason."""

    host: str
    state: int
    reason: str
    urls: int
    live: int
    on_topic: int


class CrawlTables:
    """A connection to the crawl database. Writes become durable together, at `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._run = connection.execute

    @classmethod
    def for_writing(cls, state_folder: Path) -> Self:
        connection, is_old = _connect(state_folder / FILE)
        if is_old:
            connection.executescript(_UPGRADE.format(now=time.time()))
        connection.execute("pragma cache_size = -32000")
        tables = cls(connection)
        if is_old or tables.fact("schema") is None:
            tables.set_fact("schema", _schema_digest(connection))
        return tables

    @classmethod
    def for_reading(cls, state_folder: Path) -> Self:
        """This changes nothing, and works while a crawl writes. A project that never crawled has empty tables."""
        if not (state_folder / FILE).exists():
            return cls.empty()
        connection, is_old = _connect(state_folder / FILE)
        if is_old:
            connection.execute(f"create temporary view counts as {_COUNT_ALL}")
        return cls(connection)

    @classmethod
    def empty(cls) -> Self:
        connection = sqlite3.connect(":memory:")
        connection.executescript(_SCHEMA)
        return cls(connection)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def check(self) -> None:
        """Read the whole file, raise what SQLite would if it met the damage by itself, and count the URLs afresh."""
        if (verdict := self._run("pragma integrity_check(1)").fetchone()[0]) != "ok":
            raise _Nonsense(verdict)
        self._run("delete from counts")
        self._run(f"insert into counts {_COUNT_ALL}")

    # URLs

    def records(self, keys: Collection[int]) -> list[UrlRecord]:
        query = "select * from urls where key in (select value from json_each(?))"
        records = _rows(self._run(query, [_text(list(keys))]), UrlRecord)
        if any(urls.key(record.url) != record.key or record.host not in record.url for record in records):
            raise _Nonsense("a URL is not the one that was stored")
        return records

    def save(self, records: Iterable[UrlRecord]) -> None:
        self._connection.executemany(_SAVE, map(astuple, records))

    def delete(self, key: int) -> None:
        self._run("delete from urls where key = ?", [key])

    def best_waiting(self, host: str, limit: int, *, revisits: bool) -> Sequence[int]:
        tiers = f"tier {'=' if revisits else '<'} {Tier.REVISIT}"
        best_first = 'order by tier desc, priority desc, "order" desc'
        return self._keys(f"state = {State.WAITING} and host = ? and {tiers} {best_first} limit ?", host, limit)

    def waiting_hosts(self) -> list[str]:
        """List the hosts that have URLs waiting, the most promising first. It takes two index seeks a host."""
        waiting = f"from urls where state = {State.WAITING}"
        rows = self._run(
            f"""with recursive names (name) as (
                    select min(host) {waiting}
                    union all select (select min(host) {waiting} and host > name) from names where name is not null
                )
                select name from names join urls on key = (
                    select key {waiting} and host = name order by tier desc, priority desc limit 1
                ) order by tier desc, priority desc"""
        )
        return [name for [name] in rows]

    def has_waiting(self) -> bool:
        return bool(self._keys(f"state = {State.WAITING} limit 1"))

    def due(self, now: float, limit: int) -> Sequence[int]:
        return self._keys("due_at <= ? limit ?", now, limit)

    def nearly_due(self, now: float, longest: float, soon: float) -> Sequence[int]:
        """Find the pages that are within a tenth of their interval, and the links that failed and are due `soon`."""
        slack = f"case when state = {State.FETCHED} then interval / 10 else ?3 * (interval = 0 and lapses > 0) end"
        return self._keys(f"due_at <= ?1 + ?2 and due_at <= ?1 + {slack}", now, max(longest / 10, soon), soon)

    def due_after(self, moment: float) -> Sequence[int]:
        return self._keys("due_at > ?", moment)

    def next_due(self) -> float | None:
        """A URL that only waits for its host to recover is no reason to start a crawl."""
        query = f"select due_at from urls where due_at is not null and state != {State.WAITING} order by due_at limit 1"
        return next((due_at for [due_at] in _rows(self._run(query), tuple[float])), None)

    def visited(self) -> Sequence[int]:
        return self._keys(f"state not in ({State.WAITING}, {State.SKIPPED})")

    def held(self) -> Sequence[int]:
        return self._keys("captured_at is not null")

    def refused(self) -> Sequence[int]:
        """Find the URLs that our own rules have kept us from."""
        return self._keys(f"state = {State.SKIPPED} or reason = ?", Reason.PRIVATE_ADDRESS.value)

    def seeds(self) -> Sequence[int]:
        return self._keys("depth = 0")

    def ordinary_waiting(self) -> Sequence[int]:
        return self._keys(f"state = {State.WAITING} and tier < {Tier.URGENT}")

    def counts(self, untried_hosts: int) -> list[UrlCount]:
        """Most hosts of a wide crawl have only waiting URLs. Of those, only so many of the largest are given."""
        query = f"""select * from counts where urls and host in (
            select host from counts where urls and (state != {State.WAITING} or live) union select host from hosts
            union select * from (select host from counts where state = {State.WAITING} order by urls desc limit ?))"""
        return _rows(self._run(query, [untried_hosts]), UrlCount)

    def count_waiting(self) -> int:
        return int(self._run(f"select total(urls) from counts where state = {State.WAITING}").fetchone()[0])

    def totals(self) -> tuple[int, int]:
        """Count the live pages, and those of them that are on topic."""
        live, on_topic = self._run("select total(live), total(on_topic) from counts").fetchone()
        return int(live), int(on_topic)

    def unrecorded(self) -> dict[str, int]:
        return dict(_rows(self._run("select * from unrecorded"), tuple[str, int]))

    def add_unrecorded(self, links: Mapping[str, int]) -> None:
        add = "insert into unrecorded values (?, ?) on conflict (reason) do update set links = links + excluded.links"
        self._connection.executemany(add, links.items())

    # Hosts

    def troubles(self) -> dict[str, tuple[Rejection, float]]:
        """Give each host's trouble, and the time before which it must be left alone."""
        rows = _rows(self._run("select * from hosts"), tuple[str, str, str, float])
        return {host: (Rejection(reason, detail), not_before) for host, reason, detail, not_before in rows}

    def trouble(self, host: str) -> Rejection | None:
        row = self._run("select reason, detail from hosts where host = ?", [host]).fetchone()
        return row and Rejection(*row)

    def add_trouble(self, host: str, trouble: Rejection, not_before: float) -> None:
        self._run(
            "insert into hosts values (?, ?, ?, ?) on conflict (host) do update set reason = excluded.reason, "
            "detail = excluded.detail, not_before = max(not_before, excluded.not_before)",
            [host, trouble.reason, trouble.detail, not_before],
        )

    def end_trouble(self, host: str, now: float) -> None:
        self._run("delete from hosts where host = ? and not_before < ?", [host, now])

    def turn_back(self, seconds: float, now: float) -> None:
        """Correct the times that were written while the clock was so far ahead."""
        self._run("update hosts set not_before = not_before - ?", [seconds])
        self._run("delete from progress where at > ?", [now])

    # The crawl as a whole

    def files(self) -> dict[str, int]:
        """Give the archive's files as the crawl last saw them, with their sizes."""
        return dict(self._run("select * from files"))

    def add_files(self, files: Iterable[tuple[str, int]]) -> None:
        self._connection.executemany("insert or replace into files values (?, ?)", files)

    def set_files(self, files: Iterable[tuple[str, int]]) -> None:
        self._run("delete from files")
        self.add_files(files)

    def progress(self) -> list[tuple[float, int, int]]:
        return _rows(self._run("select * from progress order by rowid"), tuple[float, int, int])

    def add_progress(self, at: float, fetched: int, on_topic: int) -> None:
        """Past a limit every second sample goes, so that a year of small crawls takes no more room than one."""
        self._run("insert into progress values (?, ?, ?)", [at, fetched, on_topic])
        if len(rows := self._run("select rowid from progress order by rowid").fetchall()) > PROGRESS_SAMPLES:
            self._connection.executemany("delete from progress where rowid = ?", rows[1:-1:2])

    def fact(self, name: Fact) -> Any:
        row = self._run("select value from facts where name = ?", [name]).fetchone()
        try:
            return row and json.decode(row[0])
        except (MsgspecError, TypeError, ValueError) as error:
            raise _Nonsense(name) from error

    def set_fact(self, name: Fact, value: object) -> None:
        self._run("insert or replace into facts values (?, ?)", [name, _text(value)])

    def _keys(self, condition: str, *values: object) -> Sequence[int]:
        return array("q", (key for [key] in self._run(f"select key from urls where {condition}", values)))


def is_damage(error: BaseException | None) -> bool:
    """Tell an error that the file's own bytes caused from a full disk, a lock or a fault of ours."""
    if error is None or not isinstance(error, sqlite3.DatabaseError):
        return error is not None and is_damage(error.__cause__)
    # SQLite raises the base class for corruption. Python's own errors, such as for broken text, have no code.
    is_unreadable = isinstance(error, sqlite3.OperationalError) and not hasattr(error, "sqlite_errorcode")
    return type(error) in (sqlite3.DatabaseError, sqlite3.IntegrityError, _Nonsense) or (
        is_unreadable and "decode" in str(error)
    )


def set_aside(state_folder: Path) -> Path:
    """Move a damaged file out of the way, so that the next crawl starts a new one from the archive."""
    for suffix in ("-wal", "-shm"):
        (state_folder / f"{FILE}{suffix}").unlink(missing_ok=True)
    return (state_folder / FILE).replace(state_folder / f"{FILE}.damaged")


def _connect(path: Path) -> tuple[sqlite3.Connection, bool]:
    """Open the database, and say whether the file has format 1."""
    try:
        connection = database.connect(path, _SCHEMA, VERSION)
        if CrawlTables(connection).fact("schema") not in (None, _schema_digest(connection)):
            connection.close()
            raise _Nonsense("the schema has changed")
    except FormatError:
        with suppress(FormatError):
            return database.connect(path, _SCHEMA, 1), True
        raise
    except (sqlite3.OperationalError, UnicodeDecodeError) as error:  # SQLite's message may quote the damage
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) == sqlite3.SQLITE_ERROR:
            raise _Nonsense("the schema cannot be read") from error
        raise
    return connection, False


def _schema_digest(connection: sqlite3.Connection) -> int:
    ours = "select name, sql from sqlite_master where name not like 'sqlite%' order by name"
    return xxh32_intdigest(repr(connection.execute(ours).fetchall()).encode())


def _rows(cursor: sqlite3.Cursor, shape: type[T]) -> list[T]:
    try:
        return convert(cursor.fetchall(), list[shape])  # type: ignore[valid-type]
    except MsgspecError as error:
        raise _Nonsense(str(error)) from error


def _text(value: object) -> str:
    return json.encode(value).decode()
