"""Decide which pages are searchable: not removed, not spam, on topic, and not a copy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from gleanery.duplicates.sketches import Sketch
from gleanery.graph.links import Numbers
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.dedup import find_copies
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.relevance import assess_topics
from gleanery.indexer.removals import find_removals
from gleanery.indexer.report import Verdict
from gleanery.indexer.spam import find_spam
from gleanery.indexer.tasks import Tasks
from gleanery.records import Rejection
from gleanery.spam.findings import REMOVAL_SCORE, Finding, spam_score
from gleanery.topic import assess

SPAM = "spam"
OFF_TOPIC = "off topic"
COPY = "copy"


@dataclass(frozen=True, slots=True)
class Selection:
    """A selection says which pages are searchable, and why. Its lists have an element for each page of the corpus."""

    rejections: dict[int, Rejection]
    suspicions: list[str]
    """The spam rules that each page breaks."""
    spam: list[float]
    assessment: assess.Assessment
    kept: Numbers
    """The page that stands for each: itself, unless it is a copy."""
    copies: dict[int, list[int]]
    searchable: list[int]

    @property
    def relevance(self) -> NDArray[np.float64]:
        """For each page and topic, rounded as it is exported and browsed."""
        return self.assessment.relevance.astype(np.float64).round(4)


def select(
    corpus: Corpus,
    links: LinkGraph,
    config: BuildConfig,
    tasks: Tasks,
    settled: Mapping[int, Verdict],
    topic_fit: bytes | None,
) -> Selection:
    """A page is left out for the first reason that applies. `settled` pages keep their verdicts, but for copies."""
    rejections = find_removals(corpus, config, settled)
    findings = find_spam(corpus, links, config)
    suspicions, spam = [*map(describe, findings)], [spam_score(found) if found else 0.0 for found in findings]
    assessment = assess_topics(corpus, links, config, topic_fit)
    for page, verdict in settled.items():
        suspicions[page], spam[page] = verdict.suspicion, verdict.spam
        assessment.relevance[page], assessment.supports[page] = verdict.relevance, _supports(verdict, config)
        assessment.reasons[page] = verdict.reasons
        if verdict.rejection and verdict.rejection.reason != COPY:
            rejections.setdefault(page, verdict.rejection)

    for page, score in enumerate(spam):
        if score >= REMOVAL_SCORE:
            rejections.setdefault(page, Rejection(SPAM, suspicions[page]))
    for page in np.flatnonzero(~assessment.supports.any(axis=1)).tolist():
        rejections.setdefault(page, Rejection(OFF_TOPIC, _why_off_topic(assessment, page)))

    # A page that cannot be shown must not stand for one that can.
    sketches = [Sketch() if page in rejections else facts.sketch for page, facts in enumerate(corpus.facts)]
    kept, similarity = find_copies(corpus, sketches, spam, tasks)
    copies = defaultdict(list)
    for page in np.flatnonzero(kept != np.arange(len(corpus))).tolist():
        copies[int(kept[page])].append(page)
        rejections[page] = Rejection(COPY, f"of {corpus.urls[kept[page]]} ({similarity[page]:.0%} alike)")

    searchable = [page for page in range(len(corpus)) if page not in rejections]
    return Selection(rejections, suspicions, spam, assessment, kept, dict(copies), searchable)


def describe(findings: tuple[Finding, ...]) -> str:
    return "; ".join(f"{finding.rule} ({finding.evidence})" for finding in findings)


def _why_off_topic(assessment: assess.Assessment, page: int) -> str:
    best, reasons = int(assessment.relevance[page].argmax()), assessment.reasons[page]
    return "; ".join([*reasons[best : best + 1], f"its relevance is {assessment.relevance[page, best]:.2f}"])


def _supports(verdict: Verdict, config: BuildConfig) -> Sequence[bool]:
    """The verdicts of release 0.1.0 hold only the relevance, from which this follows."""
    if verdict.supports or not config.topics:
        return verdict.supports or [True]
    is_kept = verdict.rejection is None or verdict.rejection.reason == COPY
    best = max(verdict.relevance) if is_kept else inf
    return [
        own >= min(topic.relevance_limit, best) for own, topic in zip(verdict.relevance, config.topics, strict=True)
    ]
