"""Clients that connect and then say nothing must not use up the server's file descriptors.

Uvicorn closes a connection that is idle after a reply, but not one that never sends, or never finishes, a request.
"""

import asyncio
import sys
from contextlib import suppress
from time import monotonic

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_SECONDS = 10.0
MAX_HEADER_BYTES = 128 * 1024
_WANTED_DESCRIPTORS = 10_240  # the most that macOS gives


def connection_limit() -> int:
    """Half of the process's descriptors, once it has asked for more. The rest are for the index and a crawl."""
    if sys.platform == "win32":
        return 256  # select() watches 512 sockets at most
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _WANTED_DESCRIPTORS)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return (_WANTED_DESCRIPTORS if soft == resource.RLIM_INFINITY else soft) // 2


class LimitedConnection(HttpToolsProtocol):
    """An HTTP connection is closed if a request's headers come too slowly or grow too large.

    When the server is full, the connection that has waited longest for its client makes room for the new one.
    """

    _waiting_since: float | None = None
    """None while the server is the one at work."""
    _header_bytes: int | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._waiting_since = monotonic()
        self._timer = self.loop.call_later(HEADER_SECONDS, self._close_if_silent)
        if len(self.connections) > connection_limit():
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._header_bytes is not None and not self.transport.is_closing():
            self._header_bytes += len(data)
            if self._header_bytes > MAX_HEADER_BYTES:
                self.send_400_response(f"A request's headers are at most {MAX_HEADER_BYTES:,} bytes.")

    def on_message_begin(self) -> None:
        self._header_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._waiting_since = self._header_bytes = None
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._waiting_since is not None:  # a browser reads our refusal of an upload only once it has sent it all
            self._waiting_since = monotonic()
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._waiting_since = None if self.pipeline else monotonic()
        super().on_response_complete()

    def _close_if_silent(self) -> None:
        """One timer serves all of a connection's requests, so that a request pays for none."""
        waited = 0.0 if self._waiting_since is None else monotonic() - self._waiting_since
        if waited >= HEADER_SECONDS:
            self.transport.close()
        else:
            self._timer = self.loop.call_later(HEADER_SECONDS - waited, self._close_if_silent)

    def _make_room(self) -> None:
        waiting = {
            other: other._waiting_since
            for other in self.connections
            if isinstance(other, LimitedConnection) and other._waiting_since is not None
        }
        longest = min(waiting, key=waiting.__getitem__)
        self.connections.discard(longest)
        longest.transport.abort()
