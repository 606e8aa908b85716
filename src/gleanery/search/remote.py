"""A remote shard is one that other processes serve, as the front server sees it."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from time import monotonic, sleep
from typing import Concatenate, cast

from msgspec import DecodeError, msgpack

from gleanery.client import Peer, PeerError, Refusal
from gleanery.index.layout import Share
from gleanery.progress import Watch, silent
from gleanery.search import wire
from gleanery.search.shard import Arguments, Reply, Shard, ShardError

ROUTE = "/api/shard/{snapshot}/{number}/{of}/{step}"
"""Every request names what it expects, so a reply is never from another snapshot or another share."""

PREPARE = "prepare"
"""In place of a step, this asks a server to fetch its share. It answers with its bytes so far, or None once ready."""

_NO_SERVERS = "The index is only in shared storage. To search it, list serve.shards, or turn storage.local_index on."
_POLL_SECONDS = 0.05
_STALL_SECONDS = 600.0
"""A server fetches nothing while it checks or opens its copy, which takes minutes for a large share."""
_TIMEOUT_SECONDS = 2.5
_LEAST_REST_SECONDS = 1.0
_REST_FACTOR = 5
_HEADERS = {"Content-Type": wire.MEDIA_TYPE}

_log = logging.getLogger(__name__)


def remote_shards(replicas: Sequence[Sequence[str]], snapshot: str, token: str) -> list["RemoteShard"]:
    """`replicas` holds, for each share in turn, the addresses of the servers that have it."""
    shares = (Share(number, len(replicas)) for number in range(1, len(replicas) + 1))
    return [RemoteShard(servers, share, snapshot, token) for servers, share in zip(replicas, shares, strict=True)]


@dataclass
class _Fetch:
    """This is how far one server has got with its share."""

    shard: "RemoteShard"
    server: Peer
    moved_at: float
    received: int = 0

    def is_done(self) -> bool:
        """Ask the server. This raises `TimeoutError` if it has stood still for too long."""
        received = msgpack.decode(self.server.fetch(self.shard.path(PREPARE), b"", _HEADERS), type=int | None)
        if received is None:
            return True
        if received != self.received:
            self.received, self.moved_at = received, monotonic()
        elif monotonic() - self.moved_at > _STALL_SECONDS:
            raise TimeoutError(f"it has fetched nothing for {_STALL_SECONDS / 60:.0f} minutes. Restart it.")
        return False


def prepare_shards(replicas: Sequence[Sequence[str]], snapshot: str, token: str, watch: Watch = silent) -> None:
    """Wait until the servers have fetched a snapshot, or have stalled. One that is down catches up when it is back.

    This raises if the switch would cost a share: if some of its servers are up, and none of them has got the snapshot.
    """
    ready, refused = set[Share](), set[Share]()

    def is_going(fetch: _Fetch) -> bool:
        share = fetch.shard.share
        try:
            if not fetch.is_done():
                return True
            ready.add(share)
        except (PeerError, DecodeError, TimeoutError) as error:
            _log.warning("Shard %s at %s has not got the new snapshot: %s", share, fetch.server.url, error)
            is_down = isinstance(error, PeerError) and not isinstance(error, Refusal)
            if not is_down:
                refused.add(share)
        return False

    if not replicas:
        _log.warning(_NO_SERVERS)
    shards = remote_shards(replicas, snapshot, token)
    waiting = [_Fetch(shard, server, monotonic()) for shard in shards for server in shard.servers]
    while waiting := [*filter(is_going, waiting)]:
        watch(_progress(waiting))
        sleep(_POLL_SECONDS)
    if unserved := refused - ready:
        raise ShardError(f"No server has shard {min(unserved)} of the snapshot, so the one being served stays.")


def _progress(waiting: list[_Fetch]) -> str:
    """It names the server that has stood still for longest."""
    slowest = min(waiting, key=lambda fetch: fetch.moved_at)
    line = f"Waiting for shard {slowest.shard.share} at {slowest.server.url}: {slowest.received // 10**6:,} MB fetched"
    if minutes := int(monotonic() - slowest.moved_at) // 60:
        line += f", and nothing for {minutes} min"
    return f"{line}; and for {len(waiting) - 1} more" if waiting[1:] else line


class RemoteShard:
    def __init__(self, servers: Sequence[str], share: Share, snapshot: str, token: str) -> None:
        self.servers, self.share, self._snapshot = [_peer(server, token) for server in servers], share, snapshot
        self._resting_until = dict.fromkeys(self.servers, 0.0)

    def path(self, step: str) -> str:
        return ROUTE.format(snapshot=self._snapshot, step=step, **self.share._asdict())

    def run(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply:
        """Try the replicas in random order. One that fails is left alone for several times as long as it cost us."""
        path, body = self.path(step.__name__), wire.encode(args)
        for server in random.sample(self.servers, len(self.servers)):
            if (start := monotonic()) < self._resting_until[server]:
                continue
            try:
                return cast(Reply, wire.decode_reply(step, server.fetch(path, body, _HEADERS)))
            except (PeerError, DecodeError) as error:
                _log.warning("Shard %s at %s failed: %s", self.share, server.url, error)
                rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * (monotonic() - start))
                self._resting_until[server] = monotonic() + rest
        servers = ", ".join(server.url for server in self.servers)
        raise ShardError(f"No server of shard {self.share} answers. Check {servers}." if servers else _NO_SERVERS)


@cache
def _peer(server: str, token: str) -> Peer:
    """Connections outlive the snapshot for which they were opened."""
    return Peer(server, token, timeout=_TIMEOUT_SECONDS)
