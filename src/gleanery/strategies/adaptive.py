"""The default strategy fetches the URL that is likeliest to be on topic, given everything that is known of it.

The evidence is the URL's name, the sentences around the links to it (`link_vectors`, `names`), and the pages that hold
those links (`inlinks`). A small network, trained on crawls of other topics, turns that into odds, and `online_model`
corrects them by what this crawl has met. Each page is heard as it comes, and every so often all the evidence is
weighed again by what has been learned since.
"""

import numpy as np

from gleanery.strategies.inlinks import InlinkEvidence, LinkBatch, Step
from gleanery.strategies.link_table import CAPACITY, LinkTable
from gleanery.strategies.link_vectors import LIKENESS, VectorProbe
from gleanery.strategies.slots import Rows
from gleanery.strategies.strategy import Keys, Priorities, Strategy, Visit
from gleanery.topic.features import Floats
from gleanery.topic.judge import Judge
from gleanery.topic.model import Model
from gleanery.topic.network import Inputs, logistic, shipped_networks
from gleanery.topic.profile import Profile

NETWORK = "link"
_LEAST_CHANCE = 0.02
"""This is added to every chance. When nothing is promising, the hosts then differ too little for any to be held up."""
_BALANCE = 5.0
"""How far a topic that has many pages gives way to one that has few."""
_REVIEW_GROWTH = (200, 2000), (0.12, 0.5)
"""After so many pages, by what share they grow between reviews. The later a page comes, the less it teaches."""
_LINKS_REVIEWED_PER_PAGE = 400


class LinkFeatures:
    """Weighs the evidence for one topic, from one review to the next."""

    def __init__(self, link_table: LinkTable, profile: Profile, model: Model, relevance: Floats) -> None:
        self._link_table, self._profile, self._model, self._relevance = link_table, profile, model, relevance
        fetched = np.flatnonzero(link_table.fetched)
        self._by_name = VectorProbe(link_table.names, profile, model, fetched, relevance[fetched])
        self._by_context = VectorProbe(link_table.contexts, profile, model, fetched, relevance[fetched])
        self._inlinks = InlinkEvidence(CAPACITY)
        self._likeness = np.zeros(CAPACITY, np.float32)
        self._likeness[fetched] = self._by_name.measure(fetched)[LIKENESS]

    def hear(self, links: LinkBatch | None, rows: Rows) -> Inputs:
        """Add these links to the evidence, and give the network's inputs for these URLs."""
        link_table = self._link_table
        by_name = self._by_name.measure(rows)
        self._likeness[rows] = by_name[LIKENESS]
        if links:
            self._inlinks.add(links, link_table.fetched, link_table.parents, self._relevance, self._likeness)
        return {
            **{f"name: {name}": values for name, values in by_name.items()},
            **{f"context: {name}": values for name, values in self._by_context.measure(rows).items()},
            "has a context": link_table.contexts.counts[rows] > 0,
            **link_table.name_words.measure(rows, self._profile, self._model),
            **self._inlinks.measure(rows),
            "pages": np.log(min(len(link_table.steps), 1000) + 1),
            "share on topic": self._model.peers.share,
        }


class Adaptive(Strategy):
    """Orders URLs by the odds that a network gives them."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self.network = shipped_networks("gleanery.strategies")[NETWORK]
        self.link_table = LinkTable(judge.topics)
        self.features: list[LinkFeatures] = []
        self._unheard: list[Step] = []
        self._found = np.zeros(len(judge.topics), np.float32)
        self._models: list[Model] = []
        self._generation = self._pages_to_review = 0

    def visit(self, visit: Visit, relevance: Floats) -> None:
        self._learn(visit.key, max(relevance.tolist()))
        step = self.link_table.add_page(visit)
        self.link_table.relevance[:, step.row] = relevance
        self._found += relevance
        self._pages_to_review -= 1
        if self._pages_to_review > 0:
            self._unheard.append(step)

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:
        if not self.link_table.slots.room:
            self._catch_up()  # so that it is the best of a huge sitemap that is remembered
        self.link_table.add_url(key, url)

    def drop(self, key: int) -> None:
        self._learn(key, 0)

    def priorities(self, keys: Keys) -> Priorities:
        self._catch_up()
        rows = self.link_table.slots.find(keys)
        chances = _LEAST_CHANCE + (1 - _LEAST_CHANCE) * self.link_table.chance[rows]
        priorities = chances * self.link_table.prejudged[rows]
        return np.where(rows >= 0, priorities, np.nan).astype(np.float64)

    def _catch_up(self) -> None:
        """Work is put off until an answer is wanted, so that a resumed crawl hears its pages all at once."""
        if not self.judge.models:
            return
        changed = self.link_table.take_changed()
        is_stale = self._models is not self.judge.models or self._generation != self.link_table.generation
        if is_stale or self._pages_to_review <= 0:
            self._review()
        elif len(changed):
            self._score(self._unheard, changed)
        self._unheard.clear()

    def _learn(self, key: int, relevance: float) -> None:
        link_table = self.link_table
        if (row := link_table.slots.row(key)) is not None and link_table.chance[row] and not link_table.fetched[row]:
            link_table.online_model.learn(row, relevance - link_table.chance[row])

    def _review(self) -> None:
        link_table = self.link_table
        if self._models is not self.judge.models:
            self._models = self.judge.models
            rows = link_table.slots.find(np.array(self.judge.fitted_keys))
            remembered = (rows >= 0) & link_table.fetched[rows]
            link_table.relevance[:, rows[remembered]] = self.judge.fitted_chances[:, remembered]
        self.features = [
            LinkFeatures(link_table, *topic)
            for topic in zip(self.judge.profiles, self._models, link_table.relevance, strict=True)
        ]
        self._score(link_table.steps, np.flatnonzero((link_table.names.counts > 0) & ~link_table.fetched))
        self._generation = link_table.generation
        pages = len(link_table.steps)
        wait = max(pages * float(np.interp(pages, *_REVIEW_GROWTH)), link_table.links / _LINKS_REVIEWED_PER_PAGE)
        self._pages_to_review = 1 + int(wait)

    def _score(self, steps: list[Step], rows: Rows) -> None:
        links = LinkBatch(steps) if steps else None
        modesty = _BALANCE * np.log((self._found.min() + 10) / (self._found + 10))
        by_topic = [self.network.log_odds(own.hear(links, rows)) for own in self.features] + modesty[:, None]
        self.link_table.chance[rows] = logistic(by_topic.max(axis=0) + self.link_table.online_model.log_odds(rows))
