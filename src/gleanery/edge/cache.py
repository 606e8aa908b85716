"""Keep a bounded number of the origin's replies, for one snapshot, on disk."""

import hashlib
import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

_MAX_REPLY_BYTES = 1 << 18
_PROTECTED_SHARE = 0.8


class ReplyCache:
    """This is a segmented LRU cache: a reply that was used again is protected from a run of rare searches.

    A file is named by a hash of its snapshot and question. It is not synced, so a reader must expect a torn one.
    Safe to use from many threads.
    """

    def __init__(self, folder: Path, capacity: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._capacity, self._folder = capacity, folder
        self._lock = threading.Lock()
        # Both run from the least recently used to the most.
        self._on_trial = OrderedDict.fromkeys(sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime))
        self._protected = OrderedDict[Path, None]()
        self._trim(capacity)

    def get(self, snapshot: str, question: bytes) -> bytes | None:
        path = self._path(snapshot, question)
        with self._lock, suppress(OSError):
            reply = path.read_bytes()
            self._forget(path)
            self._protected[path] = None
            if len(self._protected) > _PROTECTED_SHARE * self._capacity:
                self._on_trial[self._protected.popitem(last=False)[0]] = None
            path.touch()  # so that the order outlives a restart
            return reply
        return None

    def put(self, snapshot: str, question: bytes, reply: bytes) -> None:
        """Keep a reply, unless it is very long or the disk has no room for it."""
        if len(reply) > _MAX_REPLY_BYTES:
            return
        path = self._path(snapshot, question)
        with self._lock, suppress(OSError):
            self._forget(path)
            self._on_trial[path] = None
            self._trim(self._capacity)
            path.write_bytes(reply)

    def clear(self) -> None:
        with self._lock:
            self._trim(0)

    def _path(self, snapshot: str, question: bytes) -> Path:
        return self._folder / hashlib.sha256(f"{snapshot}/".encode() + question).hexdigest()

    def _forget(self, path: Path) -> None:
        self._on_trial.pop(path, None)
        self._protected.pop(path, None)

    def _trim(self, count: int) -> None:
        while len(self._on_trial) + len(self._protected) > count:
            (self._on_trial or self._protected).popitem(last=False)[0].unlink(missing_ok=True)
