"""An edge behind a simulated slow line: python -m benchmarks.edge SAVED_SITE [--only PART]

The planner's part builds with a sentence model, so it needs the `models` extra. Its slow device is simulated too.
"""

import argparse
import http.client
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.harness import Client, Project, finish, free_port, server
from benchmarks.search_data import Document, documents, key_word_queries
from benchmarks.slow_line import SlowLine

LINE = (0.040, 10e6)
"""Seconds for a round trip, and bits a second."""
PLANNER_LINES = {"slow line": (0.040, 1e6), "fast line": (0.002, 100e6)}
SLOWDOWNS = {"fast device": 1, "slow device": 15}
MODEL, MODEL_PAGES = "Xenova/all-MiniLM-L6-v2", 200
SEARCHES, DISTINCT, ROOM, VISITORS = 50_000, 10_000, 1000, 16


@contextmanager
def edge(origin: str, *options: object, slowdown: float = 1) -> Iterator[Client]:
    port, command = free_port(), [sys.executable, "-m", "benchmarks.slow_device", slowdown, "edge"]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        server(port, "/healthz", *command, folder, "--origin", origin, "--port", port, *options) as client,
    ):
        yield client


def built(pages: list[Document], *options: object) -> Project:
    project = Project()
    project.load(page._asdict() for page in pages)
    project.run("build", *options)
    return project


def queries(pages: list[Document], count: int) -> list[str]:
    texts = list(dict.fromkeys(text for text, _ in key_word_queries(pages, 2, 2 * count)))
    return texts[:count]


def race(clients: list[Client], texts: list[str]) -> list[float]:
    """Each one's median in milliseconds. They take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in clients]
    for text in texts:
        replies = []
        for client, taken in zip(clients, times, strict=True):
            start = time.perf_counter()
            replies.append(client.call("GET", "/api/search?" + urlencode({"q": text})))
            taken.append((time.perf_counter() - start) * 1e3)
        if len(set(replies)) > 1 or replies[0][0] != 200:
            finish(False, f"the replies to {text!r} differ")
    return list(map(median, times))


def copy(pages: list[Document]) -> bool:
    project = built(pages)
    with project.serve() as origin, SlowLine(origin.url, *LINE) as line, edge(line.url) as near:
        full = line.bytes
        here, there = race([near, Client(line.port, origin.process)], queries(pages, 500))
        print(f"latency: {here:.2f} ms at the edge, {there:.1f} ms from the origin: {there / here:.0f}x, same bytes")

        before, changed = line.bytes, random.Random(7).sample(pages, len(pages) // 100)
        project.load(page._replace(text=f"{page.text} Updated.")._asdict() for page in changed)
        project.run("build")
        while near.json("GET", "/healthz")["snapshot"] != origin.json("GET", "/healthz")["snapshot"]:
            time.sleep(0.2)
        share = (line.bytes - before) / full
        print(f"update: {len(changed)} of {len(pages)} pages changed, {share:.1%} of a {full / 1e6:.1f} MB copy sent")
    return there >= 10 * here and share <= 0.15


def cache(pages: list[Document]) -> bool:
    def visit(texts: list[str]) -> list[tuple[int, bool]]:
        """The size of each reply, and whether the cache had it."""
        with closing(http.client.HTTPConnection(near.url.removeprefix("http://"))) as connection:
            replies = []
            for text in texts:
                connection.request("GET", "/api/search?" + urlencode({"q": text, "where": True}))
                body = connection.getresponse().read()
                replies.append((body.rindex(b',"ran"'), json.loads(body)["ran"]["search"] == "cache"))
            return replies

    texts = queries(pages, DISTINCT)
    assert len(texts) == DISTINCT
    drawn = random.Random(7).choices(texts, [1 / rank for rank in range(1, DISTINCT + 1)], k=SEARCHES)
    with (
        built(pages).serve() as origin,
        SlowLine(origin.url, *LINE) as line,
        edge(line.url, "--cache", ROOM) as near,
        ThreadPoolExecutor(VISITORS) as visitors,
    ):
        replies = [each for some in visitors.map(visit, (drawn[n::VISITORS] for n in range(VISITORS))) for each in some]
    asked, kept = sum(size for size, _ in replies), [size for size, was_kept in replies if was_kept]
    print(f"cache: {len(kept) / SEARCHES:.1%} of searches and {sum(kept) / asked:.1%} of reply bytes came from it;")
    print(f"  with compression, {line.bytes / 1e6:.0f} MB crossed the line for {asked / 1e6:.0f} MB of replies")
    return min(sum(kept) / asked, 1 - line.bytes / asked) >= 0.65


def planner(pages: list[Document]) -> bool:
    pages, holds, choices = pages[:MODEL_PAGES], True, set()
    texts = queries(pages, 250)
    with built(pages, "--model", MODEL).serve() as origin:
        origin.search("warm up")
        for device, speed in product(SLOWDOWNS, PLANNER_LINES):
            with (
                SlowLine(origin.url, *PLANNER_LINES[speed]) as line,
                edge(line.url, "--interval", 1, slowdown=SLOWDOWNS[device]) as planned,
                edge(origin.url, "--no-offload", slowdown=SLOWDOWNS[device]) as local,
            ):
                race([planned, local], texts[:50])
                time.sleep(5)  # for the planner to measure
                plans = planned.json("GET", "/api/edge")["placements"]
                took, took_locally = race([planned, local], texts[50:])
            sent = tuple(plans["chosen"]["remote"]) if plans else ()
            print(f"{device}, {speed}: {', '.join(sent) or 'nothing'} at the origin", end="; ")
            print(f"{took:.1f} ms, against {took_locally:.1f} ms all local")
            for name, plan in plans.items():
                seconds, joules = plan["seconds"], plan["modelled_joules"]
                print(f"  modelled, {name}: {seconds * 1e3:.1f} ms, {joules * 1e3:.0f} mJ")
                holds &= seconds > plans["all_local"]["seconds"] or plans["chosen"]["modelled_joules"] <= joules
            holds &= took <= 1.1 * took_locally
            choices.add(sent)
    return holds and len(choices) > 1


def main() -> None:
    parts: dict[str, Callable[[list[Document]], bool]] = {"copy": copy, "cache": cache, "planner": planner}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--megabytes", type=int, default=20, help="of text")
    options = parser.parse_args()
    pages = documents(options.site, options.megabytes)
    held = {name: part(pages) for name, part in parts.items() if options.only in (None, name)}
    finish(all(held.values()), ", ".join(f"{name} {'holds' if holds else 'is short'}" for name, holds in held.items()))


if __name__ == "__main__":
    main()
