"""Decide which pages are searchable: not removed, not spam, on topic, and not a copy."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gleanery import urls
from gleanery.duplicates.sketches import Sketch
from gleanery.embedding import default_embedding
from gleanery.graph.links import Numbers
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.dedup import find_copies
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.tasks import Tasks
from gleanery.records import Rejection
from gleanery.spam.farms import link_farms
from gleanery.spam.findings import BLATANT, REMOVAL_SCORE, Finding, spam_score
from gleanery.topic import assess
from gleanery.topic.definition import Mark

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


def select(corpus: Corpus, links: LinkGraph, plan: BuildConfig, tasks: Tasks) -> Selection:
    """A page is left out for the first reason that applies."""
    rejections = _removed(corpus, plan)
    findings = _findings(corpus, links, plan)
    spam = [spam_score(found) if found else 0.0 for found in findings]
    for page, score in enumerate(spam):
        if score >= REMOVAL_SCORE:
            rejections.setdefault(page, Rejection(SPAM, describe(findings[page])))

    assessment = _assess(corpus, links, plan)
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


def _removed(corpus: Corpus, plan: BuildConfig) -> dict[int, Rejection]:
    rejections = {page: summary.rejection for page, summary in enumerate(corpus.summaries) if summary.rejection}
    if plan.exclude:
        excluded = urls.Prefixes(plan.exclude)
        by_rule = Rejection(REMOVED, "by crawl.exclude")
        rejections |= {page: by_rule for page, url in enumerate(corpus.urls) if excluded.match(url)}
    return rejections | dict.fromkeys(corpus.numbers(plan.options.remove), Rejection(REMOVED, "by build.remove"))


def _findings(corpus: Corpus, links: LinkGraph, plan: BuildConfig) -> list[tuple[Finding, ...]]:
    findings = [facts.findings for facts in corpus.facts]
    for page, finding in link_farms(corpus.urls, links.sources, links.targets).items():
        findings[page] += (finding,)
    for page, key in enumerate(corpus.keys):
        if (cloaked := corpus.histories.by_url[key].cloaked) and cloaked.summary.rejection:
            findings[page] += (Finding("cloaking", BLATANT, cloaked.summary.rejection.detail),)
    for page in corpus.numbers(plan.options.spam):
        findings[page] = (Finding("operator", 1.0, "listed in build.spam"),)
    for page in corpus.numbers(plan.options.not_spam):
        findings[page] = ()
    return findings


def _assess(corpus: Corpus, links: LinkGraph, plan: BuildConfig) -> assess.Assessment:
    if not (plan.topics and len(corpus)):
        shape = len(corpus), len(plan.topics) or 1
        return assess.Assessment(np.ones(shape, np.float32), np.ones(shape, bool), ((),) * len(plan.topics))
    gists = [facts.gist for facts in corpus.facts]
    sources, targets, _ = links
    pages = assess.TopicCorpus(corpus.urls, gists, corpus.page, sources, targets, corpus.numbers(plan.seeds))
    marks = [*(Mark(url, True, topic.name) for topic in plan.topics for url in topic.examples), *plan.marks]
    # A mark follows its page through redirects.
    placed = [replace(mark, url=corpus.urls[page]) for mark in marks if (page := corpus.number(mark.url)) != NOWHERE]
    return assess.assess(plan.topics, pages, default_embedding(), placed)
