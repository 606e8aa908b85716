"""Decide which pages are searchable: not removed, not spam, on topic, and not a copy."""

from collections.abc import Sequence
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import Numbers
from gleanery.graph.rank import Scores
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import MOST_PAGES, Mask
from gleanery.indexer.dedup import find_copies, sparing
from gleanery.indexer.links import PartitionedLinks
from gleanery.indexer.relevance import Relevance, assess_topics
from gleanery.indexer.removals import find_removals
from gleanery.indexer.report import Verdict
from gleanery.indexer.shared import SharedNumbering
from gleanery.indexer.spam import find_spam
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload
from gleanery.records import Rejection
from gleanery.runners.batches import batches
from gleanery.spam.findings import REMOVAL_SCORE, Finding, spam_score
from gleanery.store.spill import spilled

SPAM = "spam"
OFF_TOPIC = "off topic"
COPY = "copy"

Objects = NDArray[np.object_]
"""A column of values of which few differ. Equal ones are the same object, so a page costs only a pointer."""


class Selection(NamedTuple):
    """A selection says which pages are searchable. Each column has a row for each page."""

    rejections: Objects
    """None for a searchable page. That of a copy, or of a page that is off topic, has no detail yet."""
    is_searchable: Mask
    suspicions: Objects
    """The spam rules that each page breaks."""
    spam: Scores
    relevance: Scores
    """For each topic, rounded as it is exported and browsed."""
    supports: Mask
    """Whether each page is on each topic."""
    kept: Numbers
    """The page that stands for each: itself, unless it is a copy."""
    similarity: Scores
    """To that page."""

    def of(self, pages: slice) -> "Selection":
        return Selection._make(column[pages] for column in self)

    def rejected_as(self, *reasons: str) -> Mask:
        return np.fromiter((why is not None and why.reason in reasons for why in self.rejections), bool)


def select(
    work: Workload, links: PartitionedLinks, numbering: SharedNumbering, config: BuildConfig, tasks: Tasks
) -> tuple[Selection, Relevance]:
    """A page is left out for the first reason that applies. Settled pages keep their verdicts.

    Only copies are judged again, and the topics of the hosts that are learnt again.
    """
    corpus, one = work.corpus, cache(lambda value: value)
    rejections, suspicions = np.full(len(corpus), None), np.full(len(corpus), "", object)
    for page, rejection in find_removals(corpus, work.is_settled, config, tasks):
        rejections[page] = one(rejection)

    spam = spilled(np.zeros(len(corpus)), tasks.spill_folder)
    for page, findings in find_spam(corpus, links, config).items():
        suspicions[page], spam[page] = describe(findings), spam_score(findings)
    topics, is_relearnt = assess_topics(work, numbering, config, tasks), work.is_relearnt
    scores, supports, reasons = topics[:3]

    was_shown = np.zeros(len(corpus), bool)
    for settled in batches(work.settled(), lambda _: 1, MOST_PAGES):
        standing = {page: verdict for page, verdict in settled if not is_relearnt[page]}
        reasons.put([*standing], [verdict.reasons for verdict in standing.values()])
        for page, verdict in standing.items():
            scores[page], supports[page] = verdict.relevance, _supports(verdict, config)
        for page, verdict in settled:
            suspicions[page], spam[page], was_shown[page] = verdict.suspicion, verdict.spam, not verdict.rejection
            if verdict.rejection and verdict.rejection.reason not in (COPY, OFF_TOPIC):
                rejections[page] = rejections[page] or one(verdict.rejection)

    for page in np.flatnonzero(spam >= REMOVAL_SCORE).tolist():
        rejections[page] = rejections[page] or Rejection(SPAM, suspicions[page])
    rejections[~(supports.any(axis=1) | rejections.astype(bool))] = Rejection(OFF_TOPIC)

    can_be_shown = ~rejections.astype(bool)
    copies = find_copies(corpus, can_be_shown, spam, numbering, tasks)
    # A snapshot that is made again has all the pages that it had, even if this release tells copies differently.
    kept, similarity = sparing(copies, was_shown) if work.replaces else copies
    is_copy = kept != np.arange(len(corpus), dtype=np.int32)
    rejections[is_copy] = Rejection(COPY)
    relevance = spilled(scores.astype(np.float64).round(4), tasks.spill_folder)
    columns = rejections, can_be_shown & ~is_copy, suspicions, spam, relevance, supports, kept, similarity
    return Selection(*columns), topics


def describe(findings: tuple[Finding, ...]) -> str:
    return "; ".join(f"{finding.rule} ({finding.evidence})" for finding in findings)


def off_topic(scores: list[float], reasons: tuple[str, ...]) -> Rejection:
    best = scores.index(max(scores))
    return Rejection(OFF_TOPIC, "; ".join([*reasons[best : best + 1], f"its relevance is {scores[best]:.2f}"]))


def _supports(verdict: Verdict, config: BuildConfig) -> Sequence[bool]:
    """The verdicts of release 0.1.0 hold only the relevance, from which this follows."""
    if verdict.supports or not config.topics:
        return verdict.supports or [True]
    is_kept = verdict.rejection is None or verdict.rejection.reason == COPY
    best = max(verdict.relevance) if is_kept else inf
    return [
        own >= min(topic.relevance_limit, best) for own, topic in zip(verdict.relevance, config.topics, strict=True)
    ]
