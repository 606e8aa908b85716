"""What millions of waiting URLs cost the operator: python -m benchmarks.large_frontier [--urls N]

The URLs are generated, a hundred to a host, and are never fetched: the page budget is one, which the seed takes.
"""

import argparse
import os
import time
from contextlib import closing

import gleanery
from benchmarks.harness import Project
from gleanery import urls
from gleanery.frontier.tables import FILE, CrawlTables
from gleanery.frontier.url_record import UrlRecord
from tests.loopback import Site, html


def cpu_of(project: Project, *command: object) -> float:
    before = sum(os.times()[2:4])
    project.run(*command)
    return sum(os.times()[2:4]) - before


def view_times(project: Project) -> dict[str, float]:
    """Seconds for the second view of each page, as the first also loads code."""
    seconds = {}
    with project.serve() as client:
        for path, purpose in ("/console/", "console"), ("/metrics", "metrics"):
            headers = {"Authorization": f"Bearer {gleanery.Project(project.folder).token(purpose)}"}
            for _ in range(2):
                start = time.perf_counter()
                client.connection.request("GET", path, headers=headers)
                reply = client.connection.getresponse()
                assert reply.read()
                assert reply.status == 200
                seconds[path] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=5_000_000)
    count = parser.parse_args().urls
    commands = [("status",), ("crawl", "--max-pages", 1, "--delay", 0)]
    with Site({"/": html("Home")}) as site:
        project = Project(seeds=[site.url])
        project.crawl(1)
        project.run("build")
        few = view_times(project)
        small = [cpu_of(project, *command) for command in commands]
        addresses = (f"https://host{number // 100}.test/articles/{number}" for number in range(count))
        with closing(CrawlTables.for_writing(project.folder / "state")) as tables:
            tables.save(UrlRecord(urls.key(url), url, urls.host(url), -n, 2) for n, url in enumerate(addresses))
            tables.commit()
        print(f"{count:,} URLs waiting, in {(project.folder / 'state' / FILE).stat().st_size / 1e6:,.0f} MB")
        for command, before in zip(commands, small, strict=True):
            print(f"{command[0]:7} {cpu_of(project, *command):.2f} s of CPU, against {before:.2f} s with none")
        for path, seconds in view_times(project).items():
            print(f"{path:9} {seconds * 1e3:.0f} ms, against {few[path] * 1e3:.0f} ms with none")


if __name__ == "__main__":
    main()
