"""Judge pages as a crawl brings them, and learn from them on the way."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gleanery import urls
from gleanery.embedding import Embedding, default_embedding
from gleanery.records import Page
from gleanery.topic.definition import Mark, Topic, rulings
from gleanery.topic.evidence import Background
from gleanery.topic.features import FeatureMatrix, Floats, TopicFeatures
from gleanery.topic.model import Clues, Model
from gleanery.topic.profile import Profile

_RECENT_PAGES = 1500
_GUIDING_PAGES = 500
_GROWTH = 0.5
"""The models are fitted again when the pages seen have grown by this share."""
_LONGEST_WAIT = 4000


class Arrival(NamedTuple):
    key: int
    """That of the URL which was asked for, and may have redirected."""
    page: Page
    gist: TopicFeatures
    depth: int
    """Zero for a seed or an example."""


class _Seen(NamedTuple):
    key: int
    gist: TopicFeatures
    facts: list[tuple[float, bool, float, bool]]
    """For each topic, the fields of `Clues`."""


class Judge:
    """A `Model` for each topic, fitted to the seeds, the marked pages and the latest others."""

    def __init__(self, topics: Sequence[Topic], marks: Sequence[Mark] = ()) -> None:
        self.topics = topics
        self.profiles = [Profile(topic, self.embedding) for topic in topics]
        self.models: list[Model] = []
        """Replaced at every fitting."""
        self.fitted_keys: list[int] = []
        """The pages that the models' beliefs are about."""
        self._rulings = [rulings(topic, marks) for topic in topics]
        self._guides: deque[_Seen] = deque(maxlen=_GUIDING_PAGES)
        self._recent: deque[_Seen] = deque(maxlen=_RECENT_PAGES)
        self._count = self._next_fitting = 0

    @property
    def embedding(self) -> Embedding:
        """Loaded when it is first wanted, which is never if there is no topic."""
        return default_embedding()

    def relevance(self, arrivals: Sequence[Arrival]) -> Floats:
        """A row for each page and a column for each topic. Many pages at once cost little more than one."""
        if not (self.topics and arrivals):
            return np.zeros((len(arrivals), len(self.topics)), np.float32)
        seen = list(map(self._see, arrivals))
        self._count += len(seen)
        if self._count >= self._next_fitting:
            self._fit([*self._guides, *self._recent, *seen])
            relevance = [model.beliefs[-len(seen) :] for model in self.models]
        else:
            pages = self.models[0].background.contrast(FeatureMatrix.stack([page.gist for page in seen]))
            relevance = [model.judge(pages, _clues(seen, topic)) for topic, model in enumerate(self.models)]
        for page in seen:
            is_guide = any(seed or mark >= 0 for _, _, mark, seed in page.facts)
            (self._guides if is_guide else self._recent).append(page)
        return np.array(relevance).T

    def _see(self, arrival: Arrival) -> _Seen:
        own_key = urls.key(arrival.page.url)
        facts = [
            (*profile.search(arrival.page), ruled.get(own_key, ruled.get(arrival.key, np.nan)), arrival.depth == 0)
            for profile, ruled in zip(self.profiles, self._rulings, strict=True)
        ]
        return _Seen(arrival.key, arrival.gist, facts)

    def _fit(self, seen: list[_Seen]) -> None:
        background = Background(FeatureMatrix.stack([page.gist for page in seen]))
        self.models = [Model(profile, background, _clues(seen, topic)) for topic, profile in enumerate(self.profiles)]
        self.fitted_keys = [page.key for page in seen]
        self._next_fitting = self._count + min(int(self._count * _GROWTH), _LONGEST_WAIT)


def _clues(seen: list[_Seen], topic: int) -> Clues:
    term_use, excluded, mark, seed = np.array([page.facts[topic] for page in seen], np.float32).T
    return Clues(term_use, excluded > 0, mark, seed > 0)
