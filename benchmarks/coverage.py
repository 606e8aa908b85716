"""How far is each sampler from the truth, on pairs of real crawls? python -m benchmarks.coverage WEBS [--work DIR]

WEBS holds `archwiki`, `wikispeedia` and `topics.jsonl`, as `labelled_webs` describes them. The two crawls of a pair
get their pages from different ports, so every match is by content. The log for random-search is simulated: the
names of the webs' categories, each as often as it has pages. `--work` keeps the crawls for another run.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import quote

from benchmarks.harness import read_jsonl
from benchmarks.replay import Replay, read_files, static_site
from gleanery import Project, urls
from gleanery.coverage import SAMPLERS, matches
from gleanery.coverage.estimate import Coverage
from gleanery.coverage.probing import Prober
from gleanery.errors import GleaneryError
from gleanery.settings.file import edit
from gleanery.web.server import in_background

WEBS = ("archwiki", "wikispeedia")
FIRST_PORT = 18640
"""Fixed, so that kept crawls can be served again."""
FEW = 2
"""Runs of each other sampler, whose bias is far larger than its spread."""


class Crawl(NamedTuple):
    budget: int
    topics: tuple[tuple[str, int], ...]
    """Whose seeds to start from: a web, and the number of one of its topics."""
    focused: bool = False


PAIRS = {
    "ArchWiki, same size": (Crawl(600, (("archwiki", 0),)), Crawl(600, (("archwiki", 1),))),
    "ArchWiki, small and large": (Crawl(300, (("archwiki", 2),)), Crawl(1500, (("archwiki", 3),))),
    "Wikipedia, far apart": (Crawl(800, (("wikispeedia", 0),)), Crawl(400, (("wikispeedia", 2),))),
    "Wikipedia, focused and broad": (Crawl(400, (("wikispeedia", 1),), True), Crawl(1200, (("wikispeedia", 3),))),
    "Both webs and one": (Crawl(1000, (("archwiki", 1), ("wikispeedia", 0))), Crawl(500, (("wikispeedia", 4),))),
    "One web and both": (Crawl(300, (("archwiki", 2),)), Crawl(900, (("archwiki", 0), ("wikispeedia", 1)))),
}


def crawled(folder: Path, crawl: Crawl, topics: list[dict], origins: dict[str, str]) -> Project:
    chosen = [[topic for topic in topics if topic["web"] == web][number] for web, number in crawl.topics]
    seeds = [f"{origins[topic['web']]}/{quote(seed)}" for topic in chosen for seed in topic["seeds"]]
    project = Project.init(folder, seeds=seeds, topics=[chosen[0]["topic"]] * crawl.focused, scope="site")
    with edit(project.folder.settings) as settings:
        settings["crawl"]["delay"] = 0
        settings["network"] = {"allow_private": ["127.0.0.1/32"]}
    if not project.folder.snapshots.exists():
        project.crawl(max_pages=crawl.budget, strategy="adaptive" if crawl.focused else "breadth-first")
        project.build()
    return project


def pairs(webs: Path, work: Path) -> Iterator[tuple[str, Project, Project]]:
    topics = read_jsonl(webs / "topics.jsonl")
    sites = {web: static_site(read_files(webs / web / "html.tar.xz")) for web in WEBS}
    with ExitStack() as stack:
        ports = iter(range(FIRST_PORT, FIRST_PORT + 2 * len(WEBS)))
        sides = [{web: stack.enter_context(Replay(sites[web], next(ports))).url for web in WEBS} for _ in "ab"]
        for number, (name, crawls) in enumerate(PAIRS.items()):
            ours, theirs = (crawled(work / f"{number}{side}", crawls[side], topics, sides[side]) for side in (0, 1))
            yield name, ours, theirs


def simulated_log(webs: Path) -> Counter[str]:
    lines = [line for web in WEBS for line in (webs / web / "labels.tsv").read_text(encoding="utf-8").splitlines()]
    return Counter(line.partition("\t")[2].rpartition("/")[2].replace("_", " ") for line in lines)


@contextmanager
def probes_remembered() -> Iterator[None]:
    """Repeats differ in the pages that they draw. Looking for each page only once makes many of them affordable."""
    finds, found = Prober.finds, {}

    def remembering(prober: Prober, page) -> bool:
        if page.url not in found:
            found[page.url] = finds(prober, page)
        return found[page.url]

    with patch.object(Prober, "finds", remembering):
        yield


def report(label: str, estimates: list[Coverage], truth: float, unfound: float) -> None:
    errors = [estimate.ratio / truth - 1 for estimate in estimates]
    covering = sum(estimate.low <= truth <= estimate.high for estimate in estimates)
    print(
        f"  {label:28} bias {fmean(errors):+7.1%}, worst {max(errors, key=abs):+7.1%}, "
        f"{covering} of {len(estimates)} intervals cover; "
        f"unfound {fmean(estimate.unfound for estimate in estimates):.1%} for {unfound:.1%}",
        flush=True,
    )


def measure(name: str, ours: Project, theirs: Project, log: Counter[str], repeats: int) -> None:
    addresses = [[page.url for page in project.pages()] for project in (ours, theirs)]
    here, there = (set(map(urls.target, each)) for each in addresses)
    truth = len(here) / len(there), len(there - here) / len(there)
    print(f"{name}: {len(here)} and {len(there)} pages, {len(here & there)} shared")
    inputs = {
        "random-search": {"queries": log},
        "random-address": {"hosts": sorted({urls.host(url) for each in addresses for url in each})},
    }

    def repeated(sampler: str, times: int) -> list[Coverage]:
        given = inputs.get(sampler, {})
        return [ours.coverage(theirs.folder.root, sampler=sampler, random_seed=seed, **given) for seed in range(times)]

    with in_background(theirs.folder.root, port=0) as url:
        report("random-query, a server", [ours.coverage(url, random_seed=repeats)], *truth)
    with probes_remembered():
        report("random-query", repeated("random-query", repeats), *truth)
        # As on engines a hundred times as large, the queries must narrow the matches down.
        with patch.object(matches, "MAX_WINDOW", matches.MAX_WINDOW // 100):
            report("random-query, window of 100", repeated("random-query", FEW), *truth)
        for sampler in SAMPLERS[1:]:
            try:
                report(sampler, repeated(sampler, FEW), *truth)
            except GleaneryError as error:
                print(f"  {sampler:28} {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--repeats", type=int, default=20, help="of the default sampler, on each pair")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, ours, theirs in pairs(options.webs, options.work or Path(scratch)):
            measure(name, ours, theirs, simulated_log(options.webs), options.repeats)


if __name__ == "__main__":
    main()
