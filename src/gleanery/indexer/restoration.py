"""Work out how to make a snapshot again with the same pages, less any that have been removed since."""

import sqlite3
from collections.abc import Set
from contextlib import suppress
from math import inf
from pathlib import Path

import numpy as np
from msgspec import DecodeError

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.index.arrays import NOWHERE, isin
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Keys, Mask
from gleanery.indexer.folding import fold
from gleanery.indexer.removals import keys_of
from gleanery.indexer.report import Report
from gleanery.indexer.selection import COPY
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload, is_as_judged
from gleanery.parse.cache import ParseCache
from gleanery.parse.record_table import RecordTable, places_by_group
from gleanery.store.folder import time_of, timestamp_of
from gleanery.store.snapshots import read_manifest


def restoring_workload(
    cache: ParseCache, original: Path, config: BuildConfig, tasks: Tasks, *, exactly: bool, deleted_since: float = inf
) -> Workload:
    """The archive as a snapshot saw it, but for the pages `deleted_since` some time, and the verdicts that stand.

    What came in later may be what the loss guard or a rollback is holding back, so it waits for the next build. If
    the snapshot's captures have been dropped, the latest take their place, unless it is wanted `exactly`.
    """
    records, judged = RecordTable.of(cache, tasks.spill_folder), _judged_keys(original, config)
    deletions = _deletions(records, deleted_since)
    corpus = fold(records[_were_seen(records, original, judged) | deletions], tasks)
    missing = np.setdiff1d(judged, np.append(corpus.keys, records.rows["key"][deletions]))
    if set(missing.tolist()) - keys_of(config.options.erase) or not (len(judged) or corpus):
        if exactly:
            raise GleaneryError(f"The archive no longer has all the pages of snapshot {original.name}.")
        corpus = fold(records, tasks)
    is_settled, report = np.zeros(len(corpus), bool), Report(original) if len(judged) else None
    for verdict in report.pages() if report else ():
        if (page := corpus.number(verdict.url)) != NOWHERE and is_as_judged(corpus, page, verdict):
            is_settled[page] = True
    return Workload(corpus, report, is_settled, replaces=original)


def deleted_keys(cache: ParseCache, since: float) -> set[int]:
    """The keys of the URLs that an import or a program has deleted since some time."""
    records = RecordTable.of(cache)
    return set(records.rows["key"][_deletions(records, since)].tolist())


def holds_withdrawn_pages(snapshot: Path, config: BuildConfig, deleted: Set[int] = frozenset()) -> bool:
    """Whether any of its pages have been removed or erased since it was built, or are among the `deleted`."""
    if config.erasures not in ("", read_manifest(snapshot).erasures):
        return True
    with Report(snapshot) as report:
        verdicts = filter(None, map(report.verdict_by_key, keys_of(config.options.remove).union(deleted)))
        return any(verdict.rejection is None or verdict.rejection.reason == COPY for verdict in verdicts)


def _judged_keys(snapshot: Path, config: BuildConfig) -> Keys:
    """The keys of the pages in a snapshot's report, unless that is damaged too or was made for other topics."""
    with suppress(GleaneryError, OSError, sqlite3.DatabaseError, DecodeError):
        if read_manifest(snapshot).topics == config.topic_names:
            with Report(snapshot, thorough=True) as report:
                return np.fromiter((urls.key(verdict.url) for verdict in report.pages()), np.int64)
    return np.zeros(0, np.int64)


def _deletions(records: RecordTable, since: float) -> Mask:
    found = np.zeros(len(records), bool)
    for number, rows in places_by_group(records.rows["source"]).items():
        if (source := records.sources[number]).is_imported and timestamp_of(Path(source.name).name) > since:
            summaries = (item.summary for item in records[rows].read())
            found[rows] = [each.outcome == "deleted" and each.fetched_at > since for each in summaries]
    return found


def _were_seen(records: RecordTable, snapshot: Path, judged: Keys) -> Mask:
    """Files that were begun later count too, as compaction moves earlier records into them."""
    made, made_at = time_of(snapshot.name), timestamp_of(snapshot.name)
    seen, is_judged = np.ones(len(records), bool), isin(records.rows["key"], judged) | (not len(judged))
    for source, rows in places_by_group(records.rows["source"]).items():
        if time_of(Path(records.sources[source].name).name) > made:
            seen[rows] = is_judged[rows] & [item.summary.fetched_at <= made_at for item in records[rows].read()]
    return seen
