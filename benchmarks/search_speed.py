"""HTTP latency of the top 10 with facets and snippets: python -m benchmarks.search_speed SAVED_SITE [--peers PREFIX]

To time Meilisearch and OpenSearch too: micromamba create -y -p PREFIX -c conda-forge meilisearch opensearch
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.harness import Client, Project, free_port, server
from benchmarks.search_data import Document, documents, latency, short_queries

FACETS = ["shelf", "section"]


def report(name: str, ask: Callable[[str], list[Any]], texts: list[str]) -> None:
    answered = []
    p50, p95 = latency(lambda text: answered.append(bool(ask(text))), texts, time.perf_counter)
    print(f"{name:12} p50 {p50:.2f} ms  p95 {p95:.2f} ms  empty {answered.count(False)} of {len(texts)}", flush=True)


def gleanery(pages: list[Document], texts: list[str]) -> None:
    project = Project()
    project.load(page._asdict() for page in pages)
    project.run("build")
    with project.serve() as client:
        report("Gleanery", lambda text: client.search(text)["hits"], texts)
        kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(client.process.pid)]))
        print(f"{'':12} {kilobytes / 1024:.0f} MB resident")


def flat(pages: Iterable[Document]) -> Iterator[dict[str, Any]]:
    for number, (url, title, text, facets) in enumerate(pages):
        yield {"id": number, "url": url, "title": title, "text": text, **facets}


def meilisearch(peers: Path, pages: list[Document], texts: list[str]) -> None:
    port = free_port()
    command = [peers / "bin/meilisearch", "--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--log-level", "WARN"]
    settings = {"searchableAttributes": ["title", "text"], "filterableAttributes": FACETS}
    request = {"limit": 10, "facets": FACETS, "attributesToRetrieve": ["url", "title"]}
    request |= {"attributesToCrop": ["text"], "cropLength": 30, "attributesToHighlight": ["text"]}
    with tempfile.TemporaryDirectory() as folder, server(port, "/health", *command, cwd=folder) as client:
        client.json("PATCH", "/indexes/d/settings", json.dumps(settings))
        task = client.json("POST", "/indexes/d/documents?primaryKey=id", json.dumps([*flat(pages)]))["taskUid"]
        while client.json("GET", f"/tasks/{task}")["status"] not in ("succeeded", "failed"):
            time.sleep(1)

        def ask(text: str) -> list[Any]:
            return client.json("POST", "/indexes/d/search", json.dumps({"q": text, **request}))["hits"]

        report("Meilisearch", ask, texts)


def opensearch(peers: Path, folder: Path) -> AbstractContextManager[Client]:
    """Start OpenSearch on the data in a folder."""
    port, home = free_port(), peers / "libexec/opensearch"
    for needed in (home / "plugins", home / "logs", folder):
        needed.mkdir(exist_ok=True)
    options: dict[str, Any] = {"env": {"PATH": os.defpath, "OPENSEARCH_JAVA_HOME": str(peers / "lib/jvm")}}
    if os.geteuid() == 0:  # OpenSearch refuses to run as root.
        subprocess.run(["chown", "-R", "nobody", home, folder], check=True)
        options["user"] = "nobody"
    command = [home / "bin/opensearch", "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1"]
    command += [f"-Ehttp.port={port}", f"-Etransport.port={free_port()}", f"-Epath.data={folder}"]
    command += ["-Ecluster.routing.allocation.disk.threshold_enabled=false"]
    return server(port, "/_cluster/health?wait_for_status=green", *command, **options)


def fill_opensearch(client: Client, pages: Iterable[Document]) -> None:
    """Give it the pages in one segment, with which it is fastest."""
    prose = {"type": "text", "analyzer": "english", "term_vector": "with_positions_offsets"}
    fields = {"title": prose, "text": prose} | {name: {"type": "keyword"} for name in ("url", *FACETS)}
    client.json("PUT", "/d", json.dumps({"settings": {"number_of_replicas": 0}, "mappings": {"properties": fields}}))
    lines = ('{"index":{}}\n' + json.dumps(page) + "\n" for page in flat(pages))
    while bulk := "".join(islice(lines, 500)):
        assert not client.json("POST", "/d/_bulk", bulk)["errors"]
    client.connection.close()
    client.connection.timeout = None  # merging a large index takes many minutes
    for step in ("_refresh", "_forcemerge?max_num_segments=1", "_refresh", "_flush"):
        client.json("POST", f"/d/{step}")


def opensearch_request(text: str) -> tuple[str, str, str]:
    """The method, path and body."""
    request = {
        "query": {"multi_match": {"query": text, "fields": ["title^3", "text"]}},
        "size": 10,
        "_source": ["url", "title"],
        "aggs": {name: {"terms": {"field": name}} for name in FACETS},
        "highlight": {"fields": {"text": {"type": "fvh", "fragment_size": 200, "number_of_fragments": 1}}},
    }
    return "POST", "/d/_search", json.dumps(request)


def opensearch_hits(client: Client, text: str) -> list[Any]:
    return client.json(*opensearch_request(text))["hits"]["hits"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--megabytes", type=int, default=55, help="of text")
    options = parser.parse_args()
    pages = documents(options.site, options.megabytes)
    texts = short_queries(pages)
    print(f"{len(pages)} documents")
    gleanery(pages, texts)
    if options.peers:
        meilisearch(options.peers.resolve(), pages, texts)
        with tempfile.TemporaryDirectory() as folder, opensearch(options.peers.resolve(), Path(folder)) as client:
            fill_opensearch(client, pages)
            report("OpenSearch", partial(opensearch_hits, client), texts)


if __name__ == "__main__":
    main()
