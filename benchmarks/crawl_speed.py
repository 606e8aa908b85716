"""Cost of crawl plus build beside Scrapy's crawl alone, on one saved site in one run.

python -m benchmarks.crawl_speed SITE, where SITE is a folder or a tar of HTML. Linux only; needs uv.
Gleanery runs with and without a topic, and the slower counts.
"""

import argparse
import ctypes
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from benchmarks.harness import COMMAND, Project, peak_memory
from benchmarks.replay import Replay, Site, read_files, static_site

PR_SET_CHILD_SUBREAPER = 36
PEER_PYTHON = ["uv", "run", "-q", "--no-project", "--with", "scrapy", "--with", "trafilatura", "python"]


class Cost(NamedTuple):
    """Milliseconds a page."""

    cpu: float
    wall: float


def children_cpu() -> float:
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost(name: str, site: Site, work: Callable[[str], object]) -> Cost:
    with Replay(site) as replay, peak_memory() as memory:
        cpu, wall = children_cpu(), time.perf_counter()
        work(replay.url + "/all.html")
        wall, cpu = time.perf_counter() - wall, children_cpu() - cpu
    pages = len(replay.pages_served())
    each = Cost(cpu / pages * 1e3, wall / pages * 1e3)
    print(f"{name:24} {pages} pages, {each.cpu:.1f} ms CPU and {each.wall:.1f} ms wall each, {memory.total_mb:.0f} MB")
    return each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--topic", default="Linux system administration")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # so that orphaned worker processes are counted too
    files = read_files(options.site)
    files["/all.html"] = "".join(f'<a href="{quote(path)}">page</a>' for path in files).encode()
    site = static_site(files)

    def ours(*init_options: str) -> Callable[[str], None]:
        def work(seed: str) -> None:
            project = Project(*init_options, seeds=[seed])
            project.crawl(len(files))
            project.run("build")

        return work

    def run(seed: str) -> None:
        project = Project("--topic", options.topic, seeds=[seed])
        limits = "--max-pages", len(files), "--delay", 0, "--per-host", 8, "--port", 0
        command = [COMMAND, "run", project.folder, *map(str, limits)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            assert any(line.startswith("Up to date") for line in process.stderr or ())
            process.send_signal(signal.SIGINT)
            process.communicate()

    def scrapy(mode: str) -> Callable[[str], object]:
        peer = Path(__file__).with_name("scrapy_peer.py")
        return lambda seed: subprocess.run([*PEER_PYTHON, peer, seed, os.devnull, mode], check=True)

    runs = (
        cost("Gleanery, no topic", site, ours()),
        cost("Gleanery, with a topic", site, ours("--topic", options.topic)),
    )
    print(f"`run` takes {cost('Gleanery, by run', site, run).cpu / runs[1].cpu - 1:.0%} more CPU than crawl and build")
    if not options.no_peers:
        subprocess.run([*PEER_PYTHON, "-c", "import scrapy.crawler, trafilatura"], check=True)
        links, text = (
            cost("Scrapy, links only", site, scrapy("links")),
            cost("Scrapy + trafilatura", site, scrapy("text")),
        )
        cpu, wall = map(max, zip(*runs, strict=True))
        print(f"Against Scrapy + trafilatura: {text.cpu / cpu:.1f}x less CPU, {text.wall / wall:.1f}x less wall time")
        print(f"Against Scrapy following links only: {links.cpu / cpu:.1f}x less CPU")


if __name__ == "__main__":
    main()
