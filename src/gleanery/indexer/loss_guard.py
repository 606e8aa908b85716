"""Refuse to let a bad crawl replace a good index, whether it does so at once or a little with each build."""

import time
from collections import Counter
from collections.abc import Callable

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.removals import REMOVED, keys_of
from gleanery.indexer.report import Verdict
from gleanery.indexer.selection import Selection
from gleanery.store.snapshots import Manifest

MIN_PAGES = 10
REMEMBERED_SECONDS = 30 * 86400
"""As long as the longest wait between visits, over which one bad deploy can show itself."""
_SHORTEST_TEXT, _EMPTY_SHARE = 200, 0.1
_ENDED, _MERGED = "no longer there", "now one and the same page"

Shortfall = tuple[tuple[float, int], ...]


class LossError(GleaneryError):
    """The new snapshot would lack too many of the pages that were served lately."""


def check_loss(
    previous: Manifest, served: list[Verdict], corpus: Corpus, selection: Selection, config: BuildConfig
) -> Shortfall:
    """Give the losses that stand after this build. `served` holds the verdicts on the pages being served.

    The pages served plus the shortfall are the recent high mark. New pages make up for the oldest losses first.
    """
    lost, homes = _losses(served, corpus, selection, config)
    gained = len(set(selection.searchable) - homes)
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
        return shortfall
    raise LossError(
        f"The new snapshot would {problem}. The old one stays. If the loss is real, "
        "publish it with `gleanery build --force`."
    )


def are_withdrawn(served: list[Verdict], corpus: Corpus, selection: Selection, config: BuildConfig) -> bool:
    """Whether the operator took all these pages away. They must not go on being served for want of others."""
    return bool(served) and all(map(_withdrawals(corpus, selection, config), served))


def _withdrawals(corpus: Corpus, selection: Selection, config: BuildConfig) -> Callable[[Verdict], bool]:
    removed = keys_of(config.options.remove + config.options.erase)

    def is_withdrawn(verdict: Verdict) -> bool:
        key = urls.key(verdict.url)
        ended = (history := corpus.histories.by_url.get(key)) and history.ended
        rejection = selection.rejections.get(corpus.number(verdict.url))
        is_deleted = ended and ended.summary.outcome == "deleted"
        is_removed = key in removed or (rejection and rejection.reason == REMOVED)
        return bool(is_deleted or is_removed) or verdict.is_outside(config.scope)

    return is_withdrawn


def _losses(
    served: list[Verdict], corpus: Corpus, selection: Selection, config: BuildConfig
) -> tuple[Counter[str], set[int]]:
    """By cause, and the pages that now stand for the served ones.

    Pages that moved are not lost, and neither are those that the operator or a change of settings leaves out.
    """
    is_withdrawn = _withdrawals(corpus, selection, config)
    lost: Counter[str] = Counter()
    homes: set[int] = set()
    for verdict in served:
        page, key = corpus.number(verdict.url), urls.key(verdict.url)
        if page == NOWHERE:
            if not is_withdrawn(verdict):
                lost[_ENDED] += 1
            continue
        home = int(selection.kept[page])
        rejection = selection.rejections.get(home)
        has_changed = corpus.keys[page] != key or not verdict.is_about(corpus.summaries[page])
        is_noindex = corpus.summaries[page].rejection is not None
        if rejection and rejection.reason != REMOVED and (has_changed or is_noindex):
            lost[rejection.reason] += 1
        elif has_changed and not rejection and home in homes:
            lost[_MERGED] += 1
        elif not rejection and corpus.is_crawled(page) and _is_emptied(verdict.length, corpus.facts[home].length):
            lost["now empty"] += 1
        if not _is_emptied(corpus.facts[home].length, verdict.length):  # one that has its text back is a gain
            homes.add(home)
    return lost, homes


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
