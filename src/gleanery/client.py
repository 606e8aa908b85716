"""Call another Gleanery over HTTP, as an edge calls its origin, a front its shards, and coverage a peer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from urllib.parse import unquote

import msgspec
from urllib3 import BaseHTTPResponse, PoolManager, ProxyManager, Retry, Timeout, make_headers
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import parse_url

from gleanery import __version__

RELEASE_HEADER = "Gleanery-Release"
MAX_REPLY_BYTES = 1 << 26

_CONNECT_SECONDS = 5
_KEPT_CONNECTIONS = 64
_MAX_PROBLEM_BYTES = 1000
_ANSWERS = (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.NOT_MODIFIED)
# No call changes anything, so one can be sent again when a kept connection turns out to be closed.
_RETRY = Retry(total=1, allowed_methods=None, respect_retry_after_header=False)


class PeerError(Exception):
    """A call got no answer. Unless it is a `Refusal`, the network is to blame."""


class Refusal(PeerError):
    """The server replied, with an error or a redirect."""

    def __init__(self, reply: BaseHTTPResponse) -> None:
        self.status = reply.status
        self.location = (reply.get_redirect_location() or "")[:200]
        self.detail = ""
        """What the server said was wrong, if it is a Gleanery."""
        self.retry_after: float | None = None
        with suppress(msgspec.DecodeError, KeyError, UnicodeError):
            self.detail = msgspec.json.decode(reply.read(_MAX_PROBLEM_BYTES), type=dict[str, str])["detail"]
        with suppress(InvalidHeader):
            self.retry_after = _RETRY.get_retry_after(reply)
        super().__init__(f"HTTP {self.status}: {self.detail[:200]!r}" if self.detail else f"HTTP {self.status}")


class Peer:
    """Calls another Gleanery server, from any number of threads.

    It follows no redirect, so the token goes to no other address.
    """

    def __init__(self, url: str, token: str = "", *, timeout: float = 15, proxy: str = "") -> None:
        self.url = url.rstrip("/")
        self._headers = {"User-Agent": f"gleanery/{__version__}", RELEASE_HEADER: __version__}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._timeout = Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout)
        self._pool = _through(proxy) if proxy else PoolManager(maxsize=_KEPT_CONNECTIONS)

    def fetch(self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None) -> bytes:
        with self.open(path, body, headers) as reply:
            return reply.read(MAX_REPLY_BYTES)

    @contextmanager
    def open(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Iterator[BaseHTTPResponse]:
        """Give the reply as a stream. A call with a body is a POST. Any failure raises `PeerError`."""
        try:
            reply = self._pool.request(
                "GET" if body is None else "POST",
                self.url + path,
                body,
                headers={**self._headers, **(headers or {})},
                timeout=self._timeout,
                retries=_RETRY,
                redirect=False,
                preload_content=False,
            )
            try:
                if reply.status not in _ANSWERS:
                    raise Refusal(reply)
                yield reply
                reply.read(1)  # a connection is used again only if its reply was read to the end
            finally:
                reply.close()
                reply.release_conn()
        except HTTPError as error:
            raise PeerError(getattr(error, "reason", None) or error) from error


def _through(proxy: str) -> ProxyManager:
    credentials = unquote(parse_url(proxy).auth or "")
    return ProxyManager(proxy, proxy_headers=make_headers(proxy_basic_auth=credentials or None))
