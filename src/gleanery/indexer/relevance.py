"""The topic step of a build gives each page its relevance to each topic.

A large site has a model of its own and small sites share one, so a task can judge a group of sites by itself. A giant
site is dealt into random samples of its pages, each of which is judged as if it were the site.
"""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

import numpy as np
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
from gleanery.indexer.topic_fit import TopicFit
from gleanery.indexer.workload import Workload
from gleanery.parse.record_table import places_by_group
from gleanery.runners.batches import Lazy, even_runs
from gleanery.store.spill import SpilledValues
from gleanery.topic.assess import Assessment, assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.model import MIN_SITE_PAGES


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


class _Group(NamedTuple):
    """These pages are judged together."""

    pages: NDArray[np.intp]
    """In order."""
    earlier: Shared | None
    """The assessment by which to judge them."""
    learns: bool
    """They are whole sites, or a sample of one, and what they teach is kept."""


def assess_topics(work: Workload, numbering: SharedNumbering, config: BuildConfig, tasks: Tasks) -> Relevance:
    """An update judges pages by the fit that it has, but for those of the hosts that it must learn again."""
    corpus, fit = work.corpus, work.topic_fit
    shape = len(corpus), max(1, len(config.topics))
    reasons = SpilledValues[tuple[str, ...]](len(corpus), (), tuple[str, ...], tasks.spill_folder)
    found = Relevance(np.ones(shape, np.float32), np.ones(shape, bool), reasons, ((),) * len(config.topics), fit)
    if not (config.topics and len(corpus)):
        return found

    tasks.begin("Judging topics")
    teaching, teachers = _teaching(corpus, config)
    if fit.assessments:
        groups = _groups_of_fit(work)
    else:
        groups = [_Group(pages, None, learns=True) for pages in _whole_sites(corpus, np.arange(len(corpus)))]
    members = Lazy(lambda group: np.union1d(group.pages, teachers).astype(np.int32), groups)

    def job(number: int) -> tuple[Pages, SharedNumbering, _Teaching, Shared | None, bool]:
        return corpus.take(members[number]), numbering, teaching, groups[number].earlier, groups[number].learns

    results = tasks.map_shared(_assess, Lazy(job, range(len(groups))))

    lessons, devoted, most_on_topic = list[tuple[Shared, Mapping[str, int]]](), Counter[str](), -1
    for number, ((pages, earlier, learns), result) in enumerate(zip(groups, results, strict=True)):
        assessment, rows = result.load(tasks.store, Assessment), members[number].searchsorted(pages)
        found.scores[pages], found.supports[pages] = assessment.relevance[rows], assessment.supports[rows]
        reasons.put(pages, [assessment.reasons[row] for row in rows.tolist()])
        if (on_topic := int(assessment.supports.sum())) > most_on_topic:
            most_on_topic, found = on_topic, found._replace(expanded=assessment.expanded)
        if learns:
            hosts = Counter(corpus.hosts[host] for host in corpus.columns["host"][pages].tolist())
            # Updates would pile theirs up in the baseline, which each of them reads whole.
            lessons.append((result.in_file(tasks.store) if earlier else result, hosts))
            devoted.update(assessment.devoted)
    return found._replace(fit=fit.with_lessons(lessons, devoted) if lessons else fit)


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


def _whole_sites(corpus: Corpus, among: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Deal all the pages of some hosts into groups. The small sites come first."""
    if len(among) <= (most := corpora.MOST_PAGES):
        return [among]
    sites = [among[own] for own in places_by_group(corpus.columns["host"][among]).values()]
    small = [pages for pages in sites if len(pages) < MIN_SITE_PAGES]
    large = [pages for pages in sites if MIN_SITE_PAGES <= len(pages) <= most]
    groups = [np.concatenate(alike[run]) for alike in (small, large) for run in even_runs([*map(len, alike)], most)]
    for giant in (pages for pages in sites if len(pages) > max(most, MIN_SITE_PAGES - 1)):
        groups += [giant[sample] for sample in places_by_group(corpus.keys[giant] % ceil(len(giant) / most)).values()]
    return groups


def _groups_of_fit(work: Workload) -> list[_Group]:
    """Settled pages are judged only for their links to the others, and so only where they are few."""
    corpus, fit, is_relearnt, most = work.corpus, work.topic_fit, work.is_relearnt, corpora.MOST_PAGES
    numbers = np.array([fit.groups.get(host, 0) for host in corpus.hosts])[corpus.columns["host"]]

    def by_assessment(which: Mask) -> list[tuple[NDArray[np.intp], Shared]]:
        pages = np.flatnonzero(which)
        return [(pages[own], fit.assessments[number]) for number, own in places_by_group(numbers[pages]).items()]

    groups = [
        _Group(pages[start : start + most], earlier, learns=False)
        for pages, earlier in by_assessment(~is_relearnt & (~work.is_settled | (len(corpus) <= most)))
        for start in range(0, len(pages), most)
    ]
    for pages, earlier in by_assessment(is_relearnt):
        groups += [_Group(sites, earlier, learns=True) for sites in _whole_sites(corpus, pages)]
    return groups


def _assess(
    pages: Pages, numbering: SharedNumbering, teaching: _Teaching, earlier: Shared | None, learns: bool
) -> Assessment:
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
    model = load_embedding(teaching.model) if teaching.model else None
    return assess(teaching.topics, corpus, teaching.marks, model, fit, relearns_sites=learns)
