"""Write a report's files. Verdicts are dealt into parts by URL key, so an update copies only the parts it alters."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from math import ceil
from pathlib import Path

import numpy as np
from msgspec import msgpack

from gleanery import serialization, urls
from gleanery.graph.links import Numbers
from gleanery.index.arrays import Integers
from gleanery.indexer import report
from gleanery.indexer.report import DAMAGE_URL, LESSONS, LINKS, SIZE_BYTES, Learnt, Verdict
from gleanery.indexer.shared import Shared
from gleanery.indexer.tasks import MOST_SHARES, Tasks
from gleanery.serialization import zstd
from gleanery.store.depot import Depot
from gleanery.store.files import Store
from gleanery.store.folder import link
from gleanery.store.snapshots import REPORT, File, verify_report

PART_VERDICTS = 50_000
_VERDICTS_PER_SAMPLE, _LARGEST_SAMPLE = 20, 400
_LINKS_LEVEL = 3
_SCHEMA = """
    create table verdicts (
        key integer, number integer, host text, reason text, relevance real, is_suspect integer, digest integer,
        verdict blob
    );
    create table dictionary (sample blob);
"""

Dealt = Mapping[int, list[Shared]]
"""For each part of a report, some lists of verdicts."""


def part_count(verdicts: int) -> int:
    return min(max(ceil(verdicts / PART_VERDICTS), 1), MOST_SHARES)


def write_report(
    snapshot: Path, parts: int, verdicts: Dealt, lessons: Learnt, links: Iterable[tuple[Numbers, Numbers]], tasks: Tasks
) -> None:
    """The links come in the order of their sources."""
    _begin(snapshot, lessons)
    with (snapshot / LINKS).open("wb") as file:
        for sources, targets in links:
            steps = np.diff(sources, prepend=0).astype(np.int32)
            packed = zstd.compress(serialization.encode((steps, targets)), _LINKS_LEVEL)
            file.write(len(packed).to_bytes(SIZE_BYTES) + packed)
    jobs = [(tasks.store, verdicts.get(part, [])) for part in range(parts)]
    for part, written in enumerate(tasks.map(_write_part, jobs)):
        Depot(tasks.store, is_passing=True).fetch({report.part_name(part): written}, snapshot)


def verify_parts(snapshot: Path, keys: Integers) -> None:
    """Read every byte that an update of these URLs would copy, and so give a new checksum."""
    names = report.part_names(snapshot)
    parts = np.append(keys, urls.key(DAMAGE_URL)) % len(names)
    verify_report(snapshot, thorough=True, only={LESSONS, *(names[part] for part in np.unique(parts))})


def update_report(
    snapshot: Path, previous: Path, keys: Integers, verdicts: Dealt, lessons: Learnt, store: Store
) -> None:
    """Put new verdicts in place of the previous snapshot's on some URLs. The links stay as they were."""
    _begin(snapshot, lessons)
    link(previous / LINKS, snapshot / LINKS)
    names = report.part_names(previous)
    keys = np.append(keys, urls.key(DAMAGE_URL))
    for part, name in enumerate(names):
        if not (own := keys[keys % len(names) == part].tolist()):
            link(previous / name, snapshot / name)
            continue
        shutil.copyfile(previous / name, snapshot / name)
        with _writing(snapshot / name) as database:
            database.executemany("delete from verdicts where key = ?", zip(own))
            _insert(database, _loaded(store, verdicts.get(part, [])))


def _begin(snapshot: Path, lessons: Learnt) -> None:
    (snapshot / REPORT).mkdir()
    (snapshot / LESSONS).write_bytes(msgpack.encode(lessons))


def _write_part(store: Store, pieces: list[Shared]) -> File:
    """Each verdict is compressed against a sample, to a third."""
    verdicts = list(_loaded(store, pieces))
    sample = verdicts[:: max(_VERDICTS_PER_SAMPLE, len(verdicts) // _LARGEST_SAMPLE)]
    with _writing(path := store.draft()) as database:
        database.executescript(_SCHEMA)
        database.execute("insert into dictionary values (?)", [msgpack.encode([Verdict(DAMAGE_URL, None), *sample])])
        _insert(database, verdicts)
        database.execute("create index by_key on verdicts (key)")
        database.execute("create index by_number on verdicts (number)")
    return Depot(store, is_passing=True).keep(path)


def _loaded(store: Store, pieces: list[Shared]) -> Iterator[Verdict]:
    return (verdict for piece in pieces for verdict in piece.load(store, list[Verdict]))


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A draft that is not finished is thrown away whole, so it needs no journal."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("pragma journal_mode = off; pragma synchronous = off; pragma secure_delete = on")
        yield database


def _insert(database: sqlite3.Connection, verdicts: Iterable[Verdict]) -> None:
    compressor = zstd.ZstdCompressor(zstd_dict=report.dictionary(database).as_digested_dict)
    rows = (
        (
            urls.key(verdict.url),
            verdict.number,
            urls.host(verdict.url),
            verdict.rejection.reason if verdict.rejection else "",
            max(verdict.relevance, default=None),
            bool(verdict.suspicion),
            (verdict.digest or 0) >> 1,
            compressor.compress(msgpack.encode(verdict), compressor.FLUSH_FRAME),
        )
        for verdict in verdicts
    )
    database.executemany("insert into verdicts values (?, ?, ?, ?, ?, ?, ?, ?)", rows)
