"""Look up host names without letting one look-up wait for another.

An event loop's own resolver has a handful of threads, so a few names that time out would hold up all the rest.
"""

import asyncio
import socket
import threading
from concurrent.futures import Future

from aiohttp.abc import AbstractResolver, ResolveResult

_NUMERIC = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV


class DnsResolver(AbstractResolver):
    """The system's resolver, called in a thread for each name. The crawl's limit on visits bounds the threads."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answer: Future[list[ResolveResult]] = Future()
        answer.set_running_or_notify_cancel()
        # A look-up cannot be interrupted, and a pool's threads would keep the process from ending.
        threading.Thread(target=_look_up, args=(host, port, family, answer), daemon=True).start()
        return await asyncio.wrap_future(answer)

    async def close(self) -> None:
        """It holds nothing."""


def _look_up(host: str, port: int, family: int, answer: Future[list[ResolveResult]]) -> None:
    try:
        found = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)
    except Exception as error:
        answer.set_exception(error)
    else:
        answer.set_result(
            [
                ResolveResult(hostname=host, host=str(to[0]), port=int(to[1]), family=kind, proto=proto, flags=_NUMERIC)
                for kind, _, proto, _, to in found
            ]
        )
