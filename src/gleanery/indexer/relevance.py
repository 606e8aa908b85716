"""The topic step of a build, which gives each page its relevance to each topic."""

import numpy as np
from msgspec.structs import replace

from gleanery.embedding import load_embedding
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.links import LinkGraph
from gleanery.topic.assess import Assessment, assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.definition import Topic


def assess_topics(corpus: Corpus, links: LinkGraph, config: BuildConfig, fit: bytes | None = None) -> Assessment:
    """Given the `fit` of an earlier assessment, the pages are judged by it."""
    if not config.topics:
        shape = len(corpus), 1
        return Assessment(np.ones(shape, np.float32), np.ones(shape, bool), (), [()] * len(corpus))
    pages = TopicCorpus(
        corpus.urls,
        [facts.features for facts in corpus.facts],
        corpus.page,
        links.sources,
        links.targets,
        corpus.numbers(config.seeds),
        lambda page: not corpus.is_crawled(page),
    )
    # Marks and examples follow their pages through redirects.
    marks = [
        replace(mark, url=corpus.urls[page]) for mark in config.marks if (page := corpus.named(mark.url)) != NOWHERE
    ]
    topics = [_with_placed_examples(topic, corpus) for topic in config.topics]
    sentence_model = load_embedding(config.options.model) if config.options.model else None
    return assess(topics, pages, marks, sentence_model, fit)


def _with_placed_examples(topic: Topic, corpus: Corpus) -> Topic:
    return replace(topic, examples=tuple(corpus.urls[page] for page in sorted(corpus.numbers(topic.examples))))
