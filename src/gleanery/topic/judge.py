"""Judge pages one by one as a crawl brings them, and learn from them on the way."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gleanery import urls
from gleanery.embedding import Embedding, default_embedding
from gleanery.records import Page
from gleanery.topic.definition import Mark, Topic, rulings
from gleanery.topic.evidence import Background
from gleanery.topic.gist import Floats, Gist, Gists
from gleanery.topic.model import Clues, Model
from gleanery.topic.profile import Profile

_RECENT_PAGES = 2000
_GUIDING_PAGES = 500
_GROWTH = 0.35
"""The models are fitted again when the pages seen have grown by this share."""
_LONGEST_WAIT = 4000


class _Seen(NamedTuple):
    key: int
    gist: Gist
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

    def relevance(self, key: int, page: Page, gist: Gist, *, seed: bool) -> Floats:
        """A page's relevance to each topic. `key` is that of the URL asked for, which may have redirected."""
        if not self.topics:
            return np.zeros(0, np.float32)
        own_key = urls.key(page.url)
        marks = [ruled.get(own_key, ruled.get(key, np.nan)) for ruled in self._rulings]
        facts = [(*profile.search(page), mark, seed) for profile, mark in zip(self.profiles, marks, strict=True)]
        seen = _Seen(key, gist, facts)
        guides = seed or any(mark >= 0 for mark in marks)
        (self._guides if guides else self._recent).append(seen)
        self._count += 1
        if self._count >= self._next_fitting:
            self._fit([*self._recent, *self._guides] if guides else [*self._guides, *self._recent])
            return np.array([model.beliefs[-1] for model in self.models])
        pages = self.models[0].background.contrast(Gists.stack([gist]))
        return np.concatenate([model.judge(pages, _clues([seen], topic)) for topic, model in enumerate(self.models)])

    def _fit(self, seen: list[_Seen]) -> None:
        background = Background(Gists.stack([page.gist for page in seen]))
        self.models = [Model(profile, background, _clues(seen, topic)) for topic, profile in enumerate(self.profiles)]
        self.fitted_keys = [page.key for page in seen]
        self._next_fitting = self._count + min(int(self._count * _GROWTH), _LONGEST_WAIT)


def _clues(seen: list[_Seen], topic: int) -> Clues:
    term_use, excluded, mark, seed = np.array([page.facts[topic] for page in seen], np.float32).T
    return Clues(term_use, excluded > 0, mark, seed > 0)
