"""Fit the topic model's networks: python -m benchmarks.train_topics WEBS [--spare TOPICS]...

Each lesson is a collection drawn from the labelled webs, of a kind that a build or a crawl meets.
No topic that resembles a held-out or spared one is used.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

import gleanery.topic
from benchmarks import fitting
from benchmarks.labelled_webs import HELD_OUT_TOPICS, Task, Web, read_tasks, training_tasks
from gleanery.embedding import default_embedding
from gleanery.embedding.static import unit
from gleanery.topic.definition import Topic
from gleanery.topic.evidence import Background, Neighbours
from gleanery.topic.gist import Gist, Gists, gist
from gleanery.topic.model import Clues, Model
from gleanery.topic.network import Network, Weights
from gleanery.topic.profile import Profile

ROUNDS = 2
LESSONS = 2000
ROWS_PER_LESSON = 300
MISS_COST = 2.2
"""Editors file a page under few of the subjects that it covers, so a miss costs more than a false alarm."""
WHOLE_WIKI = ("Linux", "Linux system administration", "installing and configuring Linux software", "Arch Linux")

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Lesson:
    profile: Profile
    gists: list[Gist]
    clues: Clues
    neighbours: Neighbours | None
    truth: NDArray[np.bool_]


def draw_pages(task: Task, random: np.random.Generator) -> tuple[Numbers, Numbers]:
    """Pages on and off the topic: a finished crawl, a young one, a small import, all on topic, or none."""
    kind = random.choice(["finished", "young", "import", "all", "none"], p=[0.34, 0.36, 0.12, 0.09, 0.09])
    is_crawl = kind in ("finished", "young") and not task.on_topic.all()
    order = np.argsort(-(_allure(task) * is_crawl * random.uniform(0.8, 2) + random.gumbel(size=len(task.on_topic))))
    on, off = order[task.on_topic[order]], order[~task.on_topic[order]]
    if task.on_topic.all() or kind == "all":
        return on[: _spread(3, 400, random)], off[:0]
    if kind == "import":
        return on[: _spread(1, 12, random)], off[: _spread(1, 60, random)]
    if kind == "none":
        return on[:0], off[: _spread(3, 600, random)]
    if kind == "young":
        on = on[: _spread(3, len(on), random)]
    off_per_on = random.uniform(0.2, 1.6) if kind == "young" else random.uniform(2, 12)
    # Seeds are drawn from the front, and people do not pick only the most typical pages.
    return random.permutation(on)[:300], off[: min(int(len(on) * off_per_on), 1500)]


@cache
def _allure(task: Task) -> NDArray[np.float64]:
    """A focused crawl goes first to the pages that resemble those on topic, and that they link to."""
    web, size = task.web, len(task.on_topic)
    likeness = _vectors(web) @ _vectors(web)[task.on_topic].mean(axis=0)
    pull = np.sqrt(
        np.bincount(web.targets, task.on_topic[web.sources], size) / (2 + np.bincount(web.targets, None, size))
    )
    return likeness / likeness.std() + pull / pull.std()


def draw_lesson(task: Task, webs: list[Web], random: np.random.Generator) -> Lesson:
    on, off = draw_pages(task, random)
    web, numbers = task.web, np.concatenate([on, off])
    gists = [(_short_gists(web) if short else web.gists)[n] for short in [random.random() < 0.15] for n in numbers]
    has_links = random.random() < 0.65
    if random.random() < (0.1 if len(on) else 0.5) and len(off):
        other = next(other for other in webs if other is not web)
        strangers = np.flatnonzero(~other.members(["IT"] if "IT" in other.categories else []))
        gists[len(on) :] = [other.gists[number] for number in random.choice(strangers, len(off))]
        has_links = False

    seed, mark = np.zeros(len(numbers), bool), np.full(len(numbers), np.nan, np.float32)
    seed[: min(len(on), random.choice([0, 1, 2, 3, 5], p=[0.17, 0.13, 0.1, 0.5, 0.1]))] = True
    only_examples = seed.any() and random.random() < 0.07
    if only_examples:
        mark[seed] = 1
    elif len(off) and random.random() < (0.8 if not len(on) else 0.06 if seed.any() else 0.5):
        seed[len(on) :][: random.integers(1, 3)] = True

    profile = Profile(Topic("", "" if only_examples else task.description), default_embedding())
    if random.random() < 0.12:
        gists = [replace(one, foreign=True) for one in gists]
        # The embedding knows other languages only dimly.
        for vectors in (profile.vector, profile.parts):
            noise = unit(random.normal(size=vectors.shape).astype(np.float32))
            vectors[:] = unit(vectors + 1.2 * noise * vectors.any(axis=-1, keepdims=True))
    neighbours = Neighbours(web.sources, web.targets, len(web.pages)).among(numbers) if has_links else None
    clues = Clues(np.zeros(len(numbers), np.float32), np.zeros(len(numbers), bool), mark, seed)
    return Lesson(profile, gists, clues, neighbours, task.on_topic[numbers])


def lessons(tasks: list[Task]) -> Iterator[Lesson]:
    """The same lessons at every call. Topics with a written description, and large ones, come more often."""
    random = np.random.default_rng(0)
    webs = list(dict.fromkeys(task.web for task in tasks))
    odds = np.array([(3 if task.seeds else 1) * min(task.on_topic.sum(), 100) for task in tasks])
    for task in random.choice(np.array(tasks), LESSONS, p=odds / odds.sum()):
        yield draw_lesson(task, webs, random)


def examples(tasks: list[Task], earlier: list[Weights]) -> list[NDArray[np.float32]]:
    """The inputs that the next round meets, the truth about each, and how much it matters."""
    random, networks, rows = np.random.default_rng(0), list(map(Network, earlier)), []
    for lesson in lessons(tasks):
        background = Background(Gists.stack(lesson.gists))
        inputs = Model(lesson.profile, background, lesson.clues, lesson.neighbours, networks).next_inputs()
        truth = lesson.truth
        chance = np.where(truth, 1, min(1, ROWS_PER_LESSON / len(truth)))
        kept = random.random(len(truth)) < chance
        importance = np.where(truth, MISS_COST, 1) / chance / (truth.sum() + 10)
        rows.append((inputs[kept], truth[kept], importance[kept]))
    return [np.concatenate(column).astype(np.float32) for column in zip(*rows, strict=True)]


def described_by_name(task: Task) -> bool:
    """Whether a category's name says what is in it. Some, such as "General history", do not."""
    closeness = _vectors(task.web) @ default_embedding().embed([task.description])[0]
    return bool(task.seeds) or task.on_topic[np.argsort(-closeness)[: task.on_topic.sum()]].mean() >= 0.3


