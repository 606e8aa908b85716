"""Fit the network that judges whole sites: python -m training.site_model FOLDER...

The folders are as for `topic_model`, and also hold the sites that `manuals.jsonl` names.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct, json

import gleanery.topic
from benchmarks.labelled_webs import Task, find_web
from gleanery.topic import devoted_sites
from gleanery.topic.evidence import Sample
from gleanery.topic.features import FeatureMatrix, Floats
from gleanery.topic.link_votes import LinkVotes
from gleanery.topic.model import WORDING, first_beliefs, fit, network
from gleanery.topic.network import Weights, as_matrix
from gleanery.topic.site_evidence import site_inputs
from training import fitting
from training.lessons import OPEN_WEB, Lesson, Teacher
from training.topic_model import clues_of, draw_lessons

MANUALS = Path(__file__).with_name("manuals.jsonl")
OF_MANY_SITES = ("many sites", "scattered news", "a few strays", "strays on a site", OPEN_WEB)
IN_EVERY_MANUAL = ("Bash", "C++", "Debian", "GNU", "Linux")
LABELLED_WEIGHT = 2
"""The sites of `topics/` are fewer than the manuals, but of more kinds."""
CRAWL_WEIGHT = 3
"""A focused crawl makes any site look devoted, and is how most pages come."""
USUAL_F1 = 0.7
ABSENT_COST = 1.5
RISING = (
    *("closeness of site", "low closeness", "low belief", "middle belief", "evenness"),
    *("share that mention it", "log of that share", "mentions of core", "kindred of core", "meaning of core"),
    *("meaning of main part", "mentions of most used word", "is the site's name"),
    *("title of home page", "words in title of home page", "lead of home page", "likeness of home page"),
    *(f"{measure} least used word" for measure in ("mentions of", "pages with", "leads with", "meaning of")),
    *("closeness of subject", "steadiness of subject", "leads without the title"),
)


class Manual(Struct):
    """A manual has topics that name all of it, a part, or nothing in it. Its pages have no labels."""

    web: str
    name: str
    whole: list[str]
    parts: list[str]
    absent: list[str]


class Case(NamedTuple):
    inputs: dict[str, float]
    is_whole: bool
    at_stake: float
    """The F1 that a wrong verdict on the site would lose."""


def judged(lesson: Lesson) -> tuple[dict[str, float], Floats]:
    """The evidence about a site, and the beliefs in its pages."""
    pages, clues = FeatureMatrix.stack(lesson.pages), clues_of(lesson, network(WORDING))
    links = LinkVotes(*lesson.links, first_beliefs(clues))
    beliefs = fit(lesson.profile, Sample(pages), clues, lesson.one_site, links)[1].relevance
    return site_inputs(lesson.profile, pages, clues, beliefs, lesson.home), beliefs


def can_judge(lesson: Lesson) -> bool:
    is_one_site = lesson.kind not in OF_MANY_SITES
    return is_one_site and bool(lesson.profile.parts) and len(lesson.pages) >= devoted_sites.MIN_PAGES


def labelled_cases(lessons: Iterable[Lesson]) -> Iterator[Case]:
    """Real sites count for more than parts of them."""
    for lesson in filter(can_judge, lessons):
        (inputs, beliefs), truth = judged(lesson), lesson.truth
        whole, by_page = (
            (2 * np.sum(kept & truth) + 1) / (np.sum(kept) + truth.sum() + 1) for kept in (beliefs >= 0, beliefs >= 0.5)
        )
        if truth.all():
            at_stake = (whole - by_page + 0.1) * (2 if lesson.task.on_topic.all() else 0.7)
        else:
            at_stake = (max(by_page - whole, 0) + 0.02) * (CRAWL_WEIGHT if lesson.kind == "crawl" else 1)
        yield Case(inputs, bool(truth.all()), LABELLED_WEIGHT * at_stake)


def manual_cases(folders: Sequence[Path]) -> Iterator[Case]:
    manuals, random = json.Decoder(Manual).decode_lines(MANUALS.read_bytes()), np.random.default_rng(0)
    names = [manual.name for manual in manuals if manual.name not in IN_EVERY_MANUAL]
    for manual in manuals:
        web = find_web(manual.web, folders)
        everything = np.ones(len(web.pages), bool)
        for description, kind in topics_of(manual, random.choice([each for each in names if each != manual.name], 2)):
            teacher = Teacher(Task(web, description, everything, ~everything), [], random)
            for inputs, beliefs in map(judged, filter(can_judge, teacher.samples())):
                kept = float(np.mean(beliefs >= 0.5))
                at_stake = {"whole": 1.1 - 2 * kept / (1 + kept), "part": USUAL_F1 * (1 - kept) + 0.05}
                yield Case(inputs, kind == "whole", at_stake.get(kind, ABSENT_COST))


def topics_of(manual: Manual, other_names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """People often add the site's name to a subject. With another site's name, the topic is absent."""

    def can_be_named(description: str) -> bool:
        return not any(each in description.lower() for each in (manual.name.lower(), ":", ",", " and "))

    yield manual.name, "whole"
    for descriptions, kind in ((manual.whole, "whole"), (manual.parts, "part"), (manual.absent, "absent")):
        for description in descriptions:
            yield description, kind
            if kind != "absent" and can_be_named(description):
                yield f"{description} with {manual.name}", kind
    for description, name in zip(filter(can_be_named, manual.whole), other_names, strict=False):
        yield f"{description} with {name}", "absent"


def train(cases: Iterable[Case]) -> Weights:
    inputs, truth, importance = zip(*cases, strict=True)
    columns = np.vstack([*map(as_matrix, inputs)]), np.float32(truth), np.float32(importance)
    return fitting.fit(list(inputs[0]), *columns, width=12, members=6, decay=4e-3, steps=3000, rising=RISING)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    folders = parser.parse_args().folders
    cases = chain(labelled_cases(draw_lessons(folders)), manual_cases(folders))
    fitting.save({devoted_sites.NETWORK: train(cases)}, gleanery.topic.__file__)
