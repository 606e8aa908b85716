"""The topic step of a build, which gives each page its relevance to each topic."""

import numpy as np
from msgspec.structs import replace

from gleanery.embedding import default_embedding
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.links import LinkGraph
from gleanery.topic import assess
from gleanery.topic.definition import Mark


def assess_topics(corpus: Corpus, links: LinkGraph, config: BuildConfig) -> assess.Assessment:
    if not (config.topics and len(corpus)):
        shape = len(corpus), len(config.topics) or 1
        return assess.Assessment(np.ones(shape, np.float32), np.ones(shape, bool), ((),) * len(config.topics))
    gists = [facts.gist for facts in corpus.facts]
    sources, targets, _ = links
    pages = assess.TopicCorpus(corpus.urls, gists, corpus.page, sources, targets, corpus.numbers(config.seeds))
    marks = [*(Mark(url, True, topic.name) for topic in config.topics for url in topic.examples), *config.marks]
    # A mark follows its page through redirects.
    placed = [replace(mark, url=corpus.urls[page]) for mark in marks if (page := corpus.number(mark.url)) != NOWHERE]
    return assess.assess(config.topics, pages, default_embedding(), placed)
