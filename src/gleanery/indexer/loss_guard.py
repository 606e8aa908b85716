"""Refuse to let a bad crawl replace a good index."""

from collections import Counter
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.report import Report
from gleanery.indexer.selection import REMOVED, Selection
from gleanery.store.snapshots import read_manifest
from gleanery.urls import Prefixes, key

MIN_PAGES = 10


class LossError(GleaneryError):
    """The new snapshot would lack too many of the old one's pages."""


def check_loss(previous: Path, corpus: Corpus, selection: Selection, plan: BuildConfig) -> None:
    """Pages that moved are not lost, and neither are those that a change of settings leaves out."""
    manifest = read_manifest(previous)
    excluded = Prefixes(plan.exclude)
    lost: Counter[str] = Counter()
    homes: set[int] = set()
    with Report(previous) as report:
        for url in (verdict.url for verdict in report.searchable()):
            page = corpus.number(url)
            if page == NOWHERE:
                lost["no longer there"] += not excluded.match(url)
                continue
            home = int(selection.kept[page])
            rejection = selection.rejections.get(home)
            has_moved = corpus.keys[page] != key(url)
            has_changed = has_moved or corpus.histories.by_url[corpus.keys[page]].changed_at > manifest.built_at
            is_noindex = corpus.summaries[page].rejection is not None
            if rejection and rejection.reason != REMOVED and (has_changed or is_noindex):
                lost[rejection.reason] += 1
            elif has_changed and home in homes:
                lost["now one and the same page"] += 1
            homes.add(home)
    if lost.total() >= MIN_PAGES and lost.total() > plan.options.max_loss * manifest.pages:
        causes = ", ".join(f"{count} {reason}" for reason, count in lost.most_common() if count)
        raise LossError(
            f"The new snapshot has {len(selection.searchable)} pages, and would drop {lost.total()} of the "
            f"{manifest.pages} being served ({causes}). The old one stays. If the loss is real, "
            "publish it with `gleanery build --force`."
        )
