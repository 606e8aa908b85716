"""Judge every page of a collection against every topic."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gleanery.embedding import Embedding
from gleanery.records import Page
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.gist import Gist


@dataclass(frozen=True)
class Corpus:
    """A collection's pages, known by their numbers."""

    urls: Sequence[str]
    gists: Sequence[Gist]
    page: Callable[[int], Page]
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    seeds: Collection[int] = ()


@dataclass(frozen=True)
class Assessment:
    relevance: NDArray[np.float32]
    """From 0 to 1, with a row per page and a column per topic."""
    supports: NDArray[np.bool_]
    """Whether each page reaches each topic's relevance limit."""
    expanded: tuple[tuple[str, ...], ...]
    """For each topic, the words that it learned from its pages, best first."""


def assess(topics: Sequence[Topic], corpus: Corpus, embedding: Embedding, marks: Sequence[Mark] = ()) -> Assessment:
    vectors = np.frombuffer(b"".join(gist.vector for gist in corpus.gists), np.float16).reshape(-1, 256)
    cosines = vectors.astype(np.float32) @ embedding.embed([topic.description for topic in topics]).T
    relevance = np.clip(2.5 * cosines, 0, 1)
    return Assessment(relevance, relevance >= [topic.relevance_limit for topic in topics], ((),) * len(topics))
