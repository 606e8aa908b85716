"""CPU time of link analysis on a simulated graph: python -m benchmarks.link_rank [--pages N] [--links N]"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gleanery.graph.links import Numbers
from gleanery.graph.rank import Scores, authority, inflow, link_rank_shares, settle, shares_by_weight
from gleanery.graph.shape import shape
from gleanery.spam.farms import link_farms

PAGES_PER_HOST = 100
LOCAL_SHARE = 0.8


def simulate(pages: int, links: int, random: np.random.Generator) -> tuple[Numbers, Numbers]:
    """Most links stay within their host, which makes rank slow to settle. The rest favour a few pages."""
    sources = np.sort(random.integers(0, pages, links))
    local = np.minimum(sources - sources % PAGES_PER_HOST + random.integers(0, PAGES_PER_HOST, links), pages - 1)
    popular = random.permutation(pages)[(pages * random.random(links) ** 4).astype(int)]
    is_closed_host = sources // PAGES_PER_HOST % 10 == 0
    targets = np.where(is_closed_host | (random.random(links) < LOCAL_SHARE), local, popular)
    return sources.astype(np.int32), targets.astype(np.int32)


def page_rank(count: int, sources: Numbers, targets: Numbers) -> Scores:
    """Plain PageRank, in one process."""
    shares = shares_by_weight(count, sources, None, None)
    return settle(count, lambda rank: inflow(rank, sources, targets, shares, count))


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{step:<24}{time.process_time() - start:6.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1_000_000)
    parser.add_argument("--links", type=int, default=10_000_000)
    options = parser.parse_args()
    pages, random = options.pages, np.random.default_rng(0)
    sources, targets = simulate(pages, options.links, random)
    host_of = np.arange(pages, dtype=np.int32) // PAGES_PER_HOST
    hosts = [f"site{host}.example" for host in range(host_of[-1] + 1)]

    with timed("PageRank"):
        page_rank(pages, sources, targets)
    with timed("LinkRank and authority"):
        shares = link_rank_shares(
            sources, host_of[sources] == host_of[targets], 365 * random.random(pages), np.zeros(pages)
        )
        authority(settle(pages, lambda rank: inflow(rank, sources, targets, shares, pages)))
    with timed("link farms"):
        link_farms(hosts, host_of, lambda: [(sources, targets)])
    with timed("degrees and components"):
        shape(pages, sources, targets)


if __name__ == "__main__":
    main()
