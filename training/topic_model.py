"""Fit the topic model's networks: python -m training.topic_model WEBS --sites FOLDER... [--spare TOPICS]...

Each lesson is a collection drawn from the labelled webs, of a kind that a build or a crawl meets.
No topic that resembles a held-out or spared one is used.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

import gleanery.topic
from benchmarks.harness import read_jsonl
from benchmarks.labelled_webs import Task, Web
from benchmarks.saved_pages import saved_pages
from gleanery.embedding import default_embedding
from gleanery.topic.definition import Topic
from gleanery.topic.evidence import Background, Neighbours
from gleanery.topic.features import FeatureMatrix, TopicFeatures, gist
from gleanery.topic.lexicon import content_words
from gleanery.topic.model import Clues, Model
from gleanery.topic.network import Network, Weights
from gleanery.topic.profile import Profile
from training import fitting
from training.curriculum import argument_parser, teachable_tasks, vectors

ROUNDS = 2
LESSONS = 3600
ROWS_PER_LESSON = 300
MISS_COST = 2.2
"""Editors file a page under few of the subjects that it covers, so a miss costs more than a false alarm."""
KINDS = {
    "finished crawl": 0.29,
    "young crawl": 0.24,
    "small import": 0.14,
    "a few strays": 0.1,
    "whole site": 0.08,
    "all on topic": 0.06,
    "none on topic": 0.09,
}
WHOLE_SITES = Path(__file__).with_name("topics") / "whole-sites.jsonl"
WHOLE_SITE_SHARE = 0.11

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Lesson:
    profile: Profile
    gists: list[TopicFeatures]
    clues: Clues
    neighbours: Neighbours | None
    truth: NDArray[np.bool_]


def draw_pages(task: Task, random: np.random.Generator) -> tuple[Numbers, Numbers]:
    """The numbers of some pages on the topic, and of some off it."""
    kind = random.choice(list(KINDS), p=list(KINDS.values()))
    is_crawl = kind.endswith("crawl") and not task.on_topic.all()
    allure = _allure(task) * random.uniform(0.8, 2) if is_crawl else 0
    order = np.argsort(-(allure + random.gumbel(size=len(task.on_topic))))
    on, off = order[task.on_topic[order]], order[~task.on_topic[order]]
    if task.on_topic.all():
        return on[: _spread(5, 2500, random)], off
    if kind == "all on topic":
        corners = [
            pages for pages in task.web.categories.values() if len(pages) > 10 and task.on_topic[list(pages)].all()
        ]
        if corners:
            on = random.permutation(sorted(corners[random.integers(len(corners))]))
        return on[: _spread(2, 400, random)], off[:0]
    if kind == "none on topic":
        # The pages nearest to a topic are often about it, whatever their category.
        far = _allure(task)[off] < np.quantile(_allure(task)[off], 0.8)
        return on[:0], off[far][: _spread(1, 1000, random)]
    if kind == "a few strays":
        return on[: _spread(1, 100, random)], off[: _spread(1, 4, random)]
    if kind == "small import":
        return on[: _spread(1, 15, random)], off[: _spread(1, 200, random)]
    if kind == "whole site":
        return on, off[: _spread(1000, 4000, random)]
    if kind == "young crawl":
        on = on[: _spread(3, len(on), random)]
    off_per_on = random.uniform(0.2, 1.6) if kind == "young crawl" else random.uniform(2, 12)
    # Seeds are drawn from the front, and people do not pick only the most typical pages.
    return random.permutation(on)[:300], off[: min(int(len(on) * off_per_on), 1500)]


@cache
def _allure(task: Task) -> NDArray[np.float64]:
    """A focused crawl goes first to the pages that resemble those on topic, and that they link to."""
    web, size = task.web, len(task.on_topic)
    likeness = vectors(web) @ vectors(web)[task.on_topic].mean(axis=0)
    pull = np.sqrt(
        np.bincount(web.targets, task.on_topic[web.sources], size) / (2 + np.bincount(web.targets, None, size))
    )
    return likeness / likeness.std() + pull / pull.std()


def draw_description(task: Task, random: np.random.Generator) -> str:
    """Mostly the task's own. A long one, made of the titles and words of its pages, stands in for an ontology."""
    if random.random() > 0.2:
        return task.description
    pages = [task.web.pages[number] for number in random.choice(np.flatnonzero(task.on_topic), 40)]
    common = Counter(word for page in pages for word in dict.fromkeys(content_words(page.text[300:1500])))
    words = [word for word, _ in common.most_common(100)]
    rare = [word for word, count in common.items() if count == 2]
    terms = [*(page.title for page in pages[:15]), *random.choice(words or [""], 15), *random.choice(rare or [""], 50)]
    return ", ".join([task.description, *random.permutation(terms)[: _spread(5, len(terms), random)]])


