"""Memory, descriptors and disk over a simulated year of revisits: python -m benchmarks.soak [--days N] [--step N]

One process crawls every `step` days, and builds every week, while its clock is moved forward. The site always has 200
pages. Every day one goes (in turn with 410, 404 and a redirect) and a new one comes, so that it turns over nearly
twice. A tenth of the pages change daily, and a third carry a token that changes with each request. The page budget is
just over the site's size, and the archive's budget is small enough for compaction to start within months.
"""

import argparse
import gc
import secrets
import tempfile
import time
from pathlib import Path

import psutil
import time_machine

from benchmarks.harness import finish
from gleanery import urls
from gleanery.indexer.loss_guard import LossError
from gleanery.store.folder import size
from tests.loopback import Reply, Site, html, prose, redirect
from tests.projects import make_project

PAGES = 200
ENDS = (Reply(status=410), Reply(status=404), redirect("/"))
BUDGET_MIB = 3
PARTS = ("archive", "derived", "snapshots", "state")
GROWTH_ALLOWED = 1.15


def site_on(day: int) -> dict[str, object]:
    def answer(request) -> Reply | str:
        number = int(request.path[1:])
        if number < day:
            return ENDS[number % len(ENDS)]
        token = f'<meta name="csrf" content="{secrets.token_hex()}">' * (number % 3 == 0)
        return html(f"Page {number}", text=prose((number, day * (number % 10 == 0)), 300), head=token)

    return {"/": html("Home", *(f"/{number}" for number in range(day, day + PAGES))), "*": answer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--step", type=int, default=1)
    options = parser.parse_args()
    process, rows, refused = psutil.Process(), [], 0
    print("  day  searchable  requests a day  memory MB  descriptors  " + "  ".join(f"{part} MB" for part in PARTS))
    with Site() as site, tempfile.TemporaryDirectory() as folder, time_machine.travel(time.time()) as clock:
        settings = {"crawl": {"max_pages": PAGES + 20}, "archive": {"budget_mib": BUDGET_MIB, "file_mib": 0.25}}
        project = make_project(Path(folder), [site.url], settings)
        for day in range(0, options.days + 1, options.step):
            site.pages = site_on(day)
            project.crawl()
            if day % 7 < options.step:
                try:
                    project.build()
                except LossError:
                    refused += 1
            if day and day % 30 < options.step:
                gc.collect()
                disk = [size(project.folder.root / part) / 1e6 for part in PARTS]
                rows.append((memory := process.memory_info().rss / 1e6, files := process.num_fds(), sum(disk)))
                counts = (
                    f"{day:5} {project.status().searchable:11} {len(site.log) / 30:15.0f} {memory:10.0f} {files:12}"
                )
                print(
                    counts + "".join(f"{mb:{len(part) + 5}.2f}" for part, mb in zip(PARTS, disk, strict=True)),
                    flush=True,
                )
                site.log.clear()
            clock.shift(options.step * 86400)
        project.build()
        served = {urls.target(page.url) for page in project.pages()}
    found = len(served & {f"/{number}" for number in range(day, day + PAGES)})
    # The last quarter's peak against the second's, by which time the budgets bind.
    quarter = len(rows) // 4
    growth = [max(column[-quarter:]) / max(column[quarter : 2 * quarter]) for column in zip(*rows, strict=True)]
    figures = ", ".join(
        f"{name} {ratio:.2f}x" for name, ratio in zip(("memory", "descriptors", "disk"), growth, strict=True)
    )
    finish(
        max(growth) <= GROWTH_ALLOWED and found >= 0.95 * PAGES,
        f"{figures}; {found} of {PAGES} live pages are served; {refused} builds refused",
    )


if __name__ == "__main__":
    main()
