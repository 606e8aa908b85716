"""What visitors have asked of the server, as counts. Nothing here says who asked, or at what time of day.

Each server process adds its own batches to one database, so the counts are right for any number of workers.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from gleanery.store import database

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
    text: str
    times: int
    found: int
    """How many pages it found the last time."""


class Requests(NamedTuple):
    """The requests to one route that got one status, and whose time fell in one band."""

    route: str
    status: int
    within: float
    """The band's upper bound, in seconds."""
    times: int
    seconds: float


class Traffic:
    def __init__(self, state: Path) -> None:
        self._path = state / "traffic.sqlite"

    def add(self, searches: Sequence[tuple[str, int]] = (), requests: Iterable[Requests] = ()) -> None:
        """`searches` holds each one's words, and how many pages it found."""
        plain = [(" ".join(text.lower().split()), found) for text, found in searches if len(text) <= LONGEST_SEARCH]
        times, found = Counter(text for text, _ in plain if text), dict(plain)
        with closing(self._connect()) as log, log:
            log.executemany(_ADD_REQUESTS, requests)
            if times:
                held, last_batch = log.execute("select count(*), ifnull(max(batch), 0) from searches").fetchone()
                log.executemany(_ADD_SEARCH, [(text, times[text], found[text], last_batch + 1) for text in times])
                if held + len(times) > 3 * KEPT:
                    log.execute(_TRIM, {"kept": KEPT})

    def searches(self, limit: int | None = None, *, empty: bool = False) -> list[LoggedSearch]:
        """The most frequent first. `empty` gives only those that found nothing the last time."""
        query = "select text, times, found from searches where found = 0 or not ? order by times desc, text limit ?"
        with closing(self._connect()) as log:
            return [LoggedSearch(*row) for row in log.execute(query, [empty, -1 if limit is None else limit])]

    def requests(self) -> list[Requests]:
        with closing(self._connect()) as log:
            return [Requests(*row) for row in log.execute("select * from requests order by 1, 2, 3")]

    def forget_searches(self) -> None:
        with closing(self._connect()) as log, log:
            log.execute("delete from searches")

    def _connect(self) -> sqlite3.Connection:
        log = database.connect(self._path, _SCHEMA, _VERSION)
        log.execute("pragma secure_delete = on")
        return log
