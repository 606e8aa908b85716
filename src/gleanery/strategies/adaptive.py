"""The default strategy: fetch the URL that is likeliest to be on topic, given everything that is known of it.

The evidence is a URL's name (`names`) and all the links to it (`trail`). A small network, trained on crawls of other
topics, turns that into odds, and `habits` corrects them by what this crawl has met. Each page is heard at once, and
every so often all the evidence is weighed again by what the judge has learned since.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gleanery.records import Link
from gleanery.strategies.habits import Habits
from gleanery.strategies.names import LIKENESS, NAME_MEASURES, NameReader, Names, Usual
from gleanery.strategies.prejudgement import prejudge
from gleanery.strategies.slots import Rows, Slots
from gleanery.strategies.strategy import Keys, Priorities, Strategy, Visit
from gleanery.strategies.trail import Links, Pool, Step
from gleanery.topic.gist import Floats
from gleanery.topic.judge import Judge
from gleanery.topic.model import Model
from gleanery.topic.network import Network, logistic, shipped_networks

CAPACITY = 40_000
MOST_LINKS = 200_000
_REVIEW_GROWTH = 0.08
_LINKS_REVIEWED_PER_PAGE = 800
_BALANCE = 0.3
"""How far a topic that has many pages gives way to one that has few."""


class Adaptive(Strategy):
    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        topics = len(judge.topics)
        self.network = _network()
        self.slots = Slots(CAPACITY)
        self._names = Names(CAPACITY, judge.embedding)
        self._habits = Habits(CAPACITY)
        self._pools = [Pool(CAPACITY) for _ in range(topics)]
        self._name_measures = np.zeros((topics, CAPACITY, NAME_MEASURES), np.float32)
        self._relevance = np.zeros((topics, CAPACITY), np.float32)
        self._named = np.zeros(CAPACITY, bool)
        self._fetched = np.zeros(CAPACITY, bool)
        self._prejudged = np.zeros(CAPACITY, np.float32)
        self._chance = np.zeros(CAPACITY, np.float32)

        self._steps: list[Step] = []
        self._links = 0
        self._unheard_steps: list[Step] = []
        self._unnamed: dict[int, Link] = {}
        self._found = np.zeros(topics, np.float32)
        self._visits = self._next_review = 0
        self._models: list[Model] = []
        self._readers: list[NameReader] = []

    def visit(self, visit: Visit, relevance: Floats) -> None:
        links = [Link(visit.page.url, visit.page.title), *visit.links[: CAPACITY // 4]]
        rows = self._rows([visit.key, *visit.link_keys[: CAPACITY // 4].tolist()], links)
        row, targets = int(rows[0]), rows[1:]
        if self._chance[row] and not self._fetched[row] and visit.depth:
            self._habits.learn(row, relevance.max() - self._chance[row])
        self._fetched[row], self._relevance[:, row] = True, relevance
        # One link in the text redeems a URL that is in the menu too.
        for place in np.flatnonzero((self._prejudged[targets] < 1) & ~self._fetched[targets]).tolist():
            self._prejudged[targets[place]] = max(self._prejudged[targets[place]], prejudge(visit.links[place]))

        step = Step(row, targets, np.array([link.offset >= 0 for link in links[1:]], bool))
        self._steps.append(step)
        self._unheard_steps.append(step)
        self._links += len(targets)
        self._found += relevance
        self._visits += 1

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:
        self._prejudged[self._rows([key], [Link(url)])] = 1

    def drop(self, key: int) -> None:
        if (row := self.slots.row(key)) is not None and self._chance[row] and not self._fetched[row]:
            self._habits.learn(row, -self._chance[row])
            self._chance[row] = 0

    def priorities(self, keys: Keys) -> Priorities:
        if self.judge.models:
            self._catch_up()
        rows = self.slots.find(keys)
        return np.where(rows >= 0, self._chance[rows] * self._prejudged[rows], np.nan).astype(np.float64)

    def evidence(self, topic: int, rows: Rows) -> Floats:
        """The network's inputs."""
        setting = [np.log(min(self._visits, 1000)), self._models[topic].peers.share]
        return np.hstack(
            [self._name_measures[topic, rows], self._pools[topic].measure(rows), np.full((len(rows), 2), setting)],
            dtype=np.float32,
        )

    def _rows(self, keys: list[int], links: Sequence[Link]) -> Rows:
        while self.slots.room < len(keys) or self._links > MOST_LINKS:
            self._forget_older_half()
        rows = self.slots.lend(keys)
        for place in np.flatnonzero(~self._named[rows]).tolist():
            self._unnamed.setdefault(rows[place], links[place])
        return rows

    def _forget_older_half(self) -> None:
        """A URL that no remembered page links to keeps the priority that the frontier has stored."""
        del self._steps[: len(self._steps) // 2 + 1]
        kept = np.zeros(CAPACITY, bool)
        for step in self._steps:
            kept[step.row] = kept[step.targets] = True
        self.slots.keep(kept)
        for table in (self._named, self._fetched, self._prejudged, self._chance, self._relevance):
            table[..., ~kept] = 0
        self._unnamed = {row: link for row, link in self._unnamed.items() if kept[row]}
        self._links = sum(len(step.targets) for step in self._steps)
        self._unheard_steps.clear()
        self._next_review = 0

    def _catch_up(self) -> None:
        """Work is put off until an answer is wanted, so that a resumed crawl hears its pages all at once."""
        rows = np.fromiter(self._unnamed, np.intp)
        if len(rows):
            links = list(self._unnamed.values())
            self._names.give(rows, links)
            self._habits.note(rows, links)
            self._named[rows] = True
            self._unnamed.clear()
        if self._visits >= self._next_review or self._models is not self.judge.models:
            self._review()
        elif len(rows) or self._unheard_steps:
            self._hear(self._unheard_steps, rows)
        self._unheard_steps.clear()

    def _review(self) -> None:
        rows = np.flatnonzero(self._named)
        if self._models is not self.judge.models:
            self._models = self.judge.models
            self._usual = Usual(self._names, rows)
            fitted = self.slots.find(np.array(self.judge.fitted_keys))
            still_here = (fitted >= 0) & self._fetched[fitted]
            self._relevance[:, fitted[still_here]] = [model.beliefs[still_here] for model in self._models]
        fetched = np.flatnonzero(self._fetched)
        self._readers = [
            NameReader(self._names, self._usual, model, fetched, relevance[fetched])
            for model, relevance in zip(self._models, self._relevance, strict=True)
        ]
        for pool in self._pools:
            pool.clear(self.slots.extent)
        self._hear(self._steps, rows)
        affordable = max(len(self._steps) * _REVIEW_GROWTH, self._links / _LINKS_REVIEWED_PER_PAGE)
        self._next_review = self._visits + 1 + int(affordable)

    def _hear(self, steps: list[Step], renamed: Rows) -> None:
        """Measure some names, pool some pages' links, and score every waiting URL that either touches."""
        for measures, reader in zip(self._name_measures, self._readers, strict=True):
            if len(renamed):
                measures[renamed] = reader.measure(renamed)
        touched = renamed
        if steps:
            links = Links(steps)
            for pool, relevance, measures in zip(self._pools, self._relevance, self._name_measures, strict=True):
                pool.add(links, self._fetched, relevance, measures[:, LIKENESS])
            touched = np.concatenate([renamed, links.targets])
        waiting = np.unique(touched[~self._fetched[touched]])
        modesty = _BALANCE * np.log((self._found.min() + 10) / (self._found + 10))
        by_topic = [self.network.log_odds(self.evidence(topic, waiting)) + less for topic, less in enumerate(modesty)]
        self._chance[waiting] = logistic(np.max(by_topic, axis=0) + self._habits.log_odds(waiting))


@cache
def _network() -> Network:
    [network] = shipped_networks("gleanery.strategies")
    return network
