"""Fold the archive's records into a corpus.

Records lie in the order in which they came. A sample of them cuts the range of URLs into pieces of equal size, as in a
distributed sort, and a task folds each piece's records into columns.
"""

from bisect import bisect_right
from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery import urls
from gleanery.graph.links import Numbers
from gleanery.index.arrays import NOWHERE, isin
from gleanery.indexer import corpus
from gleanery.indexer.corpus import PAGE, STUB, Corpus, Mask, host_spans, title_hash
from gleanery.indexer.tasks import Tasks
from gleanery.parse.cache import RECORD, CachedParse, ParseCache, Rows
from gleanery.parse.history import UrlHistories, UrlHistory, order
from gleanery.parse.record_table import RecordTable, places_by_group
from gleanery.runners.batches import Lazy
from gleanery.spam.findings import BLATANT, Finding
from gleanery.store.spill import Spill

_SAMPLES_PER_PIECE = 20

_SortKey = tuple[str, str]


class _Folded(NamedTuple):
    """This is what some records say of their URLs."""

    hosts: list[str]
    records: Rows
    pages: Rows
    stubs: Rows
    """A page that is behind a temporary redirect has a stub too. One or the other is dropped later."""
    findings: dict[int, tuple[Finding, ...]]
    outages: dict[str, tuple[int, float, int]]
    """For each host, the era, time and file of the last."""
    of_no_origin: list[int]
    """The keys of the replies of which it is not known whether they were crawled."""


def fold(records: RecordTable, tasks: Tasks) -> Corpus:
    """The records must be in the order of the archive, and be all that there are for their URLs."""
    tasks.begin("Listing the pages")
    spills = [Spill(shape, tasks.spill_folder) for shape in (RECORD, PAGE, STUB)]
    numbers, findings = dict[str, int](), dict[int, tuple[Finding, ...]]()
    downs, unsure = list[tuple[str, tuple[int, float, int]]](), []
    for piece in tasks.map(_fold, _by_url(records, tasks)):
        for host in sorted(piece.hosts):
            numbers.setdefault(host, len(numbers))
        own = np.array([numbers[host] for host in piece.hosts], np.int32)
        tables = piece.records, _rehosted(piece.pages, own), _rehosted(piece.stubs, own)
        for spill, table in zip(spills, tables, strict=True):
            spill.add(table)
        findings |= piece.findings
        downs += piece.outages.items()
        unsure += piece.of_no_origin
    rows, pages, stubs = (spill.array() for spill in spills)

    outages = dict(sorted(downs, key=lambda item: item[1]))
    for host, span in zip(numbers, host_spans(pages, len(numbers)), strict=True):
        if host in outages:
            _mark_stale(pages[slice(*span)], *outages[host][:2])
    # The files of release 0.1.0 do not say whether they were crawled, but only a crawl notes how it found a page.
    if unsure:
        pages["is_crawled"] |= isin(rows["key"], np.intersect1d(unsure, pages["parent"]))

    diverted = stubs[stubs["is_diverted"]]
    if len(diverted):
        moved = _moved(diverted, rows["key"])
        stays = ~isin(rows["key"], moved)
        rows, pages = _those(rows, stays, tasks), _those(pages, stays, tasks)
        stubs = _those(stubs, ~stubs["is_diverted"] | isin(stubs["record"]["key"], moved), tasks)
    return Corpus(
        RecordTable(records.cache, records.sources, rows),
        pages,
        stubs,
        list(numbers),
        findings,
        dict(zip(diverted["record"]["key"].tolist(), diverted["target"].tolist(), strict=True)),
        {host: source for host, (_, _, source) in outages.items()},
        tasks.task_bytes,
        tasks.spill_folder,
    )


def whole_corpus(cache: ParseCache) -> Corpus:
    """Every page of the archive, for use outside a build. Nothing is written."""
    return fold(RecordTable.of(cache), Tasks(None, cache.store, inf))


