"""Does link authority help to find a page by its name? python -m benchmarks.authority SAVED_SITE...

A site is imported and built as usual, and searched with and without authority. The figures are mean reciprocal ranks,
for pages asked for by title and by the shorter names that a person might type.

Which pages are wanted matters. If all are wanted equally, no prior can help, and the question is only whether it harms.
To stand for real demand, pages are also drawn by their links from one half of the site, while authority is computed
from the links of the other half.
"""

import argparse
import random
import re
import tarfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

import numpy as np
from msgspec.structs import replace

from benchmarks import search_data
from benchmarks.harness import Project
from benchmarks.link_rank import page_rank
from benchmarks.saved_pages import saved_pages
from gleanery.graph.rank import authority
from gleanery.queries import Query
from gleanery.search.engine import Engine
from gleanery.store.snapshots import CATALOG, Snapshots
from tests.index.catalogs import write_entries

SEARCHES = 2000
NAMES: dict[str, Callable[[str], str]] = {
    "title": lambda title: title,
    "no qualifier": lambda title: re.split(r" \(|, | - ", title)[0],
    "longest word": lambda title: max(re.findall(r"\w+", title.partition(" - ")[0]) or [title], key=len),
}


@cache
def reciprocal_rank(engine: Engine, name: str, url: str) -> float:
    hits = engine.search(Query(name)).hits
    return next((1 / rank for rank, hit in enumerate(hits, 1) if hit.url == url), 0)


def measure(site: Path) -> None:
    project = Project()
    with tarfile.open(site) as archive:
        archive.extractall(project.scratch / "site", filter="data")
    project.run("import", project.scratch / "site", "--base-url", "https://saved.example/")
    project.run("build")
    built = Snapshots(project.folder / "snapshots").current() / CATALOG
    entries = [entry for entry, _ in search_data.engine(built).pages()]

    def with_authority(name: str, scores: Iterable[float]) -> Engine:
        rescored = [replace(entry, authority=score) for entry, score in zip(entries, scores, strict=True)]
        write_entries(project.scratch / name, rescored, None, previous=built)
        return search_data.engine(project.scratch / name)

    numbers = {unquote(entry.url): number for number, entry in enumerate(entries)}
    links = [(unquote(page.url), unquote(link.url)) for page in saved_pages(site) for link in page.links]
    pairs = [(numbers[a], numbers[b]) for a, b in links if a != b and a in numbers and b in numbers]
    sources, targets = np.array(pairs, np.int32).T
    known, dice = sources % 2 == 0, random.Random(7)
    from_half = authority(page_rank(len(entries), sources[known], targets[known])).tolist()

    without = with_authority("none", [0.0] * len(entries))
    trials = {
        "equally": (dice.choices(entries, k=SEARCHES), search_data.engine(built)),
        "by links": (
            [entries[n] for n in dice.choices(targets[~known], k=SEARCHES)],
            with_authority("half", from_half),
        ),
    }
    for demand, (wanted, engine) in trials.items():
        for kind, name in NAMES.items():
            searches = [(name(page.title), page.url) for page in wanted]
            before, after = (fmean(reciprocal_rank(each, *ask) for ask in searches) for each in (without, engine))
            print(f"{site.parent.name:12} {demand:9} {kind:13} without {before:.3f}  with {after:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+", help="tar archives of HTML")
    for site in parser.parse_args().sites:
        measure(site)


if __name__ == "__main__":
    main()
