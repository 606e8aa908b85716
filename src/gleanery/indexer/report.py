"""A report tells the operator what a build decided about each URL, and what it learnt about each site."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import chain, count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from gleanery import serialization, urls
from gleanery.errors import FormatError, GleaneryError
from gleanery.facets.findings import DrillDown, Label
from gleanery.facets.report import FacetReport
from gleanery.graph.links import Numbers
from gleanery.parse.record_table import places_by_group
from gleanery.records import Rejection
from gleanery.serialization import zstd
from gleanery.store.snapshots import REPORT, verify_report

if TYPE_CHECKING:
    from gleanery.frontier.scope import Scope

LESSONS, LINKS = f"{REPORT}/lessons", f"{REPORT}/links"
"""The links have a compressed block for each partition. A source is given as its step from the one before."""
SIZE_BYTES = 8
NO_PAGE, UNREAD = -1, -2
"""In place of a page's number. `UNREAD` is for what the crawl does not count: imports that gave no page, and damage."""
DAMAGE_URL = "warc://archive/"
"""Damage is filed under this, as the URLs that it cost are unknown."""
_KEYS_AT_ONCE = 500

_Keys = NDArray[np.int64]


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


def part_name(part: int) -> str:
    """Of the file that has the verdicts whose URL keys leave this remainder."""
    return f"{REPORT}/verdicts{f'-{part}' if part else ''}.sqlite"


def part_names(snapshot: Path) -> list[str]:
    return [*takewhile(lambda name: (snapshot / name).exists(), map(part_name, count()))]


def dictionary(database: sqlite3.Connection) -> zstd.ZstdDict:
    return zstd.ZstdDict(database.execute("select sample from dictionary").fetchone()[0], is_raw=True)


class _Part:
    """This reads one file of verdicts."""

    def __init__(self, path: Path) -> None:
        self.database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
        try:
            self.database.execute("select 1 from verdicts limit 1")
        except sqlite3.DatabaseError as error:
            self.database.close()
            raise FormatError(f"{path} is damaged ({error}). Run `gleanery build`.") from error

    def close(self) -> None:
        self.database.close()

    def where(self, condition: str, *values: object) -> Iterator[Verdict]:
        rows = self.database.execute(f"select verdict from verdicts where {condition}", values)
        return (msgpack.decode(self._decompress(packed), type=Verdict) for [packed] in rows)

    @cached_property
    def _decompress(self) -> Callable[[bytes], bytes]:
        if self.database.execute("select 1 from sqlite_master where name = 'dictionary'").fetchone():
            return partial(zstd.decompress, zstd_dict=dictionary(self.database))
        return bytes  # release 0.1.0 compressed nothing


class Report:
    """This reads a snapshot's report. Verdicts come in no set order, unless a method says so."""

    def __init__(self, snapshot: Path, *, thorough: bool = False) -> None:
        if not self.exists(snapshot):
            raise GleaneryError(f"The snapshot {snapshot} is a copy, without its report. Ask where it was built.")
        verify_report(snapshot, thorough=thorough)
        self._snapshot = snapshot
        with ExitStack() as opened:
            self._parts = [opened.enter_context(closing(_Part(snapshot / name))) for name in part_names(snapshot)]
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def part_count(self) -> int:
        return len(self._parts)

    @staticmethod
    def exists(snapshot: Path) -> bool:
        """A replica's snapshot has none."""
        return (snapshot / part_name(0)).exists()

    def verdict(self, url: str) -> Verdict | None:
        return self.verdict_by_key(urls.key(url))

    def verdict_by_key(self, key: int) -> Verdict | None:
        return next(self._parts[key % len(self._parts)].where("key = ?", key), None)

    def verdicts_by_key(self, keys: _Keys) -> Iterator[Verdict]:
        return chain.from_iterable(part.where(condition, *some) for part, condition, some in self._among(keys))

    def digests(self, keys: _Keys | None = None) -> Iterator[tuple[_Keys, NDArray[np.int64]]]:
        """The URL keys of the searchable pages, among some or all, and their digests without the lowest bit."""
        every = ((part, "true", list[int]()) for part in self._parts)
        for part, condition, values in every if keys is None else self._among(keys):
            rows = part.database.execute(f"select key, digest from verdicts where reason = '' and {condition}", values)
            found = np.fromiter(chain.from_iterable(rows), np.int64)
            yield found[::2], found[1::2]

    def page(self, number: int) -> Verdict:
        return next(self._where("number = ?", number))

    def pages(self) -> Iterator[Verdict]:
        """The verdicts on every page that the archive held, searchable or not."""
        return self._where("number >= 0")

    def leaving(self, scope: "Scope") -> int:
        """How many searchable pages are outside a scope."""
        return sum(verdict.is_outside(scope) for verdict in self._where("reason = ''"))

    def nearest(self, relevance: float, limit: int) -> list[Verdict]:
        """The verdicts nearest a relevance, among pages that it alone keeps in or out."""
        condition = "number >= 0 and reason in ('', 'off topic') order by abs(relevance - ?), number limit ?"
        found = self._where(condition, relevance, limit)
        return heapq.nsmallest(limit, found, lambda each: (abs(max(each.relevance) - relevance), each.number))

    def suspects(self, limit: int) -> list[Verdict]:
        """The most relevant first."""
        found = self._where("is_suspect order by relevance desc, number limit ?", limit)
        return heapq.nsmallest(limit, found, lambda each: (-max(each.relevance), each.number))

    def hosts(self) -> tuple[list[str], NDArray[np.bool_]]:
        """By page number: each page's host, and whether it is searchable. One that an update took away has no host."""
        found = self._rows("select number, host, reason = '' from verdicts where number >= 0")
        pages = {number: (host, is_searchable) for number, host, is_searchable in found}
        rows = [pages.get(number, ("", False)) for number in range(max(pages, default=-1) + 1)]
        return [host for host, _ in rows], np.array([is_searchable for _, is_searchable in rows], bool)

    def links(self) -> tuple[Numbers, Numbers]:
        """Sources and targets, by page number."""
        sources, targets = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        with (self._snapshot / LINKS).open("rb") as file:
            while size := int.from_bytes(file.read(SIZE_BYTES)):
                steps, own = serialization.decoder(tuple[Numbers, Numbers]).decode(zstd.decompress(file.read(size)))
                sources.append(steps.cumsum(dtype=np.int32))
                targets.append(own)
        return np.concatenate(sources), np.concatenate(targets)

    def counts(self) -> Counter[tuple[str, str]]:
        """What the archive holds, by host and reason. A searchable page has no reason."""
        counts = Counter[tuple[str, str]]()
        query = "select host, reason, count(*) from verdicts where number != ? group by 1, 2"
        for host, reason, verdicts in self._rows(query, NO_PAGE):
            counts[host, reason] += verdicts
        return counts

    def lessons(self) -> Learnt:
        return msgpack.decode((self._snapshot / LESSONS).read_bytes(), type=Learnt)

    def _where(self, condition: str, *values: object) -> Iterator[Verdict]:
        return chain.from_iterable(part.where(condition, *values) for part in self._parts)

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        return chain.from_iterable(part.database.execute(query, values) for part in self._parts)

    def _among(self, keys: _Keys) -> Iterator[tuple[_Part, str, list[int]]]:
        """The parts that hold some keys, each with a condition and its values."""
        for number, places in places_by_group(keys % len(self._parts)).items():
            for start in range(0, len(places), _KEYS_AT_ONCE):
                some = keys[places[start : start + _KEYS_AT_ONCE]].tolist()
                yield self._parts[number], f"key in ({', '.join('?' * len(some))})", some
