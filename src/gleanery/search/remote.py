"""A remote shard is one that other processes serve, as the front server sees it."""

import logging
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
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

# These are asked in place of a step.
FETCHES = "fetches"
"""Whether a server gets its share from the storage."""
PREPARE = "prepare"
"""A server is to fetch its share. It answers with its bytes so far, or None once ready."""
CONFIRM = "confirm"
"""The snapshot is now served, so a server may let go of others."""
LEASE = "lease"
"""A server is to keep the snapshot for as long as it is being read."""

NO_SERVERS = "The index is only in shared storage. To search it, list serve.shards, or turn storage.local_index on."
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
        self.servers, self.share, self._snapshot = [_peer(server, token) for server in servers], share, snapshot
        self._resting_until = dict.fromkeys(self.servers, 0.0)

    def call(self, server: Peer, name: str, body: bytes = b"") -> bytes:
        return server.fetch(ROUTE.format(snapshot=self._snapshot, step=name, **self.share._asdict()), body, _HEADERS)

    def lease(self) -> None:
        """Every replica is told, as any may have to take over. One that fails is named when it is next asked."""
        for server in self.servers:
            with suppress(PeerError):
                self.call(server, LEASE)

    def run(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply:
        """Try the replicas in random order. One that fails is left alone for several times as long as it cost us."""
        body = wire.encode(args)
        for server in random.sample(self.servers, len(self.servers)):
            if (start := monotonic()) < self._resting_until[server]:
                continue
            try:
                return cast(Reply, wire.decode_reply(step, self.call(server, step.__name__, body)))
            except (PeerError, DecodeError) as error:
                _log.warning("Shard %s at %s failed: %s", self.share, server.url, error)
                rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * (monotonic() - start))
                self._resting_until[server] = monotonic() + rest
        servers = ", ".join(server.url for server in self.servers)
        raise ShardError(f"No server of shard {self.share} answers. Check {servers}." if servers else NO_SERVERS)


@cache
def _peer(server: str, token: str) -> Peer:
    """Connections outlive the snapshot for which they were opened."""
    return Peer(server, token, timeout=_TIMEOUT_SECONDS)
