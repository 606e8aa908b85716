"""How well each strategy stays on topic: python -m benchmarks.harvest WEBS [--topics FILE] [--plot FILE.svg]

With N on-topic pages reachable from the seeds, as the sites' own categories judge them:
  harvest  the on-topic share of the first N pages fetched
  recall   the share of the N that is found in 2N fetches
  cost     the pages fetched to find 80% of the N, divided by N (at best 0.8; capped at 10)
  kept F1  precision and recall of the pages that end up searchable

The real commands crawl a copy of each site on loopback, unless --simulate runs only the strategies, in this process.
"""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Project, read_jsonl
from benchmarks.labelled_webs import VALIDATION_TOPICS, Task, read_tasks
from benchmarks.replay import Replay, Site, page_path, read_files, static_site
from benchmarks.simulated_crawl import SimulatedCrawl
from gleanery.strategies.focus import BUILT_IN, Focus
from gleanery.topic.assess import assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.definition import Topic

COST_CAP = 10
PLOTTED = np.linspace(0, 4, 41)
"""Pages fetched, in units of N."""
COLOURS = ("#0072b2", "#777777", "#e69f00", "#d55e00", "#56b4e9", "#009e73", "#cc79a7")


@dataclass(frozen=True)
class Run:
    found: NDArray[np.float64]
    """The share of the N that had been found after each fetch."""
    targets: int
    kept_f1: float

    def found_after(self, budgets: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(budgets * self.targets, np.arange(len(self.found) + 1), [0, *self.found])

    def figures(self) -> list[float]:
        enough = np.flatnonzero(self.found >= 0.8)
        cost = (enough[0] + 1) / self.targets if len(enough) else COST_CAP
        return [*self.found_after(np.array([1.0, 2.0])), min(cost, COST_CAP), self.kept_f1]


def scored(task: Task, fetched: list[int], kept: list[int]) -> Run:
    targets = task.targets
    f1 = 2 * task.on_topic[kept].sum() / (len(kept) + targets)
    return Run(task.on_topic[fetched].cumsum() / targets, targets, f1)


def crawl(task: Task, folder: Path, strategy: str, cluster: str | None) -> Run:
    numbers = task.web.numbers
    with Replay(_site(folder)) as site:
        seeds = [f"{site.url}/{quote(path)}" for path, number in numbers.items() if number in task.seeds]
        project = Project("--topic", task.description, seeds=seeds)
        project.crawl(COST_CAP * task.targets, "--strategy", strategy, *(["--cluster", cluster] if cluster else []))
    project.run("build")
    kept = [numbers[page_path(page["url"])[1:]] for page in project.export()]
    return scored(task, [numbers[path[1:]] for path in site.pages_served() if path[1:] in numbers], kept)


def simulate(task: Task, strategy: str) -> Run:
    web, topics = task.web, [Topic("topic", task.description)]
    fetched = list(islice(SimulatedCrawl(web, Focus(topics, strategy), task.seeds), COST_CAP * task.targets))
    pages, features = [web.pages[number] for number in fetched], [web.features[number] for number in fetched]
    links = web.corpus.links_among(np.array(fetched))
    corpus = TopicCorpus([page.url for page in pages], features, pages.__getitem__, *links, range(len(task.seeds)))
    supports = assess(topics, corpus).supports[:, 0]
    return scored(task, fetched, np.array(fetched)[supports].tolist())


def plot(panels: Mapping[str, Mapping[str, list[Run]]]) -> str:
    """One panel for each group of topics, with a line for each strategy."""
    side, margin = 240, 56
    parts = []
    for column, (title, runs) in enumerate(panels.items()):
        parts.append(f'<g transform="translate({margin + column * (side + margin)} 36)">')
        parts.append(f'<text x="{side / 2}" y="-14" text-anchor="middle" font-weight="bold">{escape(title)}</text>')
        for tick in range(5):
            at = side * tick / 4
            parts.append(f'<path d="M0 {at}H{side}M{at} 0V{side}" stroke="#ddd"/>')
            parts.append(f'<text x="{at}" y="{side + 16}" text-anchor="middle">{tick}N</text>')
            parts.append(f'<text x="-6" y="{side - at + 4}" text-anchor="end">{25 * tick}%</text>')
        parts.append(f'<text x="{side / 2}" y="{side + 34}" text-anchor="middle">pages fetched</text>')
        for colour, of_strategy in zip(COLOURS, runs.values(), strict=False):
            found = np.mean([run.found_after(PLOTTED) for run in of_strategy], axis=0)
            points = " ".join(f"{side * x / 4:.0f},{side * (1 - y):.0f}" for x, y in zip(PLOTTED, found, strict=True))
            parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append("</g>")
    width = len(panels) * (side + margin) + 140
    for row, (colour, name) in enumerate(zip(COLOURS, next(iter(panels.values())), strict=False)):
        parts.append(f'<path d="M{width - 125} {50 + 20 * row}h18" stroke="{colour}" stroke-width="3"/>')
        parts.append(f'<text x="{width - 102}" y="{54 + 20 * row}">{escape(name)}</text>')
    parts.append('<text transform="translate(14 156) rotate(-90)" text-anchor="middle">on-topic pages found</text>')
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 324" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


@cache
def _site(folder: Path) -> Site:
    return static_site(read_files(folder / "html.tar.xz"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("webs", type=Path, help="the folder that holds archwiki/ and wikispeedia/")
    parser.add_argument("--topics", type=Path, default=VALIDATION_TOPICS)
    parser.add_argument("--strategy", action="append", help="by default, all seven")
    parser.add_argument("--apart", action="append", default=[], help="also show the topic that starts with these words")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--cluster", metavar="ADDRESS", help="crawl on this Dask cluster")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    tasks = read_tasks(options.topics, options.webs)
    folders = [options.webs / row["web"] for row in read_jsonl(options.topics)]
    groups = {f"all {len(tasks)} topics": ""} | {start: start for start in options.apart}
    panels: dict[str, dict[str, list[Run]]] = {title: {} for title in groups}
    print("| Strategy | Harvest | Recall | Cost | Kept F1 |", *(f"Harvest, {start} |" for start in options.apart))
    print("|---" * (5 + len(options.apart)) + "|")
    for strategy in options.strategy or BUILT_IN:
        runs = [
            simulate(task, strategy) if options.simulate else crawl(task, folder, strategy, options.cluster)
            for task, folder in zip(tasks, folders, strict=True)
        ]
        for title, start in groups.items():
            chosen = [run for run, task in zip(runs, tasks, strict=True) if task.description.startswith(start)]
            panels[title][strategy] = chosen
        overall, *apart = (np.mean([run.figures() for run in panel[strategy]], axis=0) for panel in panels.values())
        cells = [f"{figure:.3f} |" for figure in (*overall, *(figures[0] for figures in apart))]
        print(f"| `{strategy}` |", *cells, flush=True)
    if options.plot:
        options.plot.write_text(plot(panels), encoding="utf-8")


if __name__ == "__main__":
    main()
