"""A remote shard is one that other processes serve, as the front server sees it."""

import logging
import random
from collections.abc import Callable, Sequence
from functools import cache
from time import monotonic
from typing import Concatenate, cast

from msgspec import DecodeError

from gleanery.client import Peer, PeerError
from gleanery.index.layout import Share
from gleanery.search import wire
from gleanery.search.shard import Arguments, Reply, Shard, ShardError

ROUTE = "/api/shard/{snapshot}/{number}/{of}/{step}"
"""Every request names what it expects, so a reply is never from another snapshot or another share."""

_TIMEOUT_SECONDS = 2.5
_LEAST_REST_SECONDS = 1.0
_REST_FACTOR = 5
_HEADERS = {"Content-Type": wire.MEDIA_TYPE}

_log = logging.getLogger(__name__)


def remote_shards(replicas: Sequence[Sequence[str]], snapshot: str, token: str) -> list["RemoteShard"]:
    """`replicas` holds, for each share in turn, the addresses of the servers that have it."""
    shares = (Share(number, len(replicas)) for number in range(1, len(replicas) + 1))
    return [RemoteShard(servers, share, snapshot, token) for servers, share in zip(replicas, shares, strict=True)]


class RemoteShard:
    def __init__(self, servers: Sequence[str], share: Share, snapshot: str, token: str) -> None:
        self._share, self._snapshot = share, snapshot
        self._resting_until = {_peer(server, token): 0.0 for server in servers}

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
                return cast(Reply, wire.decode_reply(step, server.fetch(path, body, _HEADERS)))
            except (PeerError, DecodeError) as error:
                _log.warning("Shard %s at %s failed: %s", self._share, server.url, error)
                rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * (monotonic() - start))
                self._resting_until[server] = monotonic() + rest
        servers = ", ".join(server.url for server in self._resting_until)
        raise ShardError(f"No server of shard {self._share} answers. Check {servers}.")


@cache
def _peer(server: str, token: str) -> Peer:
    """Connections outlive the snapshot for which they were opened."""
    return Peer(server, token, timeout=_TIMEOUT_SECONDS)
