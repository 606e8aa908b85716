"""Judge pages as a crawl brings them, and learn from them on the way.

These verdicts only steer the crawl. A build judges again, site by site, with all the pages in view.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gleanery import urls
from gleanery.records import Page
from gleanery.topic import devoted_sites
from gleanery.topic.definition import IMPORTS, Mark, Topic, rulings
from gleanery.topic.evidence import Sample
from gleanery.topic.features import FeatureMatrix, Floats, TopicFeatures
from gleanery.topic.model import MIN_SITE_PAGES, Clues, Model, first_clues, fit
from gleanery.topic.profile import Profile

_RECENT_PAGES = 1500
_GUIDING_PAGES = 500
_GROWTH = 0.5
"""The models are fitted again when the pages seen have grown by this share."""
_LONGEST_WAIT = 4000


class Arrival(NamedTuple):
    """Holds a page that a crawl has just fetched."""

    key: int
    """That of the URL which was asked for, and may have redirected."""
    page: Page
    features: TopicFeatures
    depth: int
    """Zero for a seed or an example."""


class _Facts(NamedTuple):
    """What is known of a page for one topic, besides its features."""

    term_use: float
    is_example: bool
    ruling: float
    """The relevance that the operator's word gives it, or NaN."""


class _Seen(NamedTuple):
    key: int
    url: str
    host: str
    features: TopicFeatures
    is_seed: bool
    facts: list[_Facts]


class Judge:
    """Holds a `Model` for each topic, fitted to the seeds, the examples and the latest other pages."""

    def __init__(self, topics: Sequence[Topic], marks: Sequence[Mark] = ()) -> None:
        self.topics = topics
        self.profiles = list(map(Profile, topics))
        self.models: list[Model] = []
        """Replaced at every fitting."""
        self.fitted_keys: list[int] = []
        self.fitted_relevance = np.zeros((len(topics), 0), np.float32)
        """That of the pages of the last fitting, with a row for each topic."""
        self.devoted_hosts: set[str] = set()
        """Those that seem to be wholly on a topic. Their pages' relevance is not raised, so it can still steer."""
        self._rulings = [rulings(topic, marks) for topic in topics]
        self._kept = [urls.Prefixes(prefix for prefix in topic.keep if prefix != IMPORTS) for topic in topics]
        self._guides: deque[_Seen] = deque(maxlen=_GUIDING_PAGES)
        self._recent: deque[_Seen] = deque(maxlen=_RECENT_PAGES)
        self._count = self._next_fitting = 0

    def relevance(self, arrivals: Sequence[Arrival]) -> Floats:
        """A row for each page and a column for each topic. Many pages at once cost little more than one."""
        if not (self.topics and arrivals):
            return np.zeros((len(arrivals), len(self.topics)), np.float32)
        seen = list(map(self._see, arrivals))
        self._count += len(seen)
        if self._count >= self._next_fitting:
            self._fit([*self._guides, *self._recent, *seen])
            relevance = self.fitted_relevance[:, -len(seen) :]
        else:
            pages = FeatureMatrix.stack([page.features for page in seen])
            relevance = np.array([self._judge(topic, seen, pages) for topic in range(len(self.topics))])
        for page in seen:
            is_guide = page.is_seed or any(facts.is_example for facts in page.facts)
            (self._guides if is_guide else self._recent).append(page)
        return relevance.T

    def _see(self, arrival: Arrival) -> _Seen:
        page, facts = arrival.page, []
        for profile, ruled, kept in zip(self.profiles, self._rulings, self._kept, strict=True):
            term_use, is_excluded = profile.search(page)
            mark = ruled.get(urls.key(page.url), ruled.get(arrival.key)) if ruled else None
            by_rule = 0 if is_excluded else 1 if profile.topic.keep and kept.match(page.url) else np.nan
            facts.append(_Facts(term_use, mark == 1, by_rule if mark is None else mark))
        return _Seen(arrival.key, page.url, urls.host(page.url), arrival.features, arrival.depth == 0, facts)

    def _fit(self, seen: list[_Seen]) -> None:
        pages = FeatureMatrix.stack([page.features for page in seen])
        sample, sites = Sample(pages), defaultdict(list)
        for number, page in enumerate(seen):
            sites[page.host].append(number)
        one_site = max(map(len, sites.values())) >= max(MIN_SITE_PAGES, len(seen) / 2)
        self.models, self.devoted_hosts, relevance = [], set(), []
        for topic, profile in enumerate(self.profiles):
            clues = self._clues(topic, seen, pages)
            model, beliefs = fit(profile, sample, clues, one_site)
            for host, site in sites.items():
                if len(site) >= devoted_sites.MIN_PAGES:
                    own = FeatureMatrix.stack([seen[page].features for page in site])
                    evidence = own, clues.of(np.array(site)), beliefs[site]
                    if devoted_sites.is_devoted(profile, [seen[page].url for page in site], *evidence):
                        self.devoted_hosts.add(host)
            self.models.append(model)
            relevance.append(_overruled(topic, seen, beliefs))
        self.fitted_keys, self.fitted_relevance = [page.key for page in seen], np.array(relevance)
        self._next_fitting = self._count + min(int(self._count * _GROWTH), _LONGEST_WAIT)

    def _judge(self, topic: int, seen: list[_Seen], pages: FeatureMatrix) -> Floats:
        beliefs = self.models[topic].judge(self.profiles[topic], pages, self._clues(topic, seen, pages))
        return _overruled(topic, seen, beliefs)

    def _clues(self, topic: int, seen: list[_Seen], pages: FeatureMatrix) -> Clues:
        profile = self.profiles[topic]
        term_use, is_example, _ = np.array([page.facts[topic] for page in seen], np.float32).T
        measures = profile.measure(pages, profile.match(pages), term_use)
        return first_clues(measures, np.array([page.is_seed for page in seen]), is_example > 0)


def _overruled(topic: int, seen: list[_Seen], beliefs: Floats) -> Floats:
    ruled = np.array([page.facts[topic].ruling for page in seen], np.float32)
    return np.where(ruled >= 0, ruled, beliefs)
