"""The CPU time that the HTTP layer adds to a search: all that the server spends, less the engine's share.

python -m benchmarks.http_overhead
"""

import tempfile
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from time import process_time, thread_time
from unittest.mock import patch
from urllib.parse import urlsplit

from gleanery.demo import practice_web
from gleanery.project import Project
from gleanery.queries import Query, Results
from gleanery.search.engine import Engine
from gleanery.web.server import in_background

WORDS = ("verb", "english", "sentence", "past+simple", "lessons")
WARM_UP, TIMED = 200, 2000


def overhead(connection: HTTPConnection, path: str, requests: int) -> float:
    """Milliseconds a request. The client runs in this thread, and the server in the others."""
    in_engine, search = 0.0, Engine.search

    def timed_search(engine: Engine, query: Query) -> Results:
        nonlocal in_engine
        start = thread_time()
        results = search(engine, query)
        in_engine += thread_time() - start
        return results

    before = process_time() - thread_time()
    with patch.object(Engine, "search", timed_search):
        for words in islice(cycle(WORDS), requests):
            connection.request("GET", f"{path}?q={words}")
            reply = connection.getresponse()
            assert reply.read() and reply.status == 200
    return (process_time() - thread_time() - before - in_engine) / requests * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with practice_web() as web:
            project = Project.init(folder, seeds=web.seeds)
            project.crawl(delay=0)
        project.build()
        with in_background(Path(folder), port=0) as url:
            connection = HTTPConnection(urlsplit(url).netloc)
            for path in ("/api/search", "/"):
                overhead(connection, path, WARM_UP)
                print(f"{path:12} {overhead(connection, path, TIMED):.2f} ms of CPU a request, beyond the engine's")


if __name__ == "__main__":
    main()
