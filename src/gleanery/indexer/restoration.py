"""Work out how to make a snapshot again with the same pages, less any that have been removed since."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.removals import keys_of
from gleanery.indexer.report import Report, Verdict
from gleanery.indexer.selection import COPY
from gleanery.indexer.workload import Workload
from gleanery.parse.cache import ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.store.folder import time_of, timestamp_of
from gleanery.store.snapshots import read_manifest


def restoring_workload(cache: ParseCache, original: Path, config: BuildConfig, *, exactly: bool) -> Workload:
    """The archive as a snapshot saw it, and the verdicts that stand.

    What came in later may be what the loss guard or a rollback is holding back, so it waits for the next build. If
    the snapshot's captures have been dropped, the latest take their place, unless it is wanted `exactly`.
    """
    verdicts, made = _verdicts(original, config), time_of(original.name)
    histories, made_at = UrlHistories(cache, []), timestamp_of(original.name)
    for source in cache.ready():
        items = cache.summaries(source)
        if time_of(Path(source.name).name) > made:  # compaction moves earlier records into later files
            items = (item for item in items if item.summary.fetched_at <= made_at)
            items = (item for item in items if not verdicts or urls.key(item.summary.url) in verdicts)
        histories.add(items)
    corpus = Corpus(cache, histories)
    if verdicts.keys() - set(corpus.keys) - keys_of(config.options.erase) or not (verdicts or len(corpus)):
        if exactly:
            raise GleaneryError(f"The archive no longer has all the pages of snapshot {original.name}.")
        corpus = Corpus(cache)
    standing = ((page, verdicts.get(key)) for page, key in enumerate(corpus.keys))
    settled = {page: verdict for page, verdict in standing if verdict and verdict.is_about(corpus.summaries[page])}
    return Workload(corpus, settled=settled, replaces=original)


def holds_withdrawn_pages(snapshot: Path, config: BuildConfig) -> bool:
    """Whether pages have been removed or erased since it was built."""
    if config.erasures not in ("", read_manifest(snapshot).erasures):
        return True
    with Report(snapshot) as report:
        verdicts = filter(None, map(report.verdict_by_key, keys_of(config.options.remove)))
        return any(verdict.rejection is None or verdict.rejection.reason == COPY for verdict in verdicts)


def _verdicts(snapshot: Path, config: BuildConfig) -> dict[int, Verdict]:
    """None, if the report is damaged too or was made for other topics."""
    with suppress(GleaneryError, OSError, sqlite3.DatabaseError, DecodeError):
        if read_manifest(snapshot).topics == config.topic_names:
            with Report(snapshot, thorough=True) as report:
                return {urls.key(verdict.url): verdict for verdict in report.pages()}
    return {}
