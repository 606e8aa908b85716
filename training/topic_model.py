"""Fit the networks that judge pages: python -m training.topic_model FOLDER...

The folders hold the sites that the files in `topics/` name.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import gleanery.topic
from benchmarks.labelled_webs import read_tasks
from gleanery.topic.evidence import Sample
from gleanery.topic.features import FeatureMatrix, Floats
from gleanery.topic.link_votes import NO_VOTES, LinkVotes
from gleanery.topic.model import ROUNDS, WORDING, Clues, first_beliefs, first_clues, next_round
from gleanery.topic.network import Inputs, Network, Weights, as_matrix
from gleanery.topic.profile import SAME_WORD
from training import fitting
from training.lessons import OPEN_WEB, Lesson, Teacher

TOPICS = Path(__file__).with_name("topics")
ROWS_PER_LESSON = 150
MISS_COST = 3.5
"""Editors file a page under few of the subjects that it covers, so a miss costs more than a false alarm."""
NAMED_COST = 0.4
WEIGHTS = {
    "chapter": (2, 1.1),
    "crawl": (3, 2.5),
    "part of a site": (1.2, 1.5),
    "section": (3, 1.8),
    "unknown language": (1.6, 1.8),
    "many sites": (0.6, 1.3),
    "scattered news": (1.5, 1.5),
    "absent": (1, 0.7),
    OPEN_WEB: (3, 12),
}
"""How much more than usual the pages on topic, and the others, count in some kinds of lesson."""
NO_EVIDENCE = {
    *(
        "length",
        "readable",
        "has a title",
        "half met",
        "worded",
        "parts",
        "breadth",
        "framed",
        "first part is a phrase",
        "seed",
    ),
    *(name for name in NO_VOTES if name.startswith("weight")),
}
"""These inputs say how to read the others. Each of the others that is about a page can only speak for it."""
EVERYDAY_SITES = (
    "wikispeedia",
    "based-cooking",
    "recipes-3facet",
    "woocommerce-shop",
    "wordpress-reviews",
    "bbc",
    "20news-bydate-train",
)
"""All the others are about computing."""
COMPUTING = (
    "IT",
    "People/Computing_People",
    "Everyday_life/Computer_and_Video_games",
    "tech",
    "sci.crypt",
    "sci.electronics",
    "misc.forsale",
    "comp.graphics",
    "comp.os.ms-windows.misc",
    "comp.sys.ibm.pc.hardware",
    "comp.sys.mac.hardware",
    "comp.windows.x",
)


def draw_lessons(folders: Sequence[Path]) -> Iterator[Lesson]:
    """Pages about computing are strangers to an everyday topic, and the other way round."""
    tasks = [task for topics in sorted(TOPICS.glob("*.jsonl"), reverse=True) for task in read_tasks(topics, *folders)]
    random = np.random.default_rng(0)
    webs = dict.fromkeys(task.web for task in tasks if task.web.name != OPEN_WEB)
    computing, everyday = (
        [
            (web, page)
            for web in webs
            if (web.name in EVERYDAY_SITES) == is_everyday
            for page in random.permutation(np.flatnonzero(~web.members(COMPUTING)))[
                : 1500 if web.name == "wikispeedia" else 300
            ]
        ]
        for is_everyday in (False, True)
    )
    subjects = {task.web: task.description for task in tasks if task.on_topic.all() and " " not in task.description}
    for task in tasks:
        touches_computing = (task.on_topic & task.web.members(COMPUTING)).any()
        strangers = everyday if task.web.name not in EVERYDAY_SITES else [] if touches_computing else computing
        yield from Teacher(task, strangers, random, subjects.get(task.web, "")).lessons()


def fit_pages(
    lessons: Sequence[Lesson], inputs: Sequence[Inputs], *, width: int, members: int, miss_cost: float
) -> Weights:
    """Each lesson matters about equally. Its likeliest pages are taken more often than the rest, and weigh less."""
    random, rows = np.random.default_rng(0), []
    for lesson, own in zip(lessons, inputs, strict=True):
        truth, closeness = lesson.truth, lesson.measures["closeness"] + lesson.measures["kindred of best part"]
        is_likely = closeness >= np.sort(closeness)[-min(len(truth), truth.sum() + 60)]
        strata = np.where(truth, 2, is_likely)
        chance = np.minimum(1, ROWS_PER_LESSON / 2 / np.bincount(strata).clip(min=1))[strata]
        kept = (random.random(len(truth)) < chance) & ~lesson.example
        # Editors pass over many pages that an operator who typed these words would want.
        is_named = (lesson.measures["title of best part"] >= SAME_WORD) & truth.any()
        for_hits, for_others = WEIGHTS.get(lesson.kind, (1, 1))
        cost = np.where(truth, miss_cost * for_hits, np.where(is_named, NAMED_COST, 1) * for_others)
        importance = cost / chance / (truth.sum() + 8)
        rows.append((as_matrix(own)[kept], truth[kept], importance[kept]))
    columns = (np.concatenate(column).astype(np.float32) for column in zip(*rows, strict=True))
    rising = {name for name, values in inputs[0].items() if np.ndim(values) or name in NO_VOTES} - NO_EVIDENCE
    setting = inputs[0].keys() - rising - NO_EVIDENCE - {"has examples", "one site"}
    return fitting.fit(
        list(inputs[0]), *columns, width=width, members=members, decay=1e-3, steps=6000, rising=rising, blurred=setting
    )


def clues_of(lesson: Lesson, wording: Network) -> Clues:
    return first_clues(lesson.measures, lesson.matches, lesson.seed, lesson.example, wording)


def round_inputs(lesson: Lesson, clues: Clues, beliefs: Floats) -> Inputs:
    sample, links = Sample(FeatureMatrix.stack(lesson.pages)), LinkVotes(*lesson.links, beliefs)
    return next_round(lesson.profile, sample, clues, lesson.one_site, beliefs, links)[1]


def train(lessons: list[Lesson]) -> dict[str, Weights]:
    # The wording's network picks the pages to learn from, and should pick only those that say the words.
    plain = [lesson for lesson in lessons if lesson.kind != "whole site"]
    weights = {WORDING: fit_pages(plain, [lesson.measures for lesson in plain], width=10, members=2, miss_cost=1.7)}
    clues = [clues_of(lesson, Network(weights[WORDING])) for lesson in lessons]
    beliefs = list(map(first_beliefs, clues))
    for name in ROUNDS:
        inputs = list(map(round_inputs, lessons, clues, beliefs))
        weights[name] = fit_pages(lessons, inputs, width=20, members=6, miss_cost=MISS_COST)
        guesses = map(Network(weights[name]).probability, inputs)
        beliefs = [np.maximum(guess, lesson.example) for guess, lesson in zip(guesses, lessons, strict=True)]
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    folders = parser.parse_args().folders
    fitting.save(train(list(draw_lessons(folders))), gleanery.topic.__file__)
