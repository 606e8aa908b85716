"""How many new pages E-OTIE finds beside OTIE, on simulated webs: python -m benchmarks.fresh_pages [--webs N]"""

import argparse
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from benchmarks.labelled_webs import Web
from benchmarks.simulated_crawl import NOW, SimulatedCrawl
from gleanery.records import Link, Page
from gleanery.strategies.focus import Focus
from gleanery.topic.definition import Topic

PAGES, ON_TOPIC_SHARE, BUDGET, NEW_DAYS = 5000, 0.2, 500, 30
LINKS_PER_PAGE = 12
LINKS_TO_TOPIC = {True: 0.7, False: 0.075}
"""The share of links that lead to the topic, from pages on it and off it."""
TELLING_ANCHORS = {True: 0.6, False: 0.05}
"""The share of anchors that hold a topic word, for targets on it and off it."""
TOPIC_WORDS = ["jobs", "vacancy", "salary", "hiring", "career"]
OTHER_WORDS = [f"word{number}" for number in range(2000)]


def generate(random: np.random.Generator) -> tuple[Web, NDArray[np.bool_], NDArray[np.int64]]:
    """A web, which of its pages are on topic, and their ages in days. A page gathers links as it ages."""
    on_topic = random.permutation(PAGES) < ON_TOPIC_SHARE * PAGES
    ages = random.integers(0, 365, PAGES)
    draws = {}
    for side in (True, False):
        pull = (ages + 10) * (on_topic == side)
        draws[side] = iter(random.choice(PAGES, PAGES * LINKS_PER_PAGE, p=pull / pull.sum()).tolist())

    def wording(length: int, topical: int) -> str:
        others = [OTHER_WORDS[word] for word in random.integers(len(OTHER_WORDS), size=length - topical)]
        return " ".join([TOPIC_WORDS[word] for word in random.integers(len(TOPIC_WORDS), size=topical)] + others)

    today, pages = datetime.fromtimestamp(NOW, UTC).date(), []
    for number, (is_on, age) in enumerate(zip(on_topic.tolist(), ages.tolist(), strict=True)):
        sides = (random.random(LINKS_PER_PAGE) < LINKS_TO_TOPIC[is_on]).tolist()
        links = tuple(
            Link(_url(next(draws[side])), wording(3, int(random.random() < TELLING_ANCHORS[side]))) for side in sides
        )
        text = wording(100, random.poisson(8 if is_on else 0.3))
        pages.append(Page(_url(number), wording(4, int(is_on)), text, date=str(today - timedelta(age)), links=links))
    return Web(pages), on_topic, ages


def _url(number: int) -> str:
    return f"https://simulated.example/{number}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webs", type=int, default=5)
    figures: dict[str, list[tuple[float, float]]] = {"otie": [], "e-otie": []}
    for random in map(np.random.default_rng, range(parser.parse_args().webs)):
        web, on_topic, ages = generate(random)
        seeds = random.choice(np.flatnonzero(on_topic), 3, replace=False).tolist()
        sitemap = {number: web.pages[number].date for number in random.permutation(PAGES)[: PAGES // 2].tolist()}
        for strategy, rows in figures.items():
            focus = Focus([Topic("jobs", " ".join(TOPIC_WORDS))], strategy)
            fetched = list(islice(SimulatedCrawl(web, focus, seeds, sitemap), BUDGET))
            rows.append((on_topic[fetched].mean(), (on_topic & (ages <= NEW_DAYS))[fetched].sum()))
    means = {strategy: np.mean(rows, axis=0) for strategy, rows in figures.items()}
    for strategy, (harvest, new) in means.items():
        print(f"{strategy:7} harvest {harvest:.3f}  new pages on topic {new:.1f} of {BUDGET}")
    print(f"simulated gain in new pages: {means['e-otie'][1] / means['otie'][1] - 1:+.0%}")


if __name__ == "__main__":
    main()
