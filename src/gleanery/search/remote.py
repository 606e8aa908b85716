"""A shard that other processes serve, as the front server sees it."""

import logging
import random
from collections.abc import Callable, Sequence
from http import HTTPStatus
from time import monotonic
from typing import Concatenate, cast

from msgspec import DecodeError
from urllib3 import PoolManager, Retry
from urllib3.exceptions import HTTPError

from gleanery.index.layout import Share
from gleanery.search import wire
from gleanery.search.shard import Arguments, Reply, Shard, ShardError

ROUTE = "/api/shard/{snapshot}/{number}/{of}/{step}"
"""Every request names what it expects, so a reply is never from another snapshot or another share."""

_TIMEOUT_SECONDS = 2.5
_LEAST_REST_SECONDS = 1.0
_REST_FACTOR = 5

_log = logging.getLogger(__name__)
# Steps change nothing, so one can be sent again when a kept connection turns out to be closed.
_connections = PoolManager(num_pools=1024, maxsize=64, retries=Retry(total=1, allowed_methods=None, redirect=False))


def remote_shards(replicas: Sequence[Sequence[str]], snapshot: str, token: str) -> list["RemoteShard"]:
    """`replicas` holds, for each share in turn, the addresses of the servers that have it."""
    shares = (Share(number, len(replicas)) for number in range(1, len(replicas) + 1))
    return [RemoteShard(servers, share, snapshot, token) for servers, share in zip(replicas, shares, strict=True)]


class RemoteShard:
    def __init__(self, servers: Sequence[str], share: Share, snapshot: str, token: str) -> None:
        self._share, self._snapshot = share, snapshot
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": wire.MEDIA_TYPE}
        self._resting_until = {server.rstrip("/"): 0.0 for server in servers}

    def run(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply:
        """Try the replicas in random order. One that fails is left alone for several times as long as it cost us."""
        path = ROUTE.format(snapshot=self._snapshot, step=step.__name__, **self._share._asdict())
        body = wire.encode(args)
        for server in random.sample(list(self._resting_until), len(self._resting_until)):
            if (start := monotonic()) < self._resting_until[server]:
                continue
            try:
                return cast(Reply, wire.decode_reply(step, self._post(server + path, body)))
            except (HTTPError, DecodeError) as error:
                _log.warning("Shard %s at %s failed: %s", self._share, server, error)
                rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * (monotonic() - start))
                self._resting_until[server] = monotonic() + rest
        raise ShardError(f"No server of shard {self._share} answers. Check {', '.join(self._resting_until)}.")

    def _post(self, url: str, body: bytes) -> bytes:
        reply = _connections.request("POST", url, body, headers=self._headers, timeout=_TIMEOUT_SECONDS, redirect=False)
        if reply.status != HTTPStatus.OK:
            raise HTTPError(f"{reply.status} {reply.data[:300].decode(errors='replace')}")
        return reply.data
