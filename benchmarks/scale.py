"""Builds and searches at scale: python -m benchmarks.scale FOLDER SAVED_SITE... [--pages N] [--peers PREFIX]

The pages are simulated, by mixing the paragraphs of the saved sites. They lie on many hosts, one of them a giant, and
have no lists to mine. A topic is judged for every page, with a limit of 0 so that all of them are indexed.

FOLDER keeps the project and the figures of each finished build, so the same command carries on after a stop. Searches
are timed anew in each run, after the changes. PREFIX is as for `search_speed`.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import urlencode

import psutil

from benchmarks import search_speed
from benchmarks.harness import COMMAND, Client, free_port, server
from benchmarks.mixed_web import MixedWeb, real_pages
from benchmarks.search_data import latency, short_queries
from gleanery.index.layout import SEGMENTS_FOLDER, TABLE_FILE
from gleanery.runners.workers import cores
from gleanery.store.folder import size
from gleanery.store.snapshots import Snapshots, read_manifest

Figures = dict[str, float]

SETTINGS = """format = 1
[[topics]]
description = "software libraries and programming"
relevance_limit = 0
[archive]
budget_mib = 1_000_000
"""
PAGES_PER_IMPORT = 100_000
CLIENTS = 8
SHARDS = 4
SAMPLE_SECONDS = 0.01


class Trial:
    """A trial is one project, and the steps that measure it."""

    def __init__(self, folder: Path, sources: list[Path], pages: int, words: int) -> None:
        self._folder, self._project, self._log = folder, folder / "project", folder / "figures.json"
        self._sources, self._pages, self._words = sources, pages, words
        self._project.mkdir(parents=True, exist_ok=True)
        if not (settings := self._project / "gleanery.toml").exists():
            settings.write_text(SETTINGS)
        self._figures: dict[str, Figures] = json.loads(self._log.read_text()) if self._log.exists() else {}
        if self.step("size", lambda: {"pages": pages, "words": words}) != {"pages": pages, "words": words}:
            raise SystemExit(f"{folder} holds a trial of another size.")

    def step(self, name: str, measure: Callable[[], Figures]) -> Figures:
        if name not in self._figures:
            self._figures[name] = measure()
            self._log.write_text(json.dumps(self._figures, indent=1))
        return show(name, self._figures[name])

    def add(self, numbers: Iterable[int], edition: int = 0) -> Figures:
        path = self._web.write(self._folder / "pages.warc.gz", numbers, edition)
        figures = self._cost("import", path)
        path.unlink()
        return figures

    def build(self) -> Figures:
        """It starts from nothing, as what a stopped build had finished would not be counted."""
        for name in ("derived", "snapshots", "state"):
            shutil.rmtree(self._project / name, ignore_errors=True)
        return self._cost("build")

    def change(self, numbers: Iterable[int], edition: int) -> Figures:
        imported, built = self.add(numbers, edition), self._cost("build")
        return {unit: (max if "MB" in unit else sum)((imported[unit], built[unit])) for unit in built}

    def remove(self, number: int) -> Figures:
        subprocess.run([COMMAND, "mark", self._project, self._web.document(number).url, "removed"], check=True)
        snapshots, start = Snapshots(self._project / "snapshots"), time.perf_counter()
        before = snapshots.current()
        with ThreadPoolExecutor() as threads:
            build = threads.submit(self._cost, "build")
            while snapshots.current() == before and not build.done():
                time.sleep(SAMPLE_SECONDS)
            return {"s until it is not served": time.perf_counter() - start} | build.result()

    def build_again(self) -> Figures:
        """With nothing new, a build is a full one."""
        return self._cost("build")

    def disk(self) -> Figures:
        current = Snapshots(self._project / "snapshots").current()
        assert current
        sizes = {f"MB {name}": size(self._project / name) / 1e6 for name in ("archive", "derived", "snapshots")}
        files = read_manifest(current).files.items()
        bulk = sum(file.size for name, file in files if SEGMENTS_FOLDER in name and not name.endswith(TABLE_FILE))
        rest = {
            "MB of it not for shards": (size(current) - bulk) / 1e6,
            "MB state": size(self._project / "state") / 1e6,
        }
        return {"searchable": read_manifest(current).pages} | sizes | rest

    def search(self) -> Figures:
        with self._serving(1) as client:
            p50, p95 = latency(client.search, self._queries[0], time.perf_counter)
            process = psutil.Process(client.process.pid)
            own = {"MB of its own": own_megabytes(process), "MB with mapped files": process.memory_info().rss / 1e6}
        return {"ms p50": p50, "ms p95": p95} | own

    def shards(self, count: int) -> Figures:
        """The memory that is a server's own, after the same searches."""
        ports, settings = [free_port() for _ in range(count)], self._project / "gleanery.toml"
        with ExitStack() as servers:
            for number, port in enumerate(ports, 1):
                words = "serve", self._project, "--port", port, "--shard", f"{number}/{count}"
                shard = servers.enter_context(server(port, "/healthz", COMMAND, *words))
            servers.callback(settings.write_text, before := settings.read_text())
            settings.write_text(f"{before}\n[serve]\nshards = {[[f'http://127.0.0.1:{port}'] for port in ports]}\n")
            front = servers.enter_context(self._serving(1))
            p50, _ = latency(front.search, self._queries[0], time.perf_counter)
            sizes = [own_megabytes(psutil.Process(each.process.pid)) for each in (front, shard)]
        return {"ms p50": p50, "MB in the front": sizes[0], "MB in a shard": sizes[1]}

    def throughput(self) -> Figures:
        with self._serving(cores()) as client:
            return self._rate(client, lambda each, text: each.call("GET", f"/api/search?{urlencode({'q': text})}"))

    def fill_opensearch(self, peers: Path) -> Figures:
        shutil.rmtree(folder := self._folder / "opensearch", ignore_errors=True)
        with search_speed.opensearch(peers, folder) as client:
            search_speed.fill_opensearch(client, map(self._web.document, range(self._pages)))
            cpu = sum(psutil.Process(client.process.pid).cpu_times()[:2])
            stored = client.json("GET", "/d/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
        return {"s CPU": cpu, "MB": stored / 1e6}

    def opensearch(self, peers: Path) -> Figures:
        with search_speed.opensearch(peers, self._folder / "opensearch") as client:
            p50, p95 = latency(partial(search_speed.opensearch_hits, client), self._queries[0], time.perf_counter)
            rate = self._rate(client, lambda each, text: each.call(*search_speed.opensearch_request(text)))
        return {"ms p50": p50, "ms p95": p95} | rate

    @cached_property
    def _web(self) -> MixedWeb:
        return MixedWeb(real_pages(self._sources), self._pages, self._words)

    @cached_property
    def _queries(self) -> tuple[list[str], list[str]]:
        """For one client and for several. None comes twice."""
        pages = [*map(self._web.document, range(0, self._pages, max(1, self._pages // 4000)))]
        first = short_queries(pages[::2])
        return first, list(dict.fromkeys(text for text in short_queries(pages[1::2]) if text not in first))

    def _serving(self, workers: int) -> AbstractContextManager[Client]:
        port = free_port()
        return server(port, "/healthz", COMMAND, "serve", self._project, "--port", port, "--workers", workers)

    def _rate(self, client: Client, ask: Callable[[Client, str], tuple[int, bytes]]) -> Figures:
        """The first third of the queries warm up. The clients share the machine with the server."""

        def ask_all(texts: list[str]) -> None:
            with closing((own := Client(client.connection.port, client.process)).connection):
                assert all(ask(own, text)[0] == 200 for text in texts)

        texts = self._queries[1]
        for some in (texts[: len(texts) // 3], texts[len(texts) // 3 :]):
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                list(clients.map(ask_all, (some[first::CLIENTS] for first in range(CLIENTS))))
        return {f"searches a second for {CLIENTS} clients": len(some) / (time.perf_counter() - start)}

    def _cost(self, verb: str, *options: object) -> Figures:
        """The system's own count for the command and its workers, so that no peak is missed. The rest is sampled."""
        start, process = time.perf_counter(), subprocess.Popen([COMMAND, verb, self._project, *map(str, options)])
        main, peak, serial = psutil.Process(process.pid), 0.0, 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak, serial = max(peak, own_megabytes(main)), sum(main.cpu_times()[:2])
            time.sleep(SAMPLE_SECONDS)
        _, status, usage = ended
        process.returncode = status
        if status:
            raise SystemExit(f"gleanery {verb} failed.")
        cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
        own = {"s CPU in the main process": serial, "MB of its own": peak}
        return {"s": wall, "s CPU": cpu, "MB in the largest process": usage.ru_maxrss * 1024 / 1e6} | own


def own_megabytes(process: psutil.Process) -> float:
    """Mapped files are left out, as the system takes their memory back when it needs it."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def show(name: str, figures: Figures) -> Figures:
    print(f"{name:24}", ", ".join(f"{value:,.{2 * (value < 100)}f} {unit}" for unit, value in figures.items()))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--words", type=int, default=600)
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    pages, trial = options.pages, Trial(options.folder.resolve(), options.sources, options.pages, options.words)

    for first in range(0, pages, PAGES_PER_IMPORT):
        trial.step(f"import from {first:,}", partial(trial.add, range(pages)[first : first + PAGES_PER_IMPORT]))
    if options.peers:
        trial.step("OpenSearch's indexing", partial(trial.fill_opensearch, options.peers.resolve()))
    full = trial.step("full build", trial.build)
    trial.step("disk", trial.disk)
    some = trial.step("1% changed", partial(trial.change, random.Random(1).sample(range(pages), pages // 100), 1))
    trial.step("one page changed", partial(trial.change, [pages // 2], 2))
    print(f"A full build takes {full['s CPU'] / pages * 1e3:.2f} ms of CPU a page.")
    print(f"Importing and building a 1% change takes {some['s CPU'] / full['s CPU']:.1%} of that.")
    ours = show("search", trial.search())
    show("search, every core", trial.throughput())
    if options.peers:
        theirs = show("OpenSearch", trial.opensearch(options.peers.resolve()))
        p50, p95 = (theirs[unit] / ours[unit] for unit in ("ms p50", "ms p95"))
        print(f"Search is {p50:.1f}x as fast as OpenSearch at p50, and {p95:.1f}x at p95.")
    show(f"search, {SHARDS} shards", trial.shards(SHARDS))
    trial.step("a later full build", trial.build_again)
    trial.step("one page removed", partial(trial.remove, pages // 3))


if __name__ == "__main__":
    main()
