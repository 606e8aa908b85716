"""Every URL that the project has met, and what became of it, in SQLite."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any

from msgspec import Struct, json
from msgspec.structs import astuple

from gleanery import urls
from gleanery.store import database

FILE = "frontier.sqlite"
VERSION = 1
CACHED = 60_000


class State(IntEnum):
    WAITING = 0
    FETCHED = 1
    REDIRECTED = 2
    FAILED = 3
    SKIPPED = 4
    """By a rule of ours, which a change of settings may lift."""
    DISALLOWED = 5


class Tier(IntEnum):
    """A higher tier goes first. Within a tier the strategy's priority decides."""

    RETRY = 0
    LAST = 1
    NORMAL = 2
    FIRST = 3
    URGENT = 4
    """Seeds, sitemaps and the next hop of a redirect."""
    REVISIT = 5
    """Outside the page budget."""


class UrlRecord(Struct, gc=False):
    """One row of the crawl database."""

    key: int
    url: str
    host: str
    order: int
    """Falls with each new URL, so that among equals the first found ranks highest."""
    depth: int = 0
    misses: int = 0
    """Off-topic pages in a row on the best way here."""
    via: str = ""
    is_listing: int = False
    """A sitemap or feed."""
    state: int = int(State.WAITING)
    tier: int = int(Tier.NORMAL)
    priority: float = 0.0
    hops: int = 0
    tries: int = 0
    reason: str = ""
    detail: str = ""
    fetched_at: float | None = None
    """The last success."""
    on_topic: int = False
    etag: str = ""
    modified: str = ""
    digest: str = ""
    interval: float = 0.0
    due_at: float | None = None

    def settle(self, state: State, reason: str = "", detail: str = "", due_at: float | None = None) -> None:
        self.state, self.reason, self.detail, self.due_at = int(state), reason, detail, due_at


_COLUMNS = ", ".join(f'"{name}"' for name in UrlRecord.__struct_fields__[1:])
_SCHEMA = f"""
    create table if not exists urls (key integer primary key, {_COLUMNS});
    create index if not exists waiting on urls (host, tier, priority, "order") where state = {State.WAITING};
    create index if not exists due on urls (due_at) where due_at is not null;
    create table if not exists hosts (host text primary key, reason text, detail text, not_before real);
    create table if not exists files (name text primary key, size integer);
    create table if not exists progress (at real, fetched integer, on_topic integer);
    create table if not exists unrecorded (reason text primary key, links integer);
    create table if not exists facts (name text primary key, value)
"""
_SAVE = f"insert or replace into urls values ({', '.join('?' * len(UrlRecord.__struct_fields__))})"


def connect(state_folder: Path) -> sqlite3.Connection:
    return database.connect(state_folder / FILE, _SCHEMA, VERSION)


def read_fact(database: sqlite3.Connection, name: str) -> Any:
    row = database.execute("select value from facts where name = ?", [name]).fetchone()
    return row and json.decode(row[0])


class CrawlDb:
    """Rows in use stay in memory, one object each. Changes reach the disk together, at `commit`."""

    def __init__(self, state_folder: Path) -> None:
        self.database = connect(state_folder)
        self.database.execute("pragma cache_size = -32000")
        self.unrecorded: Counter[str] = Counter()
        """Links that get no row, by reason."""
        self._cache: dict[int, UrlRecord] = {}
        self._changed: dict[int, UrlRecord] = {}
        self._cache_limit = CACHED
        self._order: int = self.fact("order") or 0

    def new(self, key: int, url: str, via: str, depth: int, misses: int, is_listing: int) -> UrlRecord:
        self._order -= 1
        candidate = UrlRecord(key, url, urls.host(url), self._order, depth, misses, via, is_listing)
        self._cache[key] = self._changed[key] = candidate
        return candidate

    def find(self, keys: Collection[int]) -> dict[int, UrlRecord]:
        """A mapping that holds each of these keys that is known, and others besides."""
        if missing := [key for key in keys if key not in self._cache]:
            query = "select * from urls where key in (select value from json_each(?))"
            for row in self.database.execute(query, [json.encode(missing).decode()]):
                self._cache[row[0]] = UrlRecord(*row)
        return self._cache

    def get(self, key: int) -> UrlRecord | None:
        return self.find([key]).get(key)

    def select(self, condition: str, *values: object) -> list[UrlRecord]:
        rows = self.query(f"select * from urls where {condition}", *values)
        return [self._cache.get(row[0]) or self._cache.setdefault(row[0], UrlRecord(*row)) for row in rows]

    def scan(self, condition: str, *values: object) -> Iterator[UrlRecord]:
        """Rows to change in bulk before a crawl starts, a batch in memory at a time."""
        last = -1
        while batch := self.select(f"({condition}) and key > ? order by key limit 5000", *values, last):
            yield from batch
            last = batch[-1].key
            self.trim(())

    def query(self, sql: str, *values: object) -> sqlite3.Cursor:
        self._flush()
        return self.database.execute(sql, values)

    def save(self, candidate: UrlRecord) -> None:
        self._changed[candidate.key] = candidate

    def fact(self, name: str) -> Any:
        return read_fact(self.database, name)

    def set_fact(self, name: str, value: object) -> None:
        self.database.execute("insert or replace into facts values (?, ?)", [name, json.encode(value)])

    def commit(self) -> None:
        self._flush()
        add = "insert into unrecorded values (?, ?) on conflict do update set links = links + excluded.links"
        self.database.executemany(add, (+self.unrecorded).items())
        self.unrecorded.clear()
        self.database.commit()

    def trim(self, in_use: Iterable[UrlRecord]) -> None:
        """Bound the memory. Rows that others still hold stay, so that no row ever has two objects."""
        if len(self._cache) > self._cache_limit:
            self._flush()
            self._cache = {candidate.key: candidate for candidate in in_use}
            self._cache_limit = len(self._cache) + CACHED

    def _flush(self) -> None:
        if self._changed:
            self.database.executemany(_SAVE, map(astuple, self._changed.values()))
            self.set_fact("order", self._order)
            self._changed.clear()
