"""Refuse to let a bad crawl replace a good index, whether it does so at once or a little with each build."""

import logging
import time
from collections import Counter
from collections.abc import Callable

import numpy as np

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.index.arrays import NOWHERE
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, Keys, Mask
from gleanery.indexer.removals import REMOVED, keys_of
from gleanery.indexer.report import Verdict
from gleanery.indexer.selection import OFF_TOPIC, Selection
from gleanery.indexer.workload import Workload, is_as_judged
from gleanery.store.snapshots import Manifest

log = logging.getLogger(__name__)

MIN_PAGES = 10
REMEMBERED_SECONDS = 30 * 86400
"""As long as the longest wait between visits, over which one bad deploy can show itself."""
_SHORTEST_TEXT, _EMPTY_SHARE = 200, 0.1
_ENDED, _MERGED, _REJUDGED = "no longer there", "now one and the same page", "unchanged, and judged anew"

Shortfall = tuple[tuple[float, int], ...]


class LossError(GleaneryError):
    """The new snapshot would lack too many of the pages that were served lately."""


def check_loss(previous: Manifest, work: Workload, selection: Selection, config: BuildConfig) -> Shortfall:
    """Give the losses that stand after this build.

    The pages served plus the shortfall are the recent high mark. New pages make up for the oldest losses first.
    """
    lost, is_home = _losses(work, selection, config)
    # A topic's model learns as a crawl grows, so a change of its mind must not stop publishing.
    rejudged = lost.pop(_REJUDGED, 0)
    gained = int((selection.is_searchable & ~is_home).sum())
    now = time.time()
    recent = [(min(when, now), count) for when, count in previous.shortfall if when > now - REMEMBERED_SECONDS]
    high_mark = previous.pages + sum(count for _, count in recent)
    shortfall = _made_up([*recent, (now, lost.total())], gained)

    causes = ", ".join(f"{count} {reason}" for reason, count in lost.most_common())
    short = sum(count for _, count in shortfall)
    # A site that turns over replaces what it ends. New pages are no excuse for ones that are still there, and spoilt.
    replaced = min(gained, lost[_ENDED] + lost[_MERGED])
    if _is_too_many(lost.total() - replaced, previous.pages, config):
        problem = f"drop {lost.total()} of the {previous.pages} being served ({causes})"
    elif lost and _is_too_many(short, high_mark, config):
        problem = f"drop {lost.total()} more pages ({causes}), and be {short} short of the {high_mark} served lately"
    else:
        if _is_too_many(rejudged, previous.pages, config):
            log.warning(
                "%d of the %d pages that were served are now judged off topic. `gleanery why` explains each, "
                "and a topic's `keep` setting holds on to a site or a path.",
                rejudged,
                previous.pages,
            )
        return shortfall
    raise LossError(
        f"The new snapshot would {problem}. The old one stays. If the loss is real, "
        "publish it with `gleanery build --force`."
    )


def are_withdrawn(work: Workload, selection: Selection, config: BuildConfig) -> bool:
    """Whether the operator took away all the pages being served. They must not stay for want of others."""
    served = (verdict for keys, _ in work.served() for verdict in work.verdicts(keys))
    return set(map(_withdrawals(work.corpus, selection, config), served)) == {True}


def _withdrawals(corpus: Corpus, selection: Selection, config: BuildConfig) -> Callable[[Verdict], bool]:
    removed = keys_of(config.options.remove + config.options.erase)

    def is_withdrawn(verdict: Verdict) -> bool:
        page, stub = corpus.number(verdict.url), corpus.stub(verdict.url)
        rejection = page != NOWHERE and selection.rejections[page]
        is_deleted = stub is not None and stub["is_deleted"]
        is_removed = urls.key(verdict.url) in removed or (rejection and rejection.reason == REMOVED)
        return bool(is_deleted or is_removed) or verdict.is_outside(config.scope)

    return is_withdrawn


def _losses(work: Workload, selection: Selection, config: BuildConfig) -> tuple[Counter[str], Mask]:
    """The losses by cause, and the pages that now stand for the served ones.

    Pages that moved are not lost, and neither are those that the operator or a change of settings leaves out.
    """
    corpus, is_withdrawn = work.corpus, _withdrawals(work.corpus, selection, config)
    lengths, is_crawled, is_noindex = (corpus.columns[name] for name in ("length", "is_crawled", "is_noindex"))
    lost: Counter[str] = Counter()
    is_home, others = _unchanged(work, selection)
    for verdict in work.verdicts(others):
        if (page := corpus.number(verdict.url)) == NOWHERE:
            if not is_withdrawn(verdict):
                lost[_ENDED] += 1
            continue
        home = selection.kept.item(page)
        rejection, has_changed = selection.rejections[home], not is_as_judged(corpus, page, verdict)
        if rejection and rejection.reason != REMOVED and (has_changed or is_noindex[page]):
            lost[rejection.reason] += 1
        elif rejection and rejection.reason == OFF_TOPIC:
            lost[_REJUDGED] += 1
        elif has_changed and not rejection and is_home[home]:
            lost[_MERGED] += 1
        elif not rejection and is_crawled[page] and _is_emptied(verdict.length, lengths.item(home)):
            lost["now empty"] += 1
        if not _is_emptied(lengths.item(home), verdict.length):  # one that has its text back is a gain
            is_home[home] = True
    return lost, is_home


def _unchanged(work: Workload, selection: Selection) -> tuple[Mask, Keys]:
    """The served pages that are still searchable with the same text, as most are, and the URL keys of the others."""
    corpus, others = work.corpus, [np.zeros(0, np.int64)]
    is_unchanged = np.zeros(len(corpus), bool)
    for keys, digests in work.served():
        held = np.flatnonzero((pages := corpus.find(keys)) != NOWHERE)
        is_same = (corpus.columns["digest"][pages[held]] >> 1).astype(np.int64) == digests[held]
        same = held[is_same & selection.is_searchable[pages[held]]]
        is_unchanged[pages[same]] = True
        others.append(np.delete(keys, same))
    return is_unchanged, np.concatenate(others)


def _is_emptied(length: int, later_length: int) -> bool:
    return length >= _SHORTEST_TEXT and later_length < _EMPTY_SHARE * length


def _made_up(losses: list[tuple[float, int]], gained: int) -> Shortfall:
    left = []
    for when, count in losses:
        if count > gained:
            left.append((when, count - gained))
        gained = max(0, gained - count)
    return tuple(left)


def _is_too_many(lost: int, pages: int, config: BuildConfig) -> bool:
    return lost >= MIN_PAGES and lost > config.options.max_loss * pages
