"""Time, memory and disk of builds of growing size: python -m benchmarks.scale [PAGES ...]

The pages are generated HTML in a WARC file, with 10 links each. A full build parses them all. Then 1% of them
change, links and all, and then one page.
"""

import argparse
import random
import resource
import time
from pathlib import Path
from statistics import quantiles

from benchmarks.generated import words
from benchmarks.harness import Project, peak_memory
from gleanery.records import Capture
from gleanery.store import warc
from gleanery.store.folder import size

PAGES_PER_HOST = 5000


def url(number: int) -> str:
    return f"https://site{number // PAGES_PER_HOST}.example.org/{number}"


def write_pages(path: Path, numbers: range, total: int, length: int, edition: int = 0) -> Path:
    with path.open("wb") as file:
        for number in numbers:
            dice = random.Random(number * 3 + edition)
            targets = [int(total * dice.random() ** 2) for _ in range(10)]
            links = (f'<a href="{url(target)}">{words(random.Random(target), 2)}</a>' for target in targets)
            paragraphs = "".join(f"<p>{words(dice, length // 10)} {link}." for link in links)
            html = f"<!doctype html><html lang=en><title>{words(dice, 5)}</title><main>{paragraphs}</main>"
            file.write(warc.encode(Capture(url(number), time.time(), 200, (), html.encode())))
    return path


def timed(name: str, project: Project, *command: object) -> float:
    """Give the CPU seconds, which other work on the machine disturbs least."""
    with peak_memory() as memory:
        cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        project.run(*command)
        cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, time.perf_counter() - wall
    print(f"  {name:22} {wall:7.1f} s, {cpu:7.1f} s CPU, largest process {memory.largest_mb:.0f} MB", flush=True)
    return cpu


def measure(pages: int, length: int) -> float:
    print(f"{pages:,} pages of {length} words")
    project = Project()
    timed("import", project, "import", write_pages(project.scratch / "all.warc.gz", range(pages), pages, length))
    full = timed("full build", project, "build")
    folders = ", ".join(
        f"{name} {size(project.folder / name) / 1e6:,.0f} MB" for name in ("archive", "derived", "snapshots")
    )
    print(f"  disk: {folders}")

    dice, times = random.Random(3), []
    with project.serve() as client:
        for _ in range(600):
            query, start = words(dice, dice.randint(1, 3)), time.perf_counter()
            client.search(query)
            times.append((time.perf_counter() - start) * 1e3)
    cuts = quantiles(times[100:], n=100)
    print(f"  search over HTTP: p50 {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms")
    timed("gleanery search", project, "search", words(dice, 2))

    project.run("import", write_pages(project.scratch / "new.warc.gz", range(0, pages, 100), pages, length, edition=1))
    print(f"  a 1% change takes {timed('build after it', project, 'build') / full:.0%} of a full build's CPU")
    timed(
        "import of one page",
        project,
        "import",
        write_pages(project.scratch / "one.warc.gz", range(1), pages, length, 2),
    )
    timed("build after it", project, "build")
    return full


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--words", type=int, default=600)
    options = parser.parse_args()
    first, *others = (measure(pages, options.words) for pages in options.pages)
    for pages, seconds in zip(options.pages[1:], others, strict=True):
        print(f"{pages / options.pages[0]:g}x the pages take {seconds / first:.1f}x the CPU")


if __name__ == "__main__":
    main()
