"""Judge every page of a collection against every topic."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery import urls
from gleanery.embedding import Embedding
from gleanery.records import Page
from gleanery.topic.definition import Mark, Topic, rulings
from gleanery.topic.devoted_sites import DEVOTION, MIN_PAGES, with_benefit_of_doubt
from gleanery.topic.evidence import Background, Neighbours
from gleanery.topic.features import OPENING_CHARACTERS, FeatureMatrix, Floats, TopicFeatures, word_id
from gleanery.topic.lexicon import content_words
from gleanery.topic.model import Clues, Model
from gleanery.topic.profile import Profile

SAMPLE = 10_000
"""The model is fitted to about so many pages, and judges the rest in batches of this size."""
_BEST_PAGES = 20
_EXPANDED_WORDS = 20

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class TopicCorpus:
    """A collection's pages, known by their numbers."""

    urls: Sequence[str]
    gists: Sequence[TopicFeatures]
    page: Callable[[int], Page]
    """Called for a few pages, or for all if a topic has terms or exclusions."""
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    seeds: Collection[int] = ()

    def stack(self, numbers: Numbers) -> FeatureMatrix:
        return FeatureMatrix.stack([self.gists[number] for number in numbers.tolist()])


@dataclass(frozen=True)
class Assessment:
    relevance: Floats
    """From 0 to 1, with a row per page and a column per topic."""
    supports: NDArray[np.bool_]
    """Whether each page reaches each topic's relevance limit."""
    expanded: tuple[tuple[str, ...], ...]
    """For each topic, the words that it learned from its pages, best first."""


def assess(
    topics: Sequence[Topic], corpus: TopicCorpus, embedding: Embedding, marks: Sequence[Mark] = ()
) -> Assessment:
    """The result depends on which pages there are, and not on their order."""
    relevance = np.zeros((len(corpus.urls), len(topics)), np.float32)
    if not relevance.size:
        return Assessment(relevance, relevance > 0, ((),) * len(topics))
    keys = np.array([urls.key(url) for url in corpus.urls])
    profiles = [Profile(topic, embedding) for topic in topics]
    clues = _clues(profiles, corpus, keys, marks)

    # Keys are hashes, so the lowest make a random sample that changes little as the collection grows.
    by_key = np.argsort(keys)
    sampled = np.arange(len(keys)) < SAMPLE
    for known in clues:
        sampled[np.flatnonzero((known.seed | known.marked)[by_key])[:SAMPLE]] = True
    sample, rest = by_key[sampled], by_key[~sampled]
    background = Background(corpus.stack(sample))
    everyone = Neighbours(corpus.sources, corpus.targets, len(keys))
    among_sample = everyone.among(sample)
    models = [Model(p, background, known[sample], among_sample) for p, known in zip(profiles, clues, strict=True)]
    relevance[sample] = np.array([model.beliefs for model in models]).T

    # The links of the other pages can be heard only once there is a first belief about them all.
    for hear_links in (False, True) if len(rest) and everyone.linked else (False,):
        by_links = [
            everyone.measure(beliefs, model.peers.share) if hear_links else []
            for beliefs, model in zip(relevance.T, models, strict=True)
        ]
        for batch in _batches(rest):
            pages = background.contrast(corpus.stack(batch))
            for column, model in enumerate(models):
                votes = [measure[batch] for measure in by_links[column]]
                relevance[batch, column] = model.judge(pages, clues[column][batch], votes)

    _favour_devoted_sites(relevance, corpus, by_key)
    relevance = relevance.round(3)
    limits = np.array([topic.relevance_limit for topic in topics], np.float32)
    barred = np.array([known.barred for known in clues]).T
    expanded = tuple(_learned_words(model, background, corpus, sample) for model in models)
    return Assessment(relevance, (relevance >= limits) & ~barred, expanded)


def _favour_devoted_sites(relevance: Floats, corpus: TopicCorpus, by_key: Numbers) -> None:
    sites = defaultdict(list)
    for number in by_key.tolist():
        sites[urls.host(corpus.urls[number])].append(number)
    for pages in (np.array(pages) for pages in sites.values() if len(pages) >= MIN_PAGES):
        for topic in np.flatnonzero(relevance[pages].mean(axis=0) > DEVOTION[0]):
            for batch in _batches(pages):
                relevance[batch, topic] = with_benefit_of_doubt(relevance[batch, topic], corpus.stack(batch).vectors)


def _clues(profiles: list[Profile], corpus: TopicCorpus, keys: NDArray[np.int64], marks: Sequence[Mark]) -> list[Clues]:
    seed = np.zeros(len(keys), bool)
    seed[list(corpus.seeds)] = True
    found = np.zeros((len(keys), len(profiles), 2), np.float32)
    if any(profile.needs_text for profile in profiles):
        for number, page in enumerate(map(corpus.page, range(len(keys)))):
            found[number] = [profile.search(page) for profile in profiles]
    clues = []
    for profile, (term_use, excluded) in zip(profiles, found.transpose(1, 2, 0), strict=True):
        ruled = rulings(profile.topic, marks)
        mark = np.full(len(keys), np.nan, np.float32)
        numbers = np.flatnonzero(np.isin(keys, list(ruled)))
        mark[numbers] = [ruled[key] for key in keys[numbers].tolist()]
        clues.append(Clues(term_use, excluded > 0, mark, seed))
    return clues


def _batches(numbers: Numbers) -> Iterator[Numbers]:
    return (numbers[start : start + SAMPLE] for start in range(0, len(numbers), SAMPLE))


def _learned_words(model: Model, background: Background, corpus: TopicCorpus, sample: Numbers) -> tuple[str, ...]:
    """The words that most favour a topic beyond its own, as its best pages spell them."""
    profile, believers, believed = model.profile, model.peers.believers, model.beliefs.sum()
    inside = believers / (believed + 1)
    outside = (background.holders - believers + 1) / (background.size - believed + 2)
    favour = inside * np.log((inside + 1e-9) / outside) * (believers >= 2) * (profile.words == 0) * profile.learnable
    best = np.argsort(-model.beliefs, kind="stable")[:_BEST_PAGES]
    pages = map(corpus.page, sample[best[model.beliefs[best] >= profile.topic.relevance_limit]].tolist())
    spellings = {word for page in pages for word in content_words(f"{page.title} {page.text[:OPENING_CHARACTERS]}")}
    shortest = {word_id(word): word for word in sorted(spellings, key=lambda word: (len(word), word), reverse=True)}
    learned = sorted((word for word in shortest if favour[word] > 0), key=lambda word: (-favour[word], word))
    return tuple(shortest[word] for word in learned[:_EXPANDED_WORDS])