def _by_url(records: RecordTable, tasks: Tasks) -> Sequence[tuple[RecordTable]]:
    if len(records) <= (size := corpus.MOST_PAGES):
        return [(records,)]
    step = max(1, size // _SAMPLES_PER_PIECE)
    sample = records[::step]
    some = (sample[start : start + size].read() for start in range(0, len(sample), size))
    bounds = sorted(_sort_key(item) for items in some for item in items)[size // step :: size // step]
    jobs = [(records[start : start + size], bounds) for start in range(0, len(records), size)]
    pieces = places_by_group(np.concatenate([*tasks.map(_pieces_of, jobs)]))
    return Lazy(lambda rows: (records[rows],), [*pieces.values()])


def _pieces_of(records: RecordTable, bounds: list[_SortKey]) -> Numbers:
    return np.array([bisect_right(bounds, _sort_key(item)) for item in records.read()], np.int32)


def _sort_key(item: CachedParse) -> _SortKey:
    return urls.host(item.summary.url), urls.identity(item.summary.url)


def _fold(records: RecordTable) -> _Folded:
    items = records.read()
    histories, row_of = UrlHistories(records.cache, items), {id(item): row for row, item in enumerate(items)}
    hosts: dict[str, int] = {}

    def host(item: CachedParse) -> int:
        return hosts.setdefault(urls.host(item.summary.url), len(hosts))

    held = [(history.page, key, history) for key, history in histories.by_url.items() if history.page]
    held.sort(key=lambda each: _sort_key(each[0]))
    stubs = [
        (records.rows[row_of[id(last)]].item(), host(last), *_stub(last, history))
        for history in histories.by_url.values()
        if (last := history.doubt or history.ended) and (not history.page or last.summary.outcome == "diverted")
    ]
    return _Folded(
        records=records.rows[[row_of[id(page)] for page, _, _ in held]],
        pages=np.array([(host(page), *_page(page, history)) for page, _, history in held], PAGE),
        stubs=np.array(stubs, STUB),
        hosts=list(hosts),
        findings={key: found for page, key, history in held if (found := _findings(page, history))},
        outages={
            name: (*order(item), records.rows["source"].item(row_of[id(item)]))
            for name, item in histories.outages.items()
        },
        of_no_origin=[key for page, key, _ in held if _is_of_no_origin(page)],
    )


def _page(page: CachedParse, history: UrlHistory) -> tuple[object, ...]:
    """A `PAGE`, but for its host."""
    summary, facts, (era, checked_at) = page.summary, page.summary.facts, order(history.confirmed or page)
    assert facts
    day = np.datetime64(facts.date, "D").astype(np.int64) if facts.date else np.nan
    text = page.place.size, facts.length, facts.digest, title_hash(facts.title), day
    parent = urls.key(summary.via) if summary.via else NOWHERE
    times = summary.fetched_at, history.changed_at, checked_at, era
    is_crawled = bool(summary.via) if _is_of_no_origin(page) else page.source.is_crawled
    doubts = history.doubt is not None, summary.rejection is not None, history.cloaked is not None
    return *text, parent, *times, is_crawled, summary.private, *doubts, facts.has_outline


def _stub(last: CachedParse, history: UrlHistory) -> tuple[object, ...]:
    """A `STUB`, but for its record and host."""
    target = urls.key(last.summary.target) if last.summary.target else NOWHERE
    title = 0 if history.last_title is None else title_hash(history.last_title)
    is_deleted = history.ended is not None and history.ended.summary.outcome == "deleted"
    return target, title, history.ended is not None, is_deleted, history.page is not None


def _findings(page: CachedParse, history: UrlHistory) -> tuple[Finding, ...]:
    found = page.summary.facts.findings if page.summary.facts else ()
    cloaking = history.cloaked and history.cloaked.summary.rejection
    return (*found, Finding("cloaking", BLATANT, cloaking.detail)) if cloaking else found


def _is_of_no_origin(page: CachedParse) -> bool:
    return page.summary.kind == "reply" and not (page.source.is_crawled or page.source.is_imported)


def _rehosted(rows: Rows, hosts: Numbers) -> Rows:
    rows = rows.copy()
    rows["host"] = hosts[rows["host"]]
    return rows


def _mark_stale(pages: Rows, era: int, time: float) -> None:
    """A page is stale too if its host has been found to be down since it was last checked."""
    pages["is_stale"] |= (era > pages["checked_in"]) | ((era == pages["checked_in"]) & (time > pages["checked_at"]))


def _those(rows: Rows, which: Mask, tasks: Tasks) -> Rows:
    spill = Spill(rows.dtype, tasks.spill_folder)
    for start in range(0, len(rows), size := corpus.MOST_PAGES):
        spill.add(rows[start : start + size][which[start : start + size]])
    return spill.array()


def _moved(diverted: Rows, held: NDArray[Any]) -> NDArray[Any]:
    """A temporary redirect is a move if the page has a new home of its own, and an outage if many share one."""
    keys, targets = diverted["record"]["key"], diverted["target"]
    homes, arrivals = np.unique(targets, return_counts=True)
    return keys[np.isin(targets, np.setdiff1d(homes[arrivals == 1], keys)) & isin(targets, held)]