def teachable_tasks(webs: Path, spare: list[Path]) -> list[Task]:
    spared = [task for topics in (HELD_OUT_TOPICS, *spare) for task in read_tasks(topics, webs)]
    return list(filter(described_by_name, training_tasks(webs, spared)))


def train(tasks: list[Task]) -> list[Weights]:
    linux = next(task.web for task in tasks if "System_administration" in task.web.categories)
    tasks = tasks + [Task(linux, name, np.ones(len(linux.pages), bool)) for name in WHOLE_WIKI]
    networks: list[Weights] = []
    for _ in range(ROUNDS):
        networks.append(fitting.fit(*examples(tasks, networks), width=16, decay=1e-3))
    return networks


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("webs", type=Path, help="the folder that holds archwiki/ and wikispeedia/")
    parser.add_argument("--spare", type=Path, action="append", default=[], help="more topics to keep out of training")
    return parser.parse_args()


def _spread(low: int, high: int, random: np.random.Generator) -> int:
    """A number that is as likely to be of one order of size as of another."""
    return round(np.exp(random.uniform(np.log(low), np.log(high))))


@cache
def _short_gists(web: Web) -> list[Gist]:
    return [gist(replace(page, text=page.text[:250]), default_embedding()) for page in web.pages]


@cache
def _vectors(web: Web) -> NDArray[np.float32]:
    return Gists.stack(web.gists).vectors


if __name__ == "__main__":
    options = arguments(__doc__)
    fitting.save(train(teachable_tasks(options.webs, options.spare)), gleanery.topic.__file__)