def draw_lesson(task: Task, webs: list[Web], random: np.random.Generator) -> Lesson:
    on, off = draw_pages(task, random)
    web, numbers = task.web, np.concatenate([on, off])
    is_short = random.random() < 0.22
    gists = [(_short_gists(web) if is_short else web.gists)[number] for number in numbers]
    has_links = random.random() < 0.65
    if len(off) and random.random() < (0.15 if len(on) else 0.5):
        other = next(other for other in webs if other is not web)
        strangers = random.choice(np.flatnonzero(~other.members(["IT"])), len(off))
        gists[len(on) :] = [(_short_gists(other) if is_short else other.gists)[number] for number in strangers]
        has_links = False

    seed, mark = np.zeros(len(numbers), bool), np.full(len(numbers), np.nan, np.float32)
    seed[: min(len(on), random.choice([0, 1, 2, 3, 5], p=[0.24, 0.13, 0.08, 0.47, 0.08]))] = True
    only_examples = seed.any() and random.random() < 0.07
    if only_examples:
        mark[seed] = 1
    elif len(off) and random.random() < (0.8 if not len(on) else 0.06 if seed.any() else 0.6):
        seed[len(on) :][: random.integers(1, 3)] = True

    profile = Profile(Topic("", "" if only_examples else draw_description(task, random)), default_embedding())
    if random.random() < 0.15:
        gists = [replace(one, foreign=True) for one in gists]
    neighbours = Neighbours(web.sources, web.targets, len(web.pages)).among(numbers) if has_links else None
    clues = Clues(np.zeros(len(numbers), np.float32), np.zeros(len(numbers), bool), mark, seed)
    return Lesson(profile, gists, clues, neighbours, task.on_topic[numbers])


def lessons(tasks: list[Task]) -> Iterator[Lesson]:
    """The same lessons at every call. Topics with a written description, and large ones, come more often."""
    random = np.random.default_rng(0)
    webs = [web for web in dict.fromkeys(task.web for task in tasks) if web.categories]
    is_whole = np.array([task.on_topic.all() for task in tasks])
    odds = np.array([(3 if task.seeds else 1) * min(task.on_topic.sum(), 100) for task in tasks]) * ~is_whole
    odds = (1 - WHOLE_SITE_SHARE) * odds / odds.sum() + WHOLE_SITE_SHARE * is_whole / is_whole.sum()
    for task in random.choice(np.array(tasks), LESSONS, p=odds):
        yield draw_lesson(task, webs, random)


def examples(tasks: list[Task], earlier: list[Weights]) -> list[NDArray[np.float32]]:
    """The inputs that the next round meets, the truth about each, and how much it matters."""
    random, networks, rows = np.random.default_rng(0), list(map(Network, earlier)), []
    for lesson in lessons(tasks):
        background = Background(FeatureMatrix.stack(lesson.gists))
        inputs = Model(lesson.profile, background, lesson.clues, lesson.neighbours, networks).next_inputs()
        truth = lesson.truth
        chance = np.minimum(1, ROWS_PER_LESSON / np.where(truth, truth.sum(), (~truth).sum()))
        kept = random.random(len(truth)) < chance
        # A stray page stands out to a reader, however few there are.
        false_alarm_cost = np.clip(truth.sum() / 3 / max((~truth).sum(), 1), 1, 8)
        importance = np.where(truth, MISS_COST, false_alarm_cost) / chance / (truth.sum() + 10)
        rows.append((inputs[kept], truth[kept], importance[kept]))
    return [np.concatenate(column).astype(np.float32) for column in zip(*rows, strict=True)]


def whole_site_tasks(folders: list[Path]) -> Iterator[Task]:
    """Sites of which we take every page to be on topic."""
    for row in read_jsonl(WHOLE_SITES):
        web = Web(saved_pages(next(path for folder in folders if (path := folder / row["site"]).exists())))
        yield from (Task(web, topic, np.ones(len(web.pages), bool)) for topic in row["topics"])


def train(tasks: list[Task]) -> list[Weights]:
    networks: list[Weights] = []
    for _ in range(ROUNDS):
        networks.append(fitting.fit(*examples(tasks, networks), width=24, decay=7e-4, steps=12_000))
    return networks


def _spread(low: int, high: int, random: np.random.Generator) -> int:
    """A number that is as likely to be of one order of size as of another."""
    return round(np.exp(random.uniform(np.log(low), np.log(high))))


@cache
def _short_gists(web: Web) -> list[TopicFeatures]:
    return [gist(replace(page, text=page.text[:250]), default_embedding()) for page in web.pages]


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--sites", type=Path, action="append", required=True, help=f"a folder of {WHOLE_SITES.name}'s sites"
    )
    options = parser.parse_args()
    whole_sites = whole_site_tasks([options.webs, *options.sites])
    fitting.save(train([*teachable_tasks(options.webs, options.spare), *whole_sites]), gleanery.topic.__file__)
