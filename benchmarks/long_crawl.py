"""Memory and pace of one long crawl of a generated web: python -m benchmarks.long_crawl [--pages N] [--hosts N]

Each host is a port on loopback. A page has 300 words and 12 links, two of them to other hosts, and the web is
five times the size of the crawl, so that the frontier keeps growing.
"""

import argparse
import asyncio
import json
import random
import subprocess
import threading
from itertools import pairwise

import psutil

from benchmarks.generated import words
from benchmarks.harness import COMMAND, Project, peak_memory

STEPS = 10


class Web:
    def __init__(self, hosts: int, pages_per_host: int) -> None:
        self.ports: list[int] = []
        self.served = 0
        self._pages_per_host = pages_per_host
        self._loop = asyncio.new_event_loop()
        for _ in range(hosts):
            server = self._loop.run_until_complete(asyncio.start_server(self._answer, "127.0.0.1", 0))
            self.ports.append(server.sockets[0].getsockname()[1])
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        port = writer.get_extra_info("sockname")[1]
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                name = request.split()[1][1:]
                body = self._page(port, int(name)) if name.isdigit() else b""
                status = b"200 OK" if body else b"404 Not Found"
                self.served += bool(body)
                writer.write(b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def _page(self, port: int, number: int) -> bytes:
        dice = random.Random(port << 32 | number)
        ports = [*dice.choices(self.ports, k=2), *[port] * 10]
        links = (f'<a href="http://127.0.0.1:{to}/{dice.randrange(self._pages_per_host)}">' for to in ports)
        paragraphs = "".join(f"<p>{words(dice, 24)} {link}{words(dice, 1)}</a>." for link in links)
        return f"<!doctype html><html lang=en><title>{words(dice, 5)}</title><main>{paragraphs}</main>".encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200_000)
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--topic", help="steer by this topic, of which the generated words know nothing")
    options = parser.parse_args()
    web = Web(options.hosts, 5 * options.pages // options.hosts)
    project = Project(
        *["--topic", options.topic] * bool(options.topic), seeds=[f"127.0.0.1:{port}/0" for port in web.ports]
    )
    command = [COMMAND, "crawl", project.folder, "--delay", "0", "--max-pages", str(options.pages)]

    marks = [(0, 0.0)]
    with peak_memory() as memory, subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawl:
        process = psutil.Process(crawl.pid)
        while crawl.poll() is None:
            if web.served >= len(marks) * options.pages / STEPS * 0.995:
                marks.append((web.served, sum(sum(p.cpu_times()[:2]) for p in (process, *process.children()))))
                [((pages_before, cpu_before), (pages, cpu))] = pairwise(marks[-2:])
                each = (cpu - cpu_before) / (pages - pages_before) * 1e3
                print(f"{pages:>9,} pages  {each:.2f} ms CPU a page  {memory.now_mb:.0f} MB", flush=True)
            threading.Event().wait(0.1)
    status = json.loads(project.run("status", "--json"))
    print(f"{status['fetched']:,} fetched, {status['waiting']:,} waiting, at most {memory.total_mb:.0f} MB in all")


if __name__ == "__main__":
    main()
