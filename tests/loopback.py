"""Real HTTP servers on loopback, and pages to put on them."""

import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def prose(seed, words=80):
    """Text that no other seed gives."""
    dice = random.Random(str(seed))
    sentences = [" ".join("".join(dice.choices(SYLLABLES, k=3)) for _ in range(10)) for _ in range(words // 10)]
    return ". ".join(sentence.capitalize() for sentence in sentences) + "."


def html(title, *links, text=None, head=""):
    anchors = "".join(f'<li><a href="{escape(link)}">link</a></li>' for link in links)
    body = f"<h1>{title}</h1><p>{prose(title) if text is None else text}</p><ul>{anchors}</ul>"
    return f"<!doctype html><html lang=en><head><title>{title}</title>{head}</head><body><main>{body}</main>"


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


@dataclass
class Seen:
    target: str
    headers: object
    at: float


class Site(ThreadingHTTPServer):
    """`pages` maps a request target to text, a `Reply`, or a function of the handler that gives one of those.

    A function that gives nothing has written the answer itself. The key "*" answers all other targets.
    """

    request_queue_size = 128

    def __init__(self, pages=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tls = None
        """An `ssl.SSLContext` makes it speak HTTPS."""
        self.pages = dict(pages)
        self.log = []
        self.connections = 0
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def asked(self):
        """The targets asked for, in order, without robots.txt and the usual sitemap."""
        return [seen.target for seen in self.log if seen.target not in ("/robots.txt", "/sitemap.xml")]

    def get_request(self):
        connection, peer = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, peer

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        target = self.requestline.split()[1]
        self.server.log.append(Seen(target, self.headers, time.monotonic()))
        pages = self.server.pages
        others = None if target in ("/robots.txt", "/sitemap.xml") else pages.get("*")
        answer = pages.get(target, others) or Reply("Not found", 404)
        if callable(answer) and not (answer := answer(self)):
            self.close_connection = True
            return
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}.items():
            for each in value if isinstance(value, list) else [value] * (value is not None):
                self.send_header(name, each)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
