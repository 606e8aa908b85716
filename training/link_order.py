"""Fit the adaptive strategy's network: python -m training.link_order WEBS [--spare TOPICS]...

Simulated crawls, steered by the shipped network, supply the waiting URLs that the next one learns from (a round of
DAgger; Ross, Gordon and Bagnell 2011). No topic that resembles a validation or spared one is used.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

import gleanery.strategies
from benchmarks.labelled_webs import Task
from benchmarks.simulated_crawl import SimulatedCrawl
from gleanery.strategies.adaptive import NETWORK, Adaptive
from gleanery.strategies.focus import Focus
from gleanery.topic.definition import Topic
from gleanery.topic.network import Inputs, Weights, as_matrix
from training import fitting
from training.curriculum import argument_parser, teachable_tasks

CRAWLS = 130
BEST, OTHERS = 80, 60
"""How many waiting URLs are taken at each look: the best by priority, and a sample of the rest."""

Example = tuple[Inputs, np.ndarray, np.ndarray]


def examples(task: Task, random: np.random.Generator) -> Iterator[Example]:
    """At some moments of one crawl: the evidence for waiting URLs, the truth about each, and how much it matters."""
    web, size = task.web, min(int(task.on_topic.sum()), 130)
    well_linked = np.bincount(web.sources, minlength=len(web.pages)) >= 4
    seeds = random.permutation(np.flatnonzero(task.on_topic & well_linked))[: random.choice([1, 3, 3, 3])]
    listed = np.flatnonzero(random.random(len(web.pages)) < random.choice([0, 0.2], p=[0.9, 0.1]))
    focus = Focus([Topic("", task.description)], "adaptive")
    strategy = focus.strategy
    assert isinstance(strategy, Adaptive)
    crawl = SimulatedCrawl(web, focus, seeds.tolist(), dict.fromkeys(listed.tolist(), ""))
    for fetched, _ in enumerate(islice(crawl, 3 * size), 1):
        if crawl.waiting and (fetched in (3, 6) or fetched % max(size // 5, 5) == 0):
            keys = np.fromiter(crawl.waiting, np.int64)
            keys = keys[np.argsort(-focus.priorities(keys))]
            keys = np.concatenate([keys[:BEST], random.permutation(keys[BEST:])[:OTHERS]])
            truth = np.array([key in web.by_key and task.on_topic[web.by_key[key]] for key in keys.tolist()])
            stands_for = max(1, (len(crawl.waiting) - BEST) / OTHERS)
            importance = np.where(np.arange(len(keys)) < BEST, 1, np.sqrt(stands_for))
            yield strategy.features[0].hear(None, strategy.link_table.slots.find(keys)), truth, importance


def gather(tasks: list[Task], random: np.random.Generator) -> list[Example]:
    odds = np.array([(3 if task.seeds else 1) * min(task.on_topic.sum(), 100) for task in tasks])
    chosen = random.choice(np.array(tasks), CRAWLS, p=odds / odds.sum())
    return [example for task in chosen for example in examples(task, random)]


def fit(gathered: list[Example]) -> Weights:
    rows = [(as_matrix(inputs), truth, importance) for inputs, truth, importance in gathered]
    columns = (np.concatenate(column).astype(np.float32) for column in zip(*rows, strict=True))
    return fitting.fit(list(gathered[0][0]), *columns, width=16, decay=7e-3)


if __name__ == "__main__":
    options = argument_parser(__doc__).parse_args()
    gathered = gather(teachable_tasks(options.webs, options.spare), np.random.default_rng(0))
    fitting.save({NETWORK: fit(gathered)}, gleanery.strategies.__file__)
