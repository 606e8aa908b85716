"""Read an edge's snapshots from a server or from shared storage. Both have the layout of `store.depot`."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from time import perf_counter
from typing import Protocol

from urllib3 import BaseHTTPResponse

from gleanery.client import MAX_REPLY_BYTES, Peer, PeerError, Refusal
from gleanery.edge.manifests import MAX_MANIFEST_BYTES, vetted
from gleanery.edge.options import EdgeOptions
from gleanery.edge.routes import CALL, ECHO, FILE, MANIFEST, OtherSnapshotError
from gleanery.errors import OriginError, QueryError
from gleanery.search import wire
from gleanery.store import depot
from gleanery.store.options import StorageOptions
from gleanery.store.snapshots import File, Manifest

_CHUNK_BYTES = 1 << 16


class Origin(Protocol):
    """An origin publishes the snapshots that an edge copies."""

    def manifest(self) -> Manifest:
        """Give the manifest of the snapshot now served, checked so that it is safe to act on."""

    def chunks(self, file: File, start: int) -> Iterator[bytes]:
        """Stream a file's content from `start` on. It may end early, run over or be wrong."""


def open_origin(options: EdgeOptions, token: str) -> Origin:
    if options.origin.startswith("http"):
        return Server(options.origin, token)
    return Storage(StorageOptions(options.origin, options.endpoint))


class Storage:
    """Reads the snapshots that a project has mirrored to S3 or HDFS."""

    def __init__(self, options: StorageOptions) -> None:
        from gleanery.store.shared import SharedStore

        self._store, self._url = SharedStore(options), options.url

    def manifest(self, snapshot: str | None = None) -> Manifest:
        content = bytearray()
        for chunk in self._read(f"{depot.MANIFESTS}/{snapshot}" if snapshot else depot.CURRENT, 0):
            content += chunk
            if len(content) > MAX_MANIFEST_BYTES:
                break
        return vetted(bytes(content), self._url)

    def chunks(self, file: File, start: int) -> Iterator[bytes]:
        return self._read(f"{depot.FILES}/{file.sha256}", start)

    def _read(self, name: str, start: int) -> Iterator[bytes]:
        try:
            yield from self._store.stream(name, start)
        except FileNotFoundError as error:
            raise OriginError(f"{self._url} has no {name}. Is it the storage.url of a built project?") from error


class Server:
    """Reads from a Gleanery server, or any web server that shows the storage's files. Threads may share it."""

    def __init__(self, url: str, token: str) -> None:
        self._peer = Peer(url, token)
        self._known: tuple[str, Manifest] | None = None

    def manifest(self) -> Manifest:
        known = self._known
        with self._request(MANIFEST, {"If-None-Match": known[0]} if known else {}) as reply:
            if known and reply.status == HTTPStatus.NOT_MODIFIED:
                return known[1]
            manifest = vetted(reply.read(MAX_MANIFEST_BYTES + 1), self._peer.url + MANIFEST)
            self._known = (tag, manifest) if (tag := reply.headers.get("ETag")) else None
        return manifest

    def chunks(self, file: File, start: int) -> Iterator[bytes]:
        wanted = {"Range": f"bytes={start}-"} if start else {}
        with self._request(FILE.format(sha256=file.sha256), wanted) as reply:
            unwanted = 0 if reply.status == HTTPStatus.PARTIAL_CONTENT else start
            while chunk := reply.read1(_CHUNK_BYTES):
                yield chunk[unwanted:]
                unwanted = max(unwanted - len(chunk), 0)

    def call(self, snapshot: str, name: str, arguments: bytes, *, compressed: bool = False) -> bytes:
        """Run a call at the origin. This raises `OtherSnapshotError` unless the origin serves that snapshot."""
        headers = {"Content-Type": wire.MEDIA_TYPE, "Accept-Encoding": "gzip" if compressed else "identity"}
        with self._request(CALL.format(snapshot=snapshot, name=name), headers, arguments) as reply:
            return reply.read(MAX_REPLY_BYTES)

    def echo(self, up: int = 0, down: int = 0) -> float:
        """Measure the seconds that it takes to send so many bytes, and get so many back."""
        start = perf_counter()
        with self._request(ECHO.format(size=down), {}, bytes(up)) as reply:
            reply.read(down + 1)
        return perf_counter() - start

    @contextmanager
    def _request(self, path: str, headers: dict[str, str], body: bytes | None = None) -> Iterator[BaseHTTPResponse]:
        try:
            with self._peer.open(path, body, headers) as reply:
                yield reply
        except Refusal as refusal:
            raise self._explained(refusal, is_call=body is not None) from refusal
        except PeerError as error:
            raise OriginError(f"The line to {self._peer.url} failed ({error}). Check it, and --origin.") from error

    def _explained(self, refusal: Refusal, is_call: bool) -> Exception:
        detail = refusal.detail or "Is it a Gleanery server? Give --origin the address of its search page."
        if is_call and refusal.status == HTTPStatus.CONFLICT:
            return OtherSnapshotError()
        if is_call and refusal.status == HTTPStatus.BAD_REQUEST:
            return QueryError(detail)
        if refusal.location:
            detail = f"It redirects to {refusal.location}. If you trust that server, give its address as --origin."
        return OriginError(f"{self._peer.url} answered {refusal.status}. {detail}")
