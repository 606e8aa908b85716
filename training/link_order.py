"""Fit the networks that steer a crawl: python -m training.link_order WEBS MANUALS [--spare TOPICS]...

One network gives the chance that a fetched page is on topic, and the other that a waiting URL is. The first crawls are
steered by rules of thumb. Each later round is steered by what the earlier ones taught, and so learns about the URLs
that it will really have to choose between (DAgger; Ross, Gordon and Bagnell 2011).
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

import gleanery.strategies
from benchmarks.labelled_webs import Task
from benchmarks.simulated_crawl import SimulatedCrawl
from gleanery.strategies.adaptive import NETWORK, Adaptive
from gleanery.strategies.focus import STEERING, Focus
from gleanery.topic.definition import Topic
from gleanery.topic.features import Floats
from gleanery.topic.network import Inputs, Network, Weights, as_matrix
from training import fitting
from training.curriculum import argument_parser, teachable_tasks

CRAWLS = (20, 60, 130)
"""How many there are in each round."""
BEST, OTHERS = 80, 60
"""How many waiting URLs are taken at each look: the best by priority, and a sample of the rest."""
FITTING = {STEERING: (12, 4e-3, 3000), NETWORK: (24, 1e-3, 6000)}
"""The width, weight decay and steps of each network."""
RISING = (": likeness", ": contrast", ": topic", ": closeness", ": nearest part", ": seeds", "topic's words")
"""A text that is nearer to the topic never speaks against its URL, even where the crawls give no example."""
LEADS = 0.15
"""A URL counts this much for leading to pages on topic, and the rest for being one."""


class Example(NamedTuple):
    """Holds the evidence about some pages or URLs, the truth about each, and how much each matters."""

    network: str
    inputs: Inputs
    truth: Floats
    importance: Floats


class RuleOfThumb(Network):
    """Stands in for a network that has not been trained yet."""

    def __init__(self, bias: float, weights: Mapping[str, float]) -> None:
        self._bias, self._weights = bias, weights

    def log_odds(self, inputs: Inputs) -> Floats:
        return np.asarray(self._bias + sum(inputs[name] * weight for name, weight in self._weights.items()), np.float32)


FIRST_RULES: dict[str, Network] = {
    STEERING: RuleOfThumb(-1, {"first odds": 0.5, "relative likeness": 1.5, "seed": 2}),
    NETWORK: RuleOfThumb(-4, {"name: likeness": 0.6, "context: likeness": 0.3, "parent": 1.5, "payoff": 2}),
}


def choose_seeds(task: Task, random: np.random.Generator) -> list[int]:
    """Most crawls start on the topic. Some start from a page that merely leads to it."""
    web = task.web
    starts = task.on_topic
    if random.random() < 0.15:
        starts = ~starts & np.isin(np.arange(len(starts)), web.sources[starts[web.targets]])
    well_linked = np.bincount(web.sources, minlength=len(web.pages)) >= 4
    seeds: list[int] = random.permutation(np.flatnonzero(starts & well_linked))[: random.choice([1, 3, 3, 3])].tolist()
    return seeds


def examples(task: Task, networks: Mapping[str, Network], random: np.random.Generator) -> Iterator[Example]:
    """Look at one crawl from time to time."""
    web, size = task.web, min(int(task.on_topic.sum()), 130)
    listed = np.flatnonzero(random.random(len(web.pages)) < random.choice([0, 0.2], p=[0.9, 0.1]))
    focus = Focus([Topic("", task.description)], "adaptive")
    strategy, judge = focus.strategy, focus.strategy.judge
    assert isinstance(strategy, Adaptive)
    strategy.network, judge.steering = networks[NETWORK], networks[STEERING]

    links = np.bincount(web.sources, minlength=len(web.pages))
    leads = np.minimum(1, 2 * np.bincount(web.sources, task.on_topic[web.targets], len(links)) / (links + 3))
    worth = (1 - LEADS) * task.on_topic + LEADS * leads

    def of_keys(values: np.ndarray, keys: list[int]) -> Floats:
        return np.array([values[web.by_key[key]] if key in web.by_key else 0 for key in keys], np.float32)

    crawl, models = SimulatedCrawl(web, focus, choose_seeds(task, random), dict.fromkeys(listed.tolist(), "")), None
    for fetched, _ in enumerate(islice(crawl, 3 * size), 1):
        if models is not judge.models:
            models, pages = judge.models, len(judge.fitted_keys)
            importance = np.full(pages, 1 / np.sqrt(pages + 10), np.float32)
            yield Example(STEERING, judge.fitted_evidence[0], of_keys(task.on_topic, judge.fitted_keys), importance)
        if crawl.waiting and (fetched in (3, 6) or fetched % max(size // 6, 5) == 0):
            keys = np.fromiter(crawl.waiting, np.int64)
            keys = keys[np.argsort(-focus.priorities(keys))]
            keys = np.concatenate([keys[:BEST], random.permutation(keys[BEST:])[:OTHERS]])
            # The order matters most at the head of the queue, and when few URLs there are good.
            scarcity = (of_keys(task.on_topic, keys[:BEST].tolist()).mean() + 0.1) ** -0.7
            importance = (1 + 4 * np.exp(-np.arange(len(keys), dtype=np.float32) / 20)) * scarcity
            inputs = strategy.features[0].hear(None, strategy.link_table.slots.find(keys))
            yield Example(NETWORK, inputs, of_keys(worth, keys.tolist()), importance)


def fit(name: str, gathered: list[Example]) -> Weights:
    own = [example for example in gathered if example.network == name]
    rows = [(as_matrix(example.inputs), example.truth, example.importance) for example in own]
    columns = (np.concatenate(column).astype(np.float32) for column in zip(*rows, strict=True))
    width, decay, steps = FITTING[name]
    names = list(own[0].inputs)
    rising = [each for each in names if each.endswith(RISING)]
    return fitting.fit(names, *columns, width=width, members=3, decay=decay, steps=steps, rising=rising)


def train(tasks: list[Task]) -> dict[str, Weights]:
    random, networks, last = np.random.default_rng(0), FIRST_RULES, list[Example]()
    odds = np.array([min(task.on_topic.sum(), 100) for task in tasks])
    for crawls in CRAWLS:
        chosen = random.choice(np.array(tasks), crawls, p=odds / odds.sum())
        gathered = [example for task in chosen for example in examples(task, networks, random)]
        weights, last = {name: fit(name, last + gathered) for name in networks}, gathered
        networks = {name: Network(own) for name, own in weights.items()}
    return weights


if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    fitting.save(train(teachable_tasks(options.webs, options.manuals, options.spare)), gleanery.strategies.__file__)
