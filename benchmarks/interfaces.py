"""Time every feature through every interface: python -m benchmarks.interfaces SMALL_SITE LARGE_SITE [--files FOLDER]

Each site is a folder of HTML. A time is wall time, the median where a call is repeated. Beside it stands its ratio to
a plain reference from the same run:
  gzip    reading and compressing the site's files, for work on every page
  python  starting Python, for a command
  GET     a fixed reply from a loopback server, for a call to something that is running
"""

import argparse
import asyncio
import gzip
import http.client
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

import mcp

import gleanery
from benchmarks.harness import COMMAND, Project, free_port, server
from benchmarks.replay import Replay, Reply
from gleanery.queries import MAX_WINDOW

COMMANDS, CALLS, CONSOLE_VIEWS = 3, 40, 3
"""How often each is repeated."""
TOPICS = ("tables and columns", "events and signals")
FILTER = "lang:en"
CONSOLE_PAGES = "setup topic spam filters results sites links searches documents appearance data"


class Timings:
    """One site's column of the table."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.references: dict[str, str] = {}

    def add(self, row: str, reference: str, seconds: float) -> None:
        self.seconds[row], self.references[row] = seconds, reference

    def once(self, row: str, reference: str, call: Callable[[], object]) -> None:
        self.each(row, reference, lambda _: call(), [None])

    def each(self, row: str, reference: str, call: Callable[[Any], object], inputs: Iterable[object]) -> None:
        times = []
        for given in inputs:
            start = time.perf_counter()
            call(given)
            times.append(time.perf_counter() - start)
        self.add(row, reference, median(times))

    def cell(self, row: str) -> str:
        if row not in self.seconds:
            return ""
        seconds = self.seconds[row]
        return f"{_rounded(seconds * 1e3)} ({_rounded(seconds / self.seconds[self.references[row]])}x)"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


class Sample:
    """Inputs from the searchable pages. Every row gets fresh ones, so that no cache of results could help."""

    def __init__(self, project: Project) -> None:
        self._dice = random.Random(7)
        self._pages = [(page["url"], re.findall(r"\b[a-z]{5,}\b", page["text"][:3000])) for page in project.export()]
        self.last_offset = min(len(self._pages), MAX_WINDOW) - 10
        self._pages = [(url, words) for url, words in self._pages if len(words) > 1]

    def urls(self, count: int = CALLS) -> list[str]:
        return [url for url, _ in self._dice.choices(self._pages, k=count)]

    def texts(self, count: int = CALLS) -> list[str]:
        return [" ".join(self._dice.sample(words, 2)) for _, words in self._dice.choices(self._pages, k=count)]


def get(url: str, timings: Timings, row: str, path: str, queries: list[dict[str, object]], token: str = "") -> None:
    def call(query: dict[str, object]) -> None:
        connection.request("GET", f"{path}?{urlencode(query)}", headers={"Authorization": f"Bearer {token}"})
        reply = connection.getresponse()
        body = reply.read()
        assert reply.status == 200, (row, reply.status, body[-1500:])

    with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        timings.each(row, "GET", call, queries)


def references(timings: Timings, site: Path) -> None:
    timings.once("gzip", "gzip", lambda: sum(len(gzip.compress(path.read_bytes(), 6)) for path in site.rglob("*.html")))
    timings.each("python", "python", subprocess.check_call, [[sys.executable, "-c", ""]] * 10)
    with Replay(lambda _: Reply(b"x" * 5000)) as plain:
        get(plain.url, timings, "GET", "/", [{}] * 200)


def bulk(timings: Timings, project: Project, site: Path) -> None:
    def run(*words: object) -> Callable[[], str]:
        return partial(project.run, *words)

    timings.once("import a folder", "gzip", run("import", site))
    timings.once("import WARC", "gzip", partial(Project().run, "import", project.folder / "archive"))
    timings.once("build", "gzip", run("build"))
    timings.once("build, nothing changed", "gzip", run("build"))
    for ending in ("jsonl", "csv", "parquet"):
        timings.once(f"export {ending}", "gzip", run("export", "--output", project.scratch / f"pages.{ending}"))
    for option in ("--markdown", "--sections"):
        timings.once(f"export {option}", "gzip", run("export", option, "--output", project.scratch / "pages.jsonl"))
    timings.once("import the folder again", "gzip", run("import", site))


def corrections(timings: Timings, project: Project, sample: Sample) -> None:
    before = gleanery.Project(project.folder).status().snapshot
    marked, erased = sample.urls(2)
    timings.once("mark and build", "python", lambda: (project.run("mark", marked, "spam"), project.run("build")))
    timings.once("export --since", "python", partial(project.run, "export", "--since", before))
    timings.once("rollback", "python", partial(project.run, "rollback"))
    project.run("build")
    timings.once("erase", "python", partial(project.run, "erase", erased))


def files(timings: Timings, folder: Path) -> None:
    project, paths = Project(), [path for path in folder.rglob("*") if path.is_file()]
    timings.once("gzip files", "gzip files", lambda: [gzip.compress(path.read_bytes()) for path in paths])
    timings.once("import and build files", "gzip files", lambda: (project.run("import", folder), project.run("build")))


def topic_changes(timings: Timings, project: Project, topics: list[str]) -> None:
    for row, topic in zip(("build, first topic", "build, topic changed"), topics, strict=True):
        project.run("init", "--topic", topic)
        timings.once(row, "gzip", partial(project.run, "build"))


def commands(timings: Timings, project: Project, sample: Sample) -> None:
    timings.each("--help", "python", subprocess.check_output, [[COMMAND, "--help"]] * COMMANDS)
    timings.each("command: search", "python", partial(project.run, "search"), sample.texts(COMMANDS))
    timings.each("command: why", "python", partial(project.run, "why"), sample.urls(COMMANDS))
    for verb in ("status", "facets", "browse"):
        timings.each(f"command: {verb}", "python", project.run, [verb] * COMMANDS)


def python_api(timings: Timings, project: Project, sample: Sample) -> None:
    api = gleanery.Project(project.folder)
    timings.each("Python: search", "GET", api.search, sample.texts())
    timings.each("Python: why", "GET", api.why, sample.urls())
    timings.each("Python: browse", "GET", api.browse, [None] * CALLS)
    timings.each("Python: status", "GET", lambda _: api.status(), range(CALLS))


def visitors(timings: Timings, url: str, sample: Sample) -> None:
    def searches(**options: object) -> list[dict[str, object]]:
        return [{"q": text, **options} for text in sample.texts()]

    for row, path, queries in [
        ("HTTP: first search", "/api/search", searches()[:1]),
        ("HTTP: search", "/api/search", searches()),
        ("HTTP: filtered", "/api/search", searches(filter=FILTER)),
        ("HTTP: results 101-110", "/api/search", searches(offset=100)),
        ("HTTP: last page of all", "/api/search", [{"offset": sample.last_offset}] * CALLS),
        ("HTTP: newest first", "/api/search", searches(order="newest")),
        ("HTTP: sorted by title", "/api/search", searches(sort="title")),
        ("HTTP: a phrase", "/api/search", [{"q": f'"{text}"'} for text in sample.texts()]),
        ("HTTP: half typed", "/api/search", [{"q": text[:-2], "typing": "true"} for text in sample.texts()]),
        ("HTTP: more like this", "/api/search", [{"like": page} for page in sample.urls()]),
        ("HTTP: with a typo", "/api/search", [{"q": f"{text}q"} for text in sample.texts()]),
        ("HTTP: suggest", "/api/suggest", [{"q": text[:3]} for text in sample.texts()]),
        ("HTTP: browse", "/api/browse", [{}] * CALLS),
        ("HTTP: a page's text", "/api/page", [{"url": page} for page in sample.urls()]),
        ("HTTP: feed", "/feed", searches()),
        ("page: search", "/", searches()),
        ("page: browse", "/browse", [{}] * CALLS),
        ("page: stored text", "/cached", [{"url": page} for page in sample.urls()]),
    ]:
        get(url, timings, row, path, queries)


def console(timings: Timings, url: str, project: Project) -> None:
    token = gleanery.Project(project.folder).token("console")
    for page in ["", *CONSOLE_PAGES.split()]:
        get(url, timings, f"console: {page or 'overview'}", f"/console/{page}", [{}] * CONSOLE_VIEWS, token)
    get(url, timings, "metrics", "/metrics", [{}] * CONSOLE_VIEWS, gleanery.Project(project.folder).token("metrics"))


def edge(timings: Timings, origin: str, project: Project, sample: Sample) -> None:
    port, start = free_port(), time.perf_counter()
    with server(
        port, "/healthz", COMMAND, "edge", project.scratch / "edge", "--origin", origin, "--port", port
    ) as near:
        timings.add("edge: start and copy", "gzip", time.perf_counter() - start)
        get(near.url, timings, "edge: search", "/api/search", [{"q": text} for text in sample.texts()])


async def assistant(timings: Timings, project: Project, sample: Sample) -> None:
    program = mcp.StdioServerParameters(command=COMMAND, args=["mcp", str(project.folder)], env=dict(os.environ))
    start = time.perf_counter()
    async with mcp.Client(program) as client:
        await client.list_tools()
        timings.add("MCP: start", "python", time.perf_counter() - start)
        for tool, name, values in (("search", "query", sample.texts()), ("read_page", "url", sample.urls())):
            times = []
            for value in values:
                start = time.perf_counter()
                assert not (await client.call_tool(tool, {name: value})).is_error
                times.append(time.perf_counter() - start)
            timings.add(f"MCP: {tool}", "GET", median(times))


def measure(site: Path, topics: list[str]) -> Timings:
    timings, project = Timings(), Project()
    references(timings, site)
    bulk(timings, project, site)
    sample = Sample(project)
    commands(timings, project, sample)
    python_api(timings, project, sample)
    asyncio.run(assistant(timings, project, sample))
    start = time.perf_counter()
    with project.serve() as origin:
        timings.add("serve: start", "python", time.perf_counter() - start)
        visitors(timings, origin.url, sample)
        edge(timings, origin.url, project, sample)
        topic_changes(timings, project, topics)
        console(timings, origin.url, project)
    corrections(timings, project, Sample(project))
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", type=Path, nargs="+")
    parser.add_argument("--files", type=Path, help="a folder of PDF and office files, timed in the first column")
    parser.add_argument("--topics", nargs=2, default=TOPICS, help="two that every site has pages on")
    options = parser.parse_args()
    columns = [measure(site, options.topics) for site in options.sites]
    if options.files:
        files(columns[0], options.files)
    sizes = [f"{sum(1 for _ in site.rglob('*.html')):,} pages, ms" for site in options.sites]
    print("| " + " | ".join(["Call", "Reference", *sizes]) + " |\n|---|---|" + "--:|" * len(sizes))
    for row, reference in columns[0].references.items():
        print("| " + " | ".join([row, reference, *(column.cell(row) for column in columns)]) + " |")


if __name__ == "__main__":
    main()
