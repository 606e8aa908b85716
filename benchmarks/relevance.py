"""What a topic keeps: python -m benchmarks.relevance TOPICS FOLDER... [--model NAME] [--each]

The topics and sites are as `labelled_webs` describes them, and are judged in this process as a build would judge them.
  F1      for the topics that a part of a site is on, with no seeds and with two; seeds and unsure pages do not count
  whole   the sites, wholly on their topic, that keep 97% of their pages
  strays  the pages kept for a topic that is absent
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.labelled_webs import Task, read_tasks
from gleanery.embedding import Embedding, load_embedding
from gleanery.topic.assess import assess
from gleanery.topic.definition import Topic
from gleanery.topic.features import Flags

SEEDS = 2
NEARLY_ALL = 0.97


def kept(task: Task, model: Embedding | None, seeds: list[int]) -> Flags:
    corpus = replace(task.web.corpus, seeds=seeds)
    return assess([Topic("topic", task.description)], corpus, sentence_model=model).supports[:, 0]


def f1(task: Task, model: Embedding | None, seeds: list[int]) -> float:
    counted = ~task.unsure & ~np.isin(np.arange(len(task.unsure)), seeds)
    found, wanted = kept(task, model, seeds)[counted], task.on_topic[counted]
    return float(2 * (found & wanted).sum() / (found.sum() + wanted.sum()))


def scores(task: Task, model: Embedding | None) -> dict[str, float]:
    if task.on_topic.all():
        return {"whole": float(kept(task, model, []).mean() >= NEARLY_ALL)}
    if not task.on_topic.any():
        return {"strays": float((kept(task, model, []) & ~task.unsure).sum())}
    on_topic = np.random.default_rng(0).permutation(np.flatnonzero(task.on_topic))
    seeded = {"F1 with seeds": f1(task, model, on_topic[:SEEDS].tolist())} if len(on_topic) > 2 * SEEDS else {}
    return {"F1": f1(task, model, [])} | seeded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("topics", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", help="a sentence model")
    parser.add_argument("--each", action="store_true", help="show each topic's figures")
    options = parser.parse_args()
    model, figures = load_embedding(options.model) if options.model else None, dict[str, list[float]]()
    for task in read_tasks(options.topics, *options.folders):
        for name, score in scores(task, model).items():
            figures.setdefault(name, []).append(score)
            if options.each:
                print(f"{task.web.name:24.24} {task.description:48.48} {name} {score:.2f}")
    for name, each in figures.items():
        print(f"{name}: {fmean(each):.2f} over {len(each)} topics")


if __name__ == "__main__":
    main()
