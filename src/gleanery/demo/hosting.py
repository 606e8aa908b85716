"""Serve the practice web, each site on a loopback port of its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import guess_type
from threading import Thread

from gleanery.demo.pages import Files, render_web
from gleanery.demo.sites import MIRROR, PUBLISHERS, SEEDS, TOPICS

_SHUTDOWN_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class PracticeWeb:
    """Tells where the running practice web is, and what to crawl it for."""

    seeds: tuple[str, ...]
    hosts: tuple[str, ...]
    """Every site's host and port. They are private addresses, which a crawl must be told to allow."""
    topics: tuple[str, ...]
    origins: dict[str, str]
    """Where each site is: lessons, phrases, artworks, techniques, notices (off topic) and mirror (copies, spam)."""


@contextmanager
def practice_web() -> Iterator[PracticeWeb]:
    """Serve the sites for as long as the block runs."""
    with ExitStack() as stack:
        servers = {site.section: stack.enter_context(_SiteServer()) for site in (*PUBLISHERS, MIRROR)}
        hosts = {section: f"127.0.0.1:{server.server_port}" for section, server in servers.items()}
        origins = {section: f"http://{host}" for section, host in hosts.items()}
        for section, files in render_web(origins).items():
            server = servers[section]
            server.files = files
            Thread(target=server.serve_forever, args=[_SHUTDOWN_POLL_SECONDS], daemon=True).start()
            stack.callback(server.shutdown)
        yield PracticeWeb(tuple(f"{origins[site.section]}/" for site in SEEDS), tuple(hosts.values()), TOPICS, origins)


class _SiteServer(ThreadingHTTPServer):
    request_queue_size = 64
    files: Files

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _SiteServer

    def do_GET(self) -> None:
        if self.path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = self.server.files[self.path].encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{guess_type(self.path)[0] or 'text/html'}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: the crawl reports its own progress."""
