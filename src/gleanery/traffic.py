"""What visitors have asked of the server is kept as counts. Nothing here says who asked, or at what time of day.

Each server process adds its own batches to one database, so the counts are right for any number of workers.
"""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from gleanery.store import database
from gleanery.store.damage import set_aside_if_damaged

KEPT = 5000
"""So many of the most frequent searches are kept, and as many of the latest."""
LONGEST_SEARCH = 200

_VERSION = 1
_SCHEMA = """
    create table if not exists searches (text text primary key, times integer, found integer, batch integer);
    create table if not exists requests (
        route text, status integer, within real, times integer, seconds real, primary key (route, status, within)
    )
"""
_NARROWINGS = "create table if not exists narrowings (text text primary key, narrowing text)"
"""It is not in the schema, as a log of this format may lack it."""
_ADD_SEARCH = """
    insert into searches values (?, ?, ?, ?)
    on conflict (text) do update set times = times + excluded.times, found = excluded.found, batch = excluded.batch
"""
_ADD_REQUESTS = """
    insert into requests values (?, ?, ?, ?, ?)
    on conflict (route, status, within)
    do update set times = times + excluded.times, seconds = seconds + excluded.seconds
"""
_TRIM = """
    delete from searches where rowid not in (select rowid from searches order by times desc, batch desc limit :kept)
    and rowid not in (select rowid from searches order by batch desc limit :kept)
"""


class LoggedSearch(Struct, frozen=True):
    """A logged search is all the searches for the same words."""

    text: str
    times: int
    found: int
    """How many pages it found the last time."""
    narrowing: str = ""
    """The filters, dates and earlier searches that narrowed it then, as a query string."""


class Requests(NamedTuple):
    """This counts the requests to one route that got one status, and whose time fell in one band."""

    route: str
    status: int
    within: float
    """The band's upper bound, in seconds."""
    times: int
    seconds: float


class Traffic:
    """The traffic log counts searches by their words, and requests by their route."""

    def __init__(self, state: Path) -> None:
        self._path = state / "traffic.sqlite"

    def add(self, searches: Iterable[LoggedSearch] = (), requests: Iterable[Requests] = ()) -> None:
        times: Counter[str] = Counter()
        latest: dict[str, LoggedSearch] = {}
        for search in searches:
            if len(search.text) <= LONGEST_SEARCH and (text := " ".join(search.text.lower().split())):
                times[text] += search.times
                latest[text] = search
        with self._open() as log, log:
            log.executemany(_ADD_REQUESTS, requests)
            if times:
                held, last = log.execute("select count(*), ifnull(max(batch), 0) from searches").fetchone()
                log.executemany(_ADD_SEARCH, [(text, times[text], latest[text].found, last + 1) for text in times])
                log.executemany("replace into narrowings values (?, ?)", [(t, s.narrowing) for t, s in latest.items()])
                if held + len(times) > 3 * KEPT:
                    log.execute(_TRIM, {"kept": KEPT})
                    log.execute("delete from narrowings where text not in (select text from searches)")

    def searches(self, limit: int | None = None, offset: int = 0, *, empty: bool = False) -> list[LoggedSearch]:
        """The most frequent come first. `empty` gives only those that found nothing the last time."""
        query = """select text, times, found, ifnull(narrowing, '') from searches left join narrowings using (text)
            where found = 0 or not ? order by times desc, text limit ? offset ?"""
        with self._open() as log:
            return [LoggedSearch(*row) for row in log.execute(query, [empty, -1 if limit is None else limit, offset])]

    def requests(self) -> list[Requests]:
        with self._open() as log:
            return [Requests(*row) for row in log.execute("select * from requests order by 1, 2, 3")]

    def forget_searches(self) -> None:
        Path(f"{self._path}.damaged").unlink(missing_ok=True)
        with self._open() as log, log:
            log.execute("delete from searches")
            log.execute("delete from narrowings")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with (
            set_aside_if_damaged(self._path, "Searches and requests are counted from nothing again."),
            closing(database.connect(self._path, _SCHEMA, _VERSION)) as log,
        ):
            log.execute("pragma secure_delete = on")
            is_writable = os.access(self._path.parent, os.W_OK)
            log.execute(_NARROWINGS if is_writable else _NARROWINGS.replace("table", "temp table"))
            yield log
