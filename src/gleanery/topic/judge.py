"""Judge pages as a crawl brings them, and learn from them on the way.

These verdicts only steer the crawl. A build judges again, site by site, with all the pages in view.

A verdict would sooner keep a doubtful page than lose it, and a crawl that followed such pages would drift. So a network
that was trained on crawls weighs the same evidence again, and gives the chance that a strategy should go by.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gleanery import urls
from gleanery.records import Page
from gleanery.topic import devoted_sites
from gleanery.topic.definition import IMPORTS, Mark, Topic, rulings
from gleanery.topic.evidence import Peers, Sample
from gleanery.topic.features import FeatureMatrix, Floats, TopicFeatures
from gleanery.topic.model import MIN_SITE_PAGES, Clues, Model, Verdicts, first_clues, fit
from gleanery.topic.network import Inputs, Network
from gleanery.topic.profile import Profile

_RECENT_PAGES = 1500
_GUIDING_PAGES = 500
_GROWTH = 0.5
"""The models are fitted again when the pages seen have grown by this share."""
_LONGEST_WAIT = 4000
_MOST_HOPE = 1.5
_SETTLED_PAGES = 300
"""After so many, a page of a host that is wholly on the one topic is taken for a typical one until the next fitting."""


class Arrival(NamedTuple):
    """Holds a page that a crawl has just fetched."""

    key: int
    """That of the URL which was asked for, and may have redirected."""
    page: Page
    features: TopicFeatures
    depth: int
    """Zero for a seed or an example."""


class Opinion(NamedTuple):
    """Holds what the judge makes of a page, with a number for each topic."""

    relevance: Floats
    """As a build would give it."""
    chance: Floats
    """The probability that the page is on the topic."""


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

    def __init__(self, topics: Sequence[Topic], marks: Sequence[Mark], steering: Network) -> None:
        self.topics, self.steering = topics, steering
        self.profiles = list(map(Profile, topics))
        self.models: list[Model] = []
        """They are replaced at every fitting, and their peers are learned from the pages' chances."""
        self.fitted_keys: list[int] = []
        self.fitted_evidence: list[Inputs] = []
        self.fitted_chances = np.zeros((len(topics), 0), np.float32)
        """Those of the pages of the last fitting, with a row for each topic."""
        self.devoted_hosts: set[str] = set()
        """Those that seem to be wholly on a topic. Their pages' relevance is not raised, so it can still steer."""
        self._judging: list[Model] = []
        self._typical: dict[str, Floats] = {}
        self._rulings = [rulings(topic, marks) for topic in topics]
        self._kept = [urls.Prefixes(prefix for prefix in topic.keep if prefix != IMPORTS) for topic in topics]
        self._guides: deque[_Seen] = deque(maxlen=_GUIDING_PAGES)
        self._recent: deque[_Seen] = deque(maxlen=_RECENT_PAGES)
        self._count = self._next_fitting = 0

    def opinions(self, arrivals: Sequence[Arrival]) -> list[Opinion]:
        """Many pages at once cost little more than one."""
        if not (self.topics and arrivals):
            return [Opinion(*np.zeros((2, 0), np.float32))] * len(arrivals)
        seen = list(map(self._see, arrivals))
        self._count += len(seen)
        if self._count >= self._next_fitting:
            by_topic = self._fit([*self._guides, *self._recent, *seen])[..., -len(seen) :]
        elif all(map(self._is_foregone, seen)):
            by_topic = np.array([self._typical[page.host] for page in seen]).T[None]
        else:
            pages = FeatureMatrix.stack([page.features for page in seen])
            by_topic = np.array([self._judge(topic, seen, pages) for topic in range(len(self.topics))])
        for page in seen:
            is_guide = page.is_seed or any(facts.is_example for facts in page.facts)
            (self._guides if is_guide else self._recent).append(page)
        return [Opinion(*page) for page in by_topic.T]

    def _is_foregone(self, page: _Seen) -> bool:
        """Judging such a page at once would change neither its verdict nor, by much, the order of the crawl."""
        is_settled = self._count > _SETTLED_PAGES and len(self.topics) == 1
        return is_settled and page.host in self._typical and isnan(page.facts[0].ruling)

    def _see(self, arrival: Arrival) -> _Seen:
        page, facts = arrival.page, []
        for profile, ruled, kept in zip(self.profiles, self._rulings, self._kept, strict=True):
            term_use, is_excluded = profile.search(page)
            mark = ruled.get(urls.key(page.url), ruled.get(arrival.key)) if ruled else None
            by_rule = 0 if is_excluded else 1 if profile.topic.keep and kept.match(page.url) else np.nan
            facts.append(_Facts(term_use, mark == 1, by_rule if mark is None else mark))
        return _Seen(arrival.key, page.url, urls.host(page.url), arrival.features, arrival.depth == 0, facts)

    def _fit(self, seen: list[_Seen]) -> Floats:
        """Give what `_weigh` does, for each topic."""
        pages = FeatureMatrix.stack([page.features for page in seen])
        sample, sites = Sample(pages), defaultdict(list)
        for number, page in enumerate(seen):
            sites[page.host].append(number)
        one_site = max(map(len, sites.values())) >= max(MIN_SITE_PAGES, len(seen) / 2)
        self.models, self._judging, self.fitted_evidence, self.devoted_hosts, weighed = [], [], [], set(), []
        for topic, profile in enumerate(self.profiles):
            clues = self._clues(topic, seen, pages)
            model, verdicts = fit(profile, sample, clues, one_site)
            for host, site in sites.items():
                if len(site) >= devoted_sites.MIN_PAGES:
                    own = pages if len(sites) == 1 else FeatureMatrix.stack([seen[page].features for page in site])
                    evidence = own, clues.of(np.array(site)), verdicts.relevance[site]
                    if devoted_sites.is_devoted(profile, [seen[page].url for page in site], *evidence):
                        self.devoted_hosts.add(host)
            weighed.append(self._weigh(topic, seen, verdicts))
            self._judging.append(model)
            self.models.append(replace(model, peers=Peers.learn(sample, weighed[-1][1], profile)))
            self.fitted_evidence.append(verdicts.evidence)
        by_topic = np.array(weighed)
        self.fitted_keys, self.fitted_chances = [page.key for page in seen], by_topic[:, 1]
        self._typical = {host: by_topic[0][:, sites[host]].mean(axis=1) for host in self.devoted_hosts}
        self._next_fitting = self._count + min(int(self._count * _GROWTH), _LONGEST_WAIT)
        return by_topic

    def _judge(self, topic: int, seen: list[_Seen], pages: FeatureMatrix) -> Floats:
        verdicts = self._judging[topic].judge(self.profiles[topic], pages, self._clues(topic, seen, pages))
        return self._weigh(topic, seen, verdicts)

    def _weigh(self, topic: int, seen: list[_Seen], verdicts: Verdicts) -> Floats:
        """A row of the pages' relevance and a row of their chances. The operator's word overrules both."""
        ruled = np.array([page.facts[topic].ruling for page in seen], np.float32)
        # Steering trusts the seeds, and one topic's seed must not pass its like off as another's.
        chances = np.minimum(self.steering.probability(verdicts.evidence), _MOST_HOPE * np.sqrt(verdicts.relevance))
        return np.where(ruled >= 0, ruled, [verdicts.relevance, chances])

    def _clues(self, topic: int, seen: list[_Seen], pages: FeatureMatrix) -> Clues:
        profile = self.profiles[topic]
        term_use, is_example, _ = np.array([page.facts[topic] for page in seen], np.float32).T
        matches = profile.match(pages)
        measures = profile.measure(pages, matches, term_use)
        return first_clues(measures, matches, np.array([page.is_seed for page in seen]), is_example > 0)
