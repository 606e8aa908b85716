"""Choose the topics that the link network may learn from: none that resembles one on which they are measured."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.labelled_webs import VALIDATION_TOPICS, Task, read_tasks
from gleanery.embedding import default_embedding
from training.lessons import vectors

TRAINING_TOPICS = Path(__file__).with_name("topics") / "wikis.jsonl"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("webs", type=Path, help="the folder that holds archwiki/ and wikispeedia/")
    parser.add_argument("--spare", type=Path, action="append", default=[], help="more topics to keep out of training")
    return parser


def teachable_tasks(webs: Path, spare: list[Path]) -> list[Task]:
    spared = [task for topics in (VALIDATION_TOPICS, *spare) for task in read_tasks(topics, webs)]
    return list(filter(_described_by_name, _training_tasks(webs, spared)))


def _training_tasks(webs: Path, spared: list[Task]) -> list[Task]:
    """Our training topics, and one for each category under its own name, less any that resembles a spared topic."""
    tasks = read_tasks(TRAINING_TOPICS, webs)
    for web in dict.fromkeys(task.web for task in tasks):
        for category, members in sorted(web.categories.items()):
            if 12 <= len(members) <= len(web.pages) / 5:
                name = category.rpartition("/")[2].replace("_", " ")
                tasks.append(Task(web, name, web.members([category]), web.members([])))
    return [task for task in tasks if not any(_alike(task, other) for other in spared)]


def _alike(task: Task, other: Task) -> bool:
    return task.web is other.web and (task.on_topic & other.on_topic).sum() > (task.on_topic | other.on_topic).sum() / 2


def _described_by_name(task: Task) -> bool:
    """Whether a category's name says what is in it. Some, such as "General history", do not."""
    closeness = vectors(task.web) @ default_embedding().embed([task.description])[0]
    return bool(task.seeds) or task.on_topic[np.argsort(-closeness)[: task.on_topic.sum()]].mean() >= 0.3
