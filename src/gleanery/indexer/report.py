"""A report tells the operator what a build decided about each URL, and what it learnt about each site."""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from gleanery import serialization, urls
from gleanery.errors import FormatError, GleaneryError
from gleanery.facets.findings import DrillDown, Label
from gleanery.facets.report import FacetReport
from gleanery.graph.links import Numbers
from gleanery.records import Rejection
from gleanery.serialization import zstd
from gleanery.store.folder import link
from gleanery.store.snapshots import REPORT, verify_report

if TYPE_CHECKING:
    from gleanery.frontier.scope import Scope

_FILE = f"{REPORT}/verdicts.sqlite"
_LINKS = f"{REPORT}/links"
"""This holds a compressed block for each partition. A source is given as its step from the one before."""
_LINKS_LEVEL, _SIZE_BYTES = 3, 8
NO_PAGE, UNREAD = -1, -2
"""In place of a page's number. `UNREAD` is for what the crawl does not count: imports that gave no page, and damage."""
DAMAGE_URL = "warc://archive/"
"""Damage is filed under this, as the URLs that it cost are unknown."""
_KEYS_AT_ONCE = 500
_SCHEMA = """
    create table verdicts (
        key integer, number integer, host text, reason text, relevance real, is_suspect integer, verdict blob
    );
    create table lessons (lessons blob);
    create table dictionary (sample blob);
"""


class Verdict(Struct, frozen=True, array_like=True):
    """A verdict is what a build decided about one URL."""

    url: str
    rejection: Rejection | None
    """None if the page is searchable."""
    number: int = NO_PAGE
    """In the relevance repository, for a page that the archive holds."""
    title: str = ""
    relevance: tuple[float, ...] = ()
    """For each topic."""
    suspicion: str = ""
    """The spam rules that it breaks, even if they only demote it."""
    labels: tuple[Label, ...] = ()
    # The reports of release 0.1.0 end here.
    supports: tuple[bool, ...] = ()
    """For each topic, whether the page is on it."""
    spam: float = 0.0
    is_crawled: bool = False
    digest: int | None = None
    fetched_at: float = 0.0
    """These two tell which text was judged. An upgrade may read the same capture differently."""
    reasons: tuple[str, ...] = ()
    """For each topic, why the page is on it or not."""
    length: int = 0
    """Of its text."""

    def is_outside(self, scope: "Scope") -> bool:
        """No scope applies to imported pages, but for its exclusions."""
        rejection = scope.rejection(self.url, is_seed=self.url in scope.seeds) if self.is_crawled else None
        return bool(rejection or scope.excludes(self.url))


class SiteFilters(Struct, frozen=True):
    """These are the filters of one site, and the lists that they were mined from."""

    values: dict[str, dict[str, int]]
    """Searchable pages for each name and value."""
    graph: tuple[DrillDown, ...]


class Learnt(Struct, frozen=True):
    """This is what a build learnt from the pages, for the operator to correct."""

    expanded: dict[str, tuple[str, ...]]
    """The words that each topic learnt from its pages."""
    filters: dict[str, SiteFilters]
    """By host."""
    facets: FacetReport = FacetReport()


def write_report(
    snapshot: Path,
    verdicts: Iterable[Verdict],
    lessons: Learnt,
    links: Iterable[tuple[Numbers, Numbers]],
    sample: list[Verdict],
) -> None:
    """The links come in the order of their sources. Each verdict is compressed against the sample, to a third."""
    (snapshot / REPORT).mkdir()
    with (snapshot / _LINKS).open("wb") as file:
        for sources, targets in links:
            steps = np.diff(sources, prepend=0).astype(np.int32)
            packed = zstd.compress(serialization.encode((steps, targets)), _LINKS_LEVEL)
            file.write(len(packed).to_bytes(_SIZE_BYTES) + packed)
    with _writing(snapshot) as database:
        database.executescript(_SCHEMA)
        database.execute("insert into dictionary values (?)", [msgpack.encode([Verdict(DAMAGE_URL, None), *sample])])
        _insert(database, verdicts, lessons)
        database.execute("create index by_key on verdicts (key)")
        database.execute("create index by_number on verdicts (number)")


def update_report(
    snapshot: Path, previous: Path, keys: Iterable[int], verdicts: Iterable[Verdict], lessons: Learnt
) -> None:
    """Copy the previous snapshot's, with new verdicts in place of those on some URLs. The links stay as they were."""
    (snapshot / REPORT).mkdir()
    link(previous / _LINKS, snapshot / _LINKS)
    shutil.copyfile(previous / _FILE, snapshot / _FILE)
    with _writing(snapshot) as database:
        database.executemany("delete from verdicts where key = ?", zip(chain(keys, [urls.key(DAMAGE_URL)])))
        database.execute("delete from lessons")
        _insert(database, verdicts, lessons)


@contextmanager
def _writing(snapshot: Path) -> Iterator[sqlite3.Connection]:
    """A draft that is not finished is thrown away whole, so it needs no journal."""
    with closing(sqlite3.connect(snapshot / _FILE)) as database, database:
        database.executescript("pragma journal_mode = off; pragma synchronous = off; pragma secure_delete = on")
        yield database


