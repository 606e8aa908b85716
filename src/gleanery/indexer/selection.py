"""Decide which pages are searchable: not removed, not spam, on topic, and not a copy."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery import urls
from gleanery.duplicates.sketches import Sketch
from gleanery.graph.links import Numbers
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.dedup import find_copies
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.relevance import assess_topics
from gleanery.indexer.spam import find_spam
from gleanery.indexer.tasks import Tasks
from gleanery.records import Rejection
from gleanery.spam.findings import REMOVAL_SCORE, Finding, spam_score
from gleanery.topic import assess

REMOVED = "removed"
SPAM = "spam"
OFF_TOPIC = "off topic"
COPY = "copy"


@dataclass(frozen=True, slots=True)
class Selection:
    """Lists and arrays have an element for each page of the corpus."""

    rejections: dict[int, Rejection]
    findings: list[tuple[Finding, ...]]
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


def select(corpus: Corpus, links: LinkGraph, config: BuildConfig, tasks: Tasks) -> Selection:
    """A page is left out for the first reason that applies."""
    rejections = _removed(corpus, config)
    findings = find_spam(corpus, links, config)
    spam = [spam_score(found) if found else 0.0 for found in findings]
    for page, score in enumerate(spam):
        if score >= REMOVAL_SCORE:
            rejections.setdefault(page, Rejection(SPAM, describe(findings[page])))

    assessment = assess_topics(corpus, links, config)
    for page in np.flatnonzero(~assessment.supports.any(axis=1)).tolist():
        rejections.setdefault(page, Rejection(OFF_TOPIC, f"its relevance is {assessment.relevance[page].max():.2f}"))

    # A page that cannot be shown must not stand for one that can.
    sketches = [Sketch() if page in rejections else facts.sketch for page, facts in enumerate(corpus.facts)]
    kept, similarity = find_copies(corpus, sketches, spam, tasks)
    copies = defaultdict(list)
    for page in np.flatnonzero(kept != np.arange(len(corpus))).tolist():
        copies[int(kept[page])].append(page)
        rejections[page] = Rejection(COPY, f"of {corpus.urls[kept[page]]} ({similarity[page]:.0%} alike)")

    searchable = [page for page in range(len(corpus)) if page not in rejections]
    return Selection(rejections, findings, spam, assessment, kept, dict(copies), searchable)


def describe(findings: tuple[Finding, ...]) -> str:
    return "; ".join(f"{finding.rule} ({finding.evidence})" for finding in findings)


def _removed(corpus: Corpus, config: BuildConfig) -> dict[int, Rejection]:
    rejections = {page: summary.rejection for page, summary in enumerate(corpus.summaries) if summary.rejection}
    if config.exclude:
        excluded = urls.Prefixes(config.exclude)
        by_rule = Rejection(REMOVED, "by crawl.exclude")
        rejections |= {page: by_rule for page, url in enumerate(corpus.urls) if excluded.match(url)}
    return rejections | dict.fromkeys(corpus.numbers(config.options.remove), Rejection(REMOVED, "by build.remove"))
