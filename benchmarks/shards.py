"""Sharded search beside one index, over HTTP on this machine: python -m benchmarks.shards SAVED_SITE [--shards N]"""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.harness import COMMAND, Client, Project, free_port, server
from benchmarks.search_data import documents, latency, short_queries
from gleanery.settings.file import edit


def replies(name: str, client: Client, texts: list[str]) -> list[Any]:
    found: list[Any] = []
    p50, p95 = latency(lambda text: found.append(client.search(text)), texts, time.perf_counter)
    print(f"{name:10} p50 {p50:.1f} ms  p95 {p95:.1f} ms", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--shards", type=int, default=3)
    options = parser.parse_args()
    pages, project = documents(options.site, 55), Project()
    texts = short_queries(pages)
    project.load(page._asdict() for page in pages)
    project.run("build")
    with project.serve() as client:
        whole = replies("one index", client, texts)

    with ExitStack() as stack:
        replicas = []
        for number in range(1, options.shards + 1):
            port, share = free_port(), f"{number}/{options.shards}"
            command = COMMAND, "serve", project.folder, "--port", port, "--shard", share
            replicas.append([stack.enter_context(server(port, "/healthz", *command)).url])
        with edit(project.folder / "gleanery.toml") as settings:
            settings["serve"] = {"shards": replicas}
        sharded = replies(f"{options.shards} shards", stack.enter_context(project.serve()), texts)
    pairs = list(zip(whole, sharded, strict=True))
    for part in ("total", "facets"):
        print(f"same {part:7}{fmean(one[part] == other[part] for one, other in pairs):.1%}")
    tops = ([{hit["url"] for hit in reply["hits"]} for reply in pair] for pair in pairs)
    print(f"same hits   {fmean(len(one & other) / len(one) for one, other in tops if one):.1%}")


if __name__ == "__main__":
    main()
