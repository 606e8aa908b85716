"""Does link authority help to find a page by its name? python -m benchmarks.authority SAVED_SITE...

The site is imported and built as usual, and searched with its authority scores and with them set to zero. The figures
are mean reciprocal ranks. A page is asked for by its title, and by the shorter name that a person might type.
"""

import argparse
import random
import re
import tarfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from benchmarks import search_data
from benchmarks.harness import Project
from gleanery.index.writer import write_catalog
from gleanery.queries import Query
from gleanery.records import Content, Entry
from gleanery.search.engine import Engine
from gleanery.store.snapshots import CATALOG, Snapshots

NAMES: dict[str, Callable[[str], str]] = {
    "title": lambda title: title,
    "no qualifier": lambda title: re.split(r" \(|, | - ", title)[0],
    "longest word": lambda title: max(re.findall(r"\w+", title.partition(" - ")[0]) or [title], key=len),
}


def reciprocal_rank(engine: Engine, name: str, entry: Entry) -> float:
    hits = engine.search(Query(name)).hits
    return next((1 / rank for rank, hit in enumerate(hits, 1) if hit.url == entry.url), 0)


def measure(site: Path) -> None:
    project = Project()
    with tarfile.open(site) as archive:
        archive.extractall(project.scratch / "site", filter="data")
    project.run("import", project.scratch / "site", "--base-url", "https://saved.example/")
    project.run("build")
    built, plain = Snapshots(project.folder / "snapshots").current() / CATALOG, project.scratch / "plain"
    entries = [entry for entry, _ in search_data.engine(built).pages()]
    # Every page's words and vector are in the built catalog, so none is asked for.
    levelled = [replace(entry, authority=0) for entry in entries]
    write_catalog(plain, levelled, lambda _: Content(""), np.zeros((len(entries), 0)), previous=built)

    wanted = random.Random(7).sample(entries, min(2000, len(entries)))
    engines = [search_data.engine(folder) for folder in (plain, built)]
    for kind, name in NAMES.items():
        before, after = (fmean(reciprocal_rank(each, name(page.title), page) for page in wanted) for each in engines)
        print(f"{site.parent.name:12} {kind:13} without {before:.4f}  with {after:.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+", help="tar archives of HTML")
    for site in parser.parse_args().sites:
        measure(site)


if __name__ == "__main__":
    main()
