"""The five relevance repositories on simulated pages: python -m benchmarks.repository [PAGES...]

Each lookup asks for the total and the best ten of one topic, within a band 0.01 wide.
"""

import argparse
import time

import numpy as np

from gleanery.browse.discovery import Rpag, Rpat, as_forest
from gleanery.browse.hert import Hert
from gleanery.browse.ibag import Ibag
from gleanery.browse.relevance_index import LEVELS
from gleanery.browse.scores import FULL_SCORE, Numbers, Scores, score_table

TOPICS = 3
LIMIT = 0.3
SECOND_TOPIC_SHARE = 0.2
LOOKUPS = 200
BAND = FULL_SCORE // 100


def simulate(pages: int, random: np.random.Generator) -> tuple[Scores, Numbers]:
    """Every page supports a topic and some support two, with unrelated scores. Most scores are near the limit."""
    supports = np.zeros((pages, TOPICS), bool)
    first = random.integers(0, TOPICS, pages)
    supports[np.arange(pages), (first + 1) % TOPICS] = random.random(pages) < SECOND_TOPIC_SHARE
    supports[np.arange(pages), first] = True
    relevance = supports * (LIMIT + (1 - LIMIT) * random.beta(1.2, 4, supports.shape))
    parents = (np.arange(pages) * random.random(pages)).astype(int)
    return score_table(relevance, supports), as_forest(parents)


def compare(pages: int) -> None:
    random = np.random.default_rng(0)
    table, forest = simulate(pages, random)
    builders = {
        "RPaT": lambda: Rpat.build(table[:, 0], forest),
        "HERT": lambda: Hert.build(Rpat.build(table[:, 0], forest), LEVELS),
        "RPaG": lambda: Rpag.build(table, forest),
        "IBAG": lambda: Ibag.build(Rpag.build(table, forest), LEVELS, multilevel=False),
        "M-IBAG": lambda: Ibag.build(Rpag.build(table, forest), LEVELS, multilevel=True),
    }
    bands = [(low, low + BAND) for low in random.integers(int(LIMIT * FULL_SCORE), FULL_SCORE - BAND, LOOKUPS).tolist()]
    for name, build in builders.items():
        start = time.process_time()
        structure = build()
        built = time.process_time()
        visited = matches = 0
        for band in bands:
            nodes = structure.visit(0, *band)
            visited += len(nodes.pages)
            matches += nodes.best(*band, 10)[0]
        lookup = (time.process_time() - built) / LOOKUPS
        size = sum(array.nbytes for array in vars(structure).values())
        print(
            f"| {pages:,} | {name} | {matches // LOOKUPS:,} | {visited // LOOKUPS:,} "
            f"| {1000 * lookup:.3f} | {1000 * (built - start):.0f} | {size / 1e6:.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[10_000, 1_000_000])
    print("| Pages | Structure | Matches | Visited | Lookup, ms | Build, ms | MB |\n|--:|---|--:|--:|--:|--:|--:|")
    for pages in parser.parse_args().pages:
        compare(pages)


if __name__ == "__main__":
    main()
