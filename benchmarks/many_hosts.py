"""The pace of healthy hosts among sick ones, and under a topic: python -m benchmarks.many_hosts [--seconds N]

Of 300 simulated hosts, 200 are healthy and answer in 30 ms. The others are slow (8 s a page), silent, refuse
connections, or have names whose look-up times out after 10 s, and they come first among the seeds. A stub resolver maps
every name to loopback. The crawl has its default settings, so a host gives at most a page a second. Pace is the pages
that the healthy hosts serve in a fixed time from the crawl's first look-up. Half of all pages are about the topic.
"""

import argparse
import asyncio
import os
import random
import socket
import subprocess
import sys
import threading
import time

from benchmarks.generated import words
from benchmarks.harness import Project, finish

HOSTS = {"unresolvable": 30, "silent": 25, "slow": 30, "closed": 15, "healthy": 200}
ANSWER_SECONDS = {"healthy": 0.03, "slow": 8, "silent": 3600}
LOOK_UP_SECONDS = 10
PAGES_PER_HOST = 2000
TOPIC = "baking bread"
ON_TOPIC = "bread dough flour yeast loaf bake oven knead sourdough crust rye baker starter rise wheat".split()  # noqa: SIM905
OFF_TOPIC = "engine diesel gearbox axle tax court senate goal league tennis router kernel violin opera".split()  # noqa: SIM905


class Web:
    """One loopback server that plays every host, by the `Host` header."""

    def __init__(self) -> None:
        self.served: list[tuple[float, bool]] = []
        """When each page of a healthy host was served, and whether it is on topic."""
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._answer, "127.0.0.1", 0, backlog=1024))
        self._port = server.sockets[0].getsockname()[1]
        self._closed = socket.socket()
        self._closed.bind(("127.0.0.1", 0))
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def seeds(self, kind: str) -> list[str]:
        port = self._closed.getsockname()[1] if kind == "closed" else self._port
        return [f"http://{kind}.{number}.test:{port}/0" for number in range(HOSTS[kind])]

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := (await reader.readuntil(b"\r\n\r\n")).decode():
                name, host = request.split()[1][1:], request.split("Host: ")[1].split()[0]
                kind = host.partition(".")[0]
                await asyncio.sleep(ANSWER_SECONDS[kind] if name.isdigit() or kind == "silent" else 0)
                body = self._page(host, int(name)) if name.isdigit() else b""
                if body and kind == "healthy":
                    self.served.append((time.time(), int(name) % 2 == 0))
                status = b"200 OK" if body else b"404 Not Found"
                writer.write(b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _page(self, host: str, number: int) -> bytes:
        def about(page: int, count: int) -> str:
            return " ".join(dice.choices(OFF_TOPIC if page % 2 else ON_TOPIC, k=count))

        dice = random.Random(f"{host}{number}")
        links = (f'<a href="/{to}">{about(to, 2)}</a>' for to in dice.sample(range(PAGES_PER_HOST), 10))
        paragraphs = "".join(f"<p>{about(number, 18)} {words(dice, 6)} {link}." for link in links)
        return f"<!doctype html><html lang=en><title>{about(number, 4)}</title><main>{paragraphs}</main>".encode()


def crawl_with_stub_resolver() -> None:
    """Be the `gleanery` command, and print the time of the first look-up."""
    from gleanery.cli import main

    resolve, first = socket.getaddrinfo, threading.Lock()

    def stub(name: str, *options: int) -> list[object]:
        if first.acquire(blocking=False):
            print(time.time(), flush=True)
        if name.startswith("unresolvable"):
            time.sleep(LOOK_UP_SECONDS)
            raise socket.gaierror(socket.EAI_AGAIN, "timed out")
        return [*resolve("127.0.0.1", *options)]

    socket.getaddrinfo = stub
    main()


def pace(label: str, kinds: list[str], options: argparse.Namespace, *description: str) -> float:
    web, seconds = Web(), options.seconds
    project = Project(*description, seeds=[seed for kind in kinds for seed in web.seeds(kind)])
    script = "from benchmarks.many_hosts import *; crawl_with_stub_resolver()"
    # Without a number of pages, a crawl that finds nothing on its topic would rest, and so seem slow.
    limits = ["--max-time", str(seconds + 1), "--max-pages", "1000000", "--delay", str(options.delay)]
    cpu = -sum(os.times()[2:4])
    crawl = subprocess.run([sys.executable, "-c", script, "crawl", project.folder, *limits], capture_output=True)
    cpu += sum(os.times()[2:4])
    pages = [on_topic for at, on_topic in web.served if at < float(crawl.stdout) + seconds]
    rest = f"{sum(pages) / len(pages):.0%} on topic, {cpu / len(web.served) * 1e3:.1f} ms of CPU each"
    print(f"{label:22} {len(pages) / seconds:5.0f} pages a second, {rest}", flush=True)
    return len(pages) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--delay", type=float, default=1, help="raise it on a machine that cannot keep up")
    parser.add_argument("--topic", default=TOPIC)
    options = parser.parse_args()
    alone = pace("healthy hosts alone", ["healthy"], options)
    among = pace("among the sick", list(HOSTS), options) / alone
    focused = pace("alone, with a topic", ["healthy"], options, "--scope=web", f"--topic={options.topic}") / alone
    figures = f"healthy hosts keep {among:.0%} of their pace (>= 90%), and {focused:.0%} with a topic (>= 80%)"
    finish(among >= 0.9 and focused >= 0.8, figures)


if __name__ == "__main__":
    main()
