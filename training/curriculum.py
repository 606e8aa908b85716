"""Choose the topics that the link network may learn from: none that resembles one on which they are measured."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.labelled_webs import VALIDATION_TOPICS, Task, Web, read_tasks
from gleanery.embedding import default_embedding
from training.lessons import vectors

TRAINING_TOPICS = Path(__file__).with_name("topics") / "wikis.jsonl"
MANUALS = ("postgresql-doc-15", "python-django-doc", "gimp-help-en")
FEWEST_PAGES = 12


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("webs", type=Path, help="the folder that holds archwiki/ and wikispeedia/")
    parser.add_argument("manuals", type=Path, help="the folder that holds Debian's manuals")
    parser.add_argument("--spare", type=Path, action="append", default=[], help="more topics to keep out of training")
    return parser


def teachable_tasks(webs: Path, manuals: Path, spare: list[Path]) -> list[Task]:
    spared = [task for topics in (VALIDATION_TOPICS, *spare) for task in read_tasks(topics, webs)]
    chapters = read_tasks(TRAINING_TOPICS.with_name("sites.jsonl"), manuals, webs, only=MANUALS)
    described = read_tasks(TRAINING_TOPICS, webs)
    named = filter(_described_by_name, _categories(dict.fromkeys(task.web for task in described)))
    return [
        task
        for task in (*described, *named, *chapters)
        if FEWEST_PAGES <= task.on_topic.sum() <= len(task.web.pages) / 4
        and not any(_alike(task, other) for other in spared)
    ]


def _categories(webs: Iterable[Web]) -> Iterator[Task]:
    """Each category makes a topic under its own name."""
    for web in webs:
        for category, members in sorted(web.categories.items()):
            if len(members) >= FEWEST_PAGES:
                name = category.rpartition("/")[2].replace("_", " ")
                yield Task(web, name, web.members([category]), web.members([]))


def _alike(task: Task, other: Task) -> bool:
    return task.web is other.web and (task.on_topic & other.on_topic).sum() > (task.on_topic | other.on_topic).sum() / 2


def _described_by_name(task: Task) -> bool:
    """Whether a category's name says what is in it. Some, such as "General history", do not."""
    closeness = vectors(task.web) @ default_embedding().embed([task.description])[0]
    return bool(task.on_topic[np.argsort(-closeness)[: task.on_topic.sum()]].mean() >= 0.3)
