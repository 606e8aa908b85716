"""The topic step of a build gives each page its relevance to each topic.

A large site has a model of its own and small sites share one, so a task can judge a group of sites by itself. A giant
site is dealt into random samples of its pages, each of which is judged as if it were the site.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from gleanery.embedding import load_embedding
from gleanery.graph.links import Numbers
from gleanery.index.arrays import NOWHERE
from gleanery.indexer import corpus as corpora
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, Mask, Pages
from gleanery.indexer.links import links_of
from gleanery.indexer.shared import Shared, SharedNumbering
from gleanery.indexer.tasks import Tasks
from gleanery.parse.record_table import places_by_group
from gleanery.runners.batches import Lazy, even_runs
from gleanery.store.spill import SpilledValues
from gleanery.topic.assess import Assessment, assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.model import MIN_SITE_PAGES


class TopicFit(Struct, frozen=True):
    """A fit is what a full build learnt of the topics, by which updates judge new pages."""

    assessments: list[Shared] = []
    """One for each group of sites."""
    groups: dict[str, int] = {}
    """By host. All others belong to the first."""


class Relevance(NamedTuple):
    """The arrays have a row for each page, and a column for each topic."""

    scores: NDArray[np.float32]
    supports: Mask
    """Whether each page is on each topic."""
    reasons: SpilledValues[tuple[str, ...]]
    """For each page, a clause for each topic."""
    expanded: tuple[tuple[str, ...], ...] = ()
    """For each topic, the words that it learnt from its pages."""
    fit: TopicFit = TopicFit()


class _Teaching(NamedTuple):
    """This is what the operator has said of the topics, with each URL followed to its page."""

    topics: list[Topic]
    marks: list[Mark]
    seeds: list[int]
    model: str


def assess_topics(
    corpus: Corpus,
    is_settled: Mask,
    numbering: SharedNumbering,
    config: BuildConfig,
    fit: TopicFit | None,
    tasks: Tasks,
) -> Relevance:
    """Given the `fit` of an earlier build, the pages are judged by it."""
    shape = len(corpus), max(1, len(config.topics))
    reasons = SpilledValues[tuple[str, ...]](len(corpus), (), tuple[str, ...], tasks.spill_folder)
    found = Relevance(np.ones(shape, np.float32), np.ones(shape, bool), reasons, ((),) * len(config.topics))
    if not (config.topics and len(corpus)):
        return found

    tasks.begin("Judging topics")
    teaching, teachers = _teaching(corpus, config)
    groups = _groups_of_fit(corpus, is_settled, fit) if fit and fit.assessments else _new_groups(corpus)
    members = Lazy(lambda group: np.union1d(group[0], teachers).astype(np.int32), groups)
    jobs = Lazy(lambda n: (corpus.take(members[n]), numbering, teaching, groups[n][1]), range(len(groups)))
    results = tasks.map_shared(_assess, jobs)

    group_of: dict[str, int] = {}
    most_on_topic = -1
    for number, ((pages, _), result) in enumerate(zip(groups, results, strict=True)):
        assessment, rows = result.load(tasks.store, Assessment), members[number].searchsorted(pages)
        found.scores[pages], found.supports[pages] = assessment.relevance[rows], assessment.supports[rows]
        reasons.put(pages, [assessment.reasons[row] for row in rows.tolist()])
        if (on_topic := int(assessment.supports.sum())) > most_on_topic:
            most_on_topic, found = on_topic, found._replace(expanded=assessment.expanded)
        if number:
            group_of |= {corpus.hosts[host]: number for host in np.unique(corpus.columns["host"][pages]).tolist()}
    return found._replace(fit=fit or TopicFit(results, group_of))


def _teaching(corpus: Corpus, config: BuildConfig) -> tuple[_Teaching, list[int]]:
    """What the operator has taught, and the marked pages and the examples, which every group must see."""
    marked = [(mark, page) for mark in config.marks if (page := corpus.named(mark.url)) != NOWHERE]
    examples = [sorted(corpus.numbers(topic.examples)) for topic in config.topics]
    teaching = _Teaching(
        [
            replace(topic, examples=tuple(map(corpus.url, own)))
            for topic, own in zip(config.topics, examples, strict=True)
        ],
        [replace(mark, url=corpus.url(page)) for mark, page in marked],
        sorted(corpus.numbers(config.seeds)),
        config.options.model,
    )
    return teaching, [*(page for _, page in marked), *(page for own in examples for page in own)]


_Group = tuple[NDArray[np.intp], Shared | None]
"""Some pages, in order, and the earlier assessment by which to judge them."""


def _new_groups(corpus: Corpus) -> list[_Group]:
    """The small sites come first."""
    if len(corpus) <= (most := corpora.MOST_PAGES):
        return [(np.arange(len(corpus)), None)]
    sites = places_by_group(corpus.columns["host"]).values()
    small = [pages for pages in sites if len(pages) < MIN_SITE_PAGES]
    large = [pages for pages in sites if MIN_SITE_PAGES <= len(pages) <= most]
    groups = [np.concatenate(alike[run]) for alike in (small, large) for run in even_runs([*map(len, alike)], most)]
    for giant in (pages for pages in sites if len(pages) > max(most, MIN_SITE_PAGES - 1)):
        groups += [giant[sample] for sample in places_by_group(corpus.keys[giant] % ceil(len(giant) / most)).values()]
    return [(pages, None) for pages in groups]


def _groups_of_fit(corpus: Corpus, is_settled: Mask, fit: TopicFit) -> list[_Group]:
    """Settled pages are judged only for their links to the others, and so only where they are few."""
    most = corpora.MOST_PAGES
    pages = np.arange(len(corpus)) if len(corpus) <= most else np.flatnonzero(~is_settled)
    numbers = np.array([fit.groups.get(host, 0) for host in corpus.hosts])[corpus.columns["host"][pages]]
    return [
        (pages[own[start : start + most]], fit.assessments[number])
        for number, own in places_by_group(numbers).items()
        for start in range(0, len(own), most)
    ]


def _assess(pages: Pages, numbering: SharedNumbering, teaching: _Teaching, earlier: Shared | None) -> Assessment:
    def rows(numbers: Numbers) -> Numbers:
        return pages.numbers.searchsorted(numbers).astype(np.int32)

    links = links_of(pages, numbering.load(pages.store))
    links = links.where(np.isin(links.targets, pages.numbers))
    corpus = TopicCorpus(
        pages.urls,
        [facts.features for facts in pages.facts],
        lambda row: pages.cache.page(pages.places[row]),
        rows(links.sources),
        rows(links.targets),
        np.flatnonzero(np.isin(pages.numbers, teaching.seeds)).tolist(),
        lambda row: not pages.columns["is_crawled"][row],
    )
    fit = earlier.load(pages.store, Assessment).fit if earlier else None
    return assess(
        teaching.topics, corpus, teaching.marks, load_embedding(teaching.model) if teaching.model else None, fit
    )
