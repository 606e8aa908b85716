"""Read what an unusable snapshot still tells, so that the one that replaces it serves the same pages."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.report import Report, Verdict
from gleanery.indexer.workload import Workload
from gleanery.parse.cache import ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.store.folder import time_of
from gleanery.store.snapshots import read_manifest


def restoring_workload(cache: ParseCache, unusable: Path, config: BuildConfig) -> Workload:
    """The archive as the snapshot saw it, if it is all still there, and the verdicts that stand.

    What came in later may be what the loss guard or a rollback is holding back, so it waits for the next build.
    """
    verdicts = _verdicts(unusable, config)
    older = [source for source in cache.ready() if time_of(Path(source.name).name) <= time_of(unusable.name)]
    corpus = Corpus(cache, UrlHistories(cache, older))
    if not (verdicts and verdicts.keys() <= set(corpus.keys)) and older != cache.ready():
        corpus = Corpus(cache)
    standing = ((page, verdicts.get(key)) for page, key in enumerate(corpus.keys))
    settled = {page: verdict for page, verdict in standing if verdict and verdict.is_about(corpus.summaries[page])}
    return Workload(corpus, settled=settled)


def _verdicts(snapshot: Path, config: BuildConfig) -> dict[int, Verdict]:
    """None, if the report is damaged too or was made for other topics."""
    with suppress(GleaneryError, OSError, sqlite3.DatabaseError, DecodeError):
        if read_manifest(snapshot).topics == config.topic_names:
            with Report(snapshot, thorough=True) as report:
                return {urls.key(verdict.url): verdict for verdict in report.pages()}
    return {}
