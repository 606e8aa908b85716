"""A front hands each snapshot over to its shard servers: they fetch it first, and then hear that it is served."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from time import monotonic, sleep

from msgspec import DecodeError, msgpack

from gleanery.client import Peer, PeerError, Refusal
from gleanery.index.layout import Share
from gleanery.progress import Watch
from gleanery.search.remote import CONFIRM, FETCHES, NO_SERVERS, PREPARE, RemoteShard, remote_shards
from gleanery.search.shard import ShardError
from gleanery.store.snapshots import Manifest

_POLL_SECONDS = 0.05
_STALL_SECONDS = 600.0
"""A server fetches nothing while it checks or opens its copy, which takes minutes for a large share."""

_log = logging.getLogger(__name__)


@dataclass
class _Fetch:
    """This is how far one server has got with its share."""

    shard: RemoteShard
    server: Peer
    moved_at: float
    received: int = 0

    def is_done(self) -> bool:
        """Ask the server. This raises `TimeoutError` if it has stood still for too long."""
        received = msgpack.decode(self.shard.call(self.server, PREPARE), type=int | None)
        if received is None:
            return True
        if received != self.received:
            self.received, self.moved_at = received, monotonic()
        elif monotonic() - self.moved_at > _STALL_SECONDS:
            raise TimeoutError(f"it has fetched nothing for {_STALL_SECONDS / 60:.0f} minutes. Restart it.")
        return False


@dataclass(frozen=True, slots=True)
class Handover:
    """A handover speaks to every server that the settings list."""

    replicas: Sequence[Sequence[str]]
    token: Callable[[], str]
    watch: Watch

    def any_fetches(self, manifest: Manifest) -> bool:
        for shard, server in self._servers(manifest):
            with suppress(PeerError, DecodeError):
                if msgpack.decode(shard.call(server, FETCHES), type=bool):
                    return True
        return False

    def prepare(self, manifest: Manifest) -> None:
        """Wait until the servers have fetched a snapshot, or have stalled. One that is down catches up later.

        This raises if the switch would cost a share: if some of its servers are up, and none of them can serve it.
        """
        ready, refused = set[Share](), set[Share]()

        def is_going(fetch: _Fetch) -> bool:
            share = fetch.shard.share
            try:
                if not fetch.is_done():
                    return True
                ready.add(share)
            except (PeerError, DecodeError, TimeoutError) as error:
                _log.warning("Shard %s at %s has not got the new snapshot: %s", share, fetch.server.url, _why(error))
                is_down = isinstance(error, PeerError) and not isinstance(error, Refusal)
                if not is_down:
                    refused.add(share)
            return False

        self.watch("Waiting for the shards")
        if not self.replicas:
            _log.warning(NO_SERVERS)
        waiting = [_Fetch(shard, server, monotonic()) for shard, server in self._servers(manifest)]
        while waiting := [*filter(is_going, waiting)]:
            self.watch(_progress(waiting))
            sleep(_POLL_SECONDS)
        if unserved := refused - ready:
            raise ShardError(f"No server has shard {min(unserved)} of the snapshot, so the one being served stays.")

    def confirm(self, manifest: Manifest) -> None:
        for shard, server in self._servers(manifest):
            try:
                shard.call(server, CONFIRM)
            except PeerError as error:
                if manifest.erasures:
                    message = "Shard %s at %s may keep an erased page until it restarts or the next build: %s"
                    _log.warning(message, shard.share, server.url, _why(error))

    def _servers(self, manifest: Manifest) -> list[tuple[RemoteShard, Peer]]:
        shards = remote_shards(self.replicas, manifest.id, self.token()) if self.replicas else []
        return [(shard, server) for shard in shards for server in shard.servers]


def _why(error: Exception) -> object:
    if isinstance(error, Refusal) and error.status == HTTPStatus.UNAUTHORIZED:
        return "it wants the front's token. Copy state/snapshots.token from the front to its folder."
    return error


def _progress(waiting: list[_Fetch]) -> str:
    """It names the server that has stood still for longest."""
    slowest = min(waiting, key=lambda fetch: fetch.moved_at)
    line = f"Waiting for shard {slowest.shard.share} at {slowest.server.url}: {slowest.received // 10**6:,} MB fetched"
    if minutes := int(monotonic() - slowest.moved_at) // 60:
        line += f", and nothing for {minutes} min"
    return f"{line}; and for {len(waiting) - 1} more" if waiting[1:] else line