def _insert(database: sqlite3.Connection, verdicts: Iterable[Verdict], lessons: Learnt) -> None:
    compressor = zstd.ZstdCompressor(zstd_dict=_dictionary(database).as_digested_dict)
    rows = (
        (
            urls.key(verdict.url),
            verdict.number,
            urls.host(verdict.url),
            verdict.rejection.reason if verdict.rejection else "",
            max(verdict.relevance, default=None),
            bool(verdict.suspicion),
            compressor.compress(msgpack.encode(verdict), compressor.FLUSH_FRAME),
        )
        for verdict in verdicts
    )
    database.executemany("insert into verdicts values (?, ?, ?, ?, ?, ?, ?)", rows)
    database.execute("insert into lessons values (?)", [msgpack.encode(lessons)])


def _dictionary(database: sqlite3.Connection) -> zstd.ZstdDict:
    return zstd.ZstdDict(database.execute("select sample from dictionary").fetchone()[0], is_raw=True)


class Report:
    """This reads a snapshot's report."""

    def __init__(self, snapshot: Path, *, thorough: bool = False) -> None:
        if not self.exists(snapshot):
            raise GleaneryError(f"The snapshot {snapshot} is a copy, without its report. Ask where it was built.")
        verify_report(snapshot, thorough=thorough)
        self._snapshot = snapshot
        self._database = sqlite3.connect(f"{(snapshot / _FILE).resolve().as_uri()}?immutable=1", uri=True)
        try:
            self._database.execute("select 1 from lessons")
        except sqlite3.DatabaseError as error:
            self._database.close()
            raise FormatError(f"{snapshot / _FILE} is damaged ({error}). Run `gleanery build`.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @staticmethod
    def exists(snapshot: Path) -> bool:
        """A replica's snapshot has none."""
        return (snapshot / _FILE).exists()

    def verdict(self, url: str) -> Verdict | None:
        return self.verdict_by_key(urls.key(url))

    def verdict_by_key(self, key: int) -> Verdict | None:
        return next(self._where("key = ?", key), None)

    def verdicts_by_key(self, keys: NDArray[np.int64]) -> Iterator[Verdict]:
        """The verdicts on these URL keys, in no set order."""
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            batch = keys[start : start + _KEYS_AT_ONCE].tolist()
            yield from self._where(f"key in ({', '.join('?' * len(batch))})", *batch)

    def page(self, number: int) -> Verdict:
        return next(self._where("number = ?", number))

    def pages(self) -> Iterator[Verdict]:
        """The verdicts on every page that the archive held, searchable or not."""
        return self._where("number >= 0")

    def leaving(self, scope: "Scope") -> int:
        """How many searchable pages are outside a scope."""
        return sum(verdict.is_outside(scope) for verdict in self.searchable())

    def searchable(self) -> Iterator[Verdict]:
        return self._where("reason = ''")

    def nearest(self, relevance: float, limit: int) -> Iterator[Verdict]:
        """The verdicts nearest a relevance, among pages that it alone keeps in or out."""
        condition = "number >= 0 and reason in ('', 'off topic') order by abs(relevance - ?), number limit ?"
        return self._where(condition, relevance, limit)

    def suspects(self, limit: int) -> Iterator[Verdict]:
        return self._where("is_suspect order by relevance desc, number limit ?", limit)

    def hosts(self) -> tuple[list[str], NDArray[np.bool_]]:
        """By page number: each page's host, and whether it is searchable. One that an update took away has no host."""
        query = "select number, host, reason = '' from verdicts where number >= 0"
        pages = {number: (host, is_searchable) for number, host, is_searchable in self._database.execute(query)}
        rows = [pages.get(number, ("", False)) for number in range(max(pages, default=-1) + 1)]
        return [host for host, _ in rows], np.array([is_searchable for _, is_searchable in rows], bool)

    def links(self) -> tuple[Numbers, Numbers]:
        """Sources and targets, by page number."""
        sources, targets = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        with (self._snapshot / _LINKS).open("rb") as file:
            while size := int.from_bytes(file.read(_SIZE_BYTES)):
                steps, own = serialization.decoder(tuple[Numbers, Numbers]).decode(zstd.decompress(file.read(size)))
                sources.append(steps.cumsum(dtype=np.int32))
                targets.append(own)
        return np.concatenate(sources), np.concatenate(targets)

    def counts(self) -> list[tuple[str, str, int]]:
        """Host, reason and count, of what the archive holds. A searchable page has no reason."""
        query = "select host, reason, count(*) from verdicts where number != ? group by 1, 2"
        return self._database.execute(query, [NO_PAGE]).fetchall()

    def lessons(self) -> Learnt:
        return msgpack.decode(self._database.execute("select * from lessons").fetchone()[0], type=Learnt)

    def _where(self, condition: str, *values: object) -> Iterator[Verdict]:
        rows = self._database.execute(f"select verdict from verdicts where {condition}", values)
        return (msgpack.decode(self._decompress(packed), type=Verdict) for [packed] in rows)

    @cached_property
    def _decompress(self) -> Callable[[bytes], bytes]:
        if self._database.execute("select 1 from sqlite_master where name = 'dictionary'").fetchone():
            return partial(zstd.decompress, zstd_dict=_dictionary(self._database))
        return bytes  # release 0.1.0 compressed nothing
