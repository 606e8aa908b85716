"""The origin's snapshot, as an edge with no copy of it serves it: from a cache of replies, or else by asking."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from gleanery.browse.relevance_index import Band
from gleanery.edge.cache import ReplyCache
from gleanery.edge.origin import Server
from gleanery.edge.routes import OtherSnapshotError
from gleanery.errors import FormatError, NoSnapshotError, OriginError
from gleanery.queries import Count, Query, Results
from gleanery.records import Entry
from gleanery.search import wire
from gleanery.search.served import QueryEngine, Served
from gleanery.store.folder import replace_file
from gleanery.store.snapshots import MANIFEST, Manifest, read_manifest
from gleanery.structure import Structure

Reply = TypeVar("Reply")

_MAX_WAITING = 32
"""Fewer than the server has threads, so that a stalled origin cannot hold up the replies that are in the cache."""


class Relay:
    def __init__(self, folder: Path, origin: Server, capacity: int) -> None:
        self._folder, self._origin = folder, origin
        self._cache = ReplyCache(folder / "replies", capacity)
        self._updating, self._waiting = threading.Lock(), threading.Semaphore(_MAX_WAITING)
        self._current: _Relayed | None = None
        with suppress(FileNotFoundError, FormatError):
            self._current = _Relayed(self, read_manifest(folder))

    def served(self) -> Served:
        if self._current is None:
            raise NoSnapshotError("This edge has not yet heard from its origin.")
        return self._current

    def update(self) -> Manifest:
        with self._updating:
            manifest = self._origin.manifest()
            if self._current is None or self._current.manifest != manifest:
                self._current = _Relayed(self, manifest)
                self._cache.clear()
                replace_file(self._folder / MANIFEST, msgspec.json.encode(manifest))
        return manifest

    def ask(self, snapshot: str, question: Callable[..., Reply], arguments: tuple[Any, ...]) -> tuple[Reply, bool]:
        """The reply, and whether the cache had it. After `OtherSnapshotError`, `served` gives the origin's snapshot."""
        name, body = question.__name__, wire.encode(arguments)
        if kept := self._cache.get(snapshot, name.encode() + body):
            with suppress(msgspec.DecodeError):
                return cast(Reply, wire.decode_reply(question, kept)), True
        fetched = self._fetch(snapshot, name, body)
        try:
            reply = cast(Reply, wire.decode_reply(question, fetched))
        except msgspec.DecodeError as error:
            raise OriginError(f"The origin's reply cannot be read ({error}). Run one release on both.") from error
        if not (isinstance(reply, Results) and reply.partial):
            self._cache.put(snapshot, name.encode() + body, fetched)
        return reply, False

    def _fetch(self, snapshot: str, name: str, body: bytes) -> bytes:
        if not self._waiting.acquire(blocking=False):
            raise OriginError(f"{_MAX_WAITING} requests are already waiting for the origin.")
        try:
            return self._origin.call(snapshot, name, body, compressed=True)
        except OtherSnapshotError:
            self.update()
            raise
        finally:
            self._waiting.release()


class _Relayed:
    """It is both the `Served` and its `QueryEngine`."""

    is_remote = True

    def __init__(self, relay: Relay, manifest: Manifest) -> None:
        self._relay, self.manifest, self.engine = relay, manifest, self
        self.id, self.built_at = manifest.id, manifest.built_at
        self.topics, self.private = manifest.topics, manifest.private

    def search(self, query: Query) -> Results:
        results, was_kept = self._relay.ask(self.id, QueryEngine.search, (replace(query, where=False),))
        return replace(results, ran={"search": "cache" if was_kept else "origin"}) if query.where else results

    def facet_values(self, query: Query, name: str, containing: str) -> list[Count]:
        return self._ask(QueryEngine.facet_values, query, name, containing)

    def suggest(self, prefix: str) -> list[str]:
        return self._ask(QueryEngine.suggest, prefix)

    def page(self, url: str) -> tuple[Entry, str] | None:
        return self._ask(QueryEngine.page, url)

    def structured_page(self, url: str) -> tuple[Entry, str, Structure] | None:
        return self._ask(QueryEngine.structured_page, url)

    def browse(self, topic: str | None, low: float, high: float, limit: int, offset: int) -> Results:
        return self._ask(Served.browse, topic, low, high, limit, offset)

    def bands(self, topic: str | None) -> list[Band]:
        return self._ask(Served.bands, topic)

    def _ask(self, question: Callable[..., Reply], *arguments: object) -> Reply:
        return self._relay.ask(self.id, question, arguments)[0]
