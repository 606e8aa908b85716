"""Fit the crawl's connections into the number of files that the process may open."""

import sys
import time
from contextlib import suppress

_WANTED_FILES = 8192
_KEPT_SECONDS = 30  # the client closes an idle connection by then


def most_in_flight() -> int:
    """With the idle connections this makes a third of the limit. A server and the project's files need the rest."""
    return _file_limit() // 5


class KeptConnections:
    """Decides which connections stay open. The client would keep one for every host, until no file could be opened."""

    def __init__(self, per_origin: int) -> None:
        self._most = max(_file_limit() // 8 // per_origin, 1)
        self._kept_until: dict[str, float] = {}

    def admit(self, origin: str) -> bool:
        kept, now = self._kept_until, time.monotonic()
        if kept.pop(origin, None) is None and len(kept) >= self._most:
            if kept[idlest := next(iter(kept))] > now:
                return False
            del kept[idlest]
        kept[origin] = now + _KEPT_SECONDS
        return True


def _file_limit() -> int:
    """Raise the soft limit first, if it may be raised. It is as low as 256 on macOS."""
    if sys.platform == "win32":
        return _WANTED_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
    if soft == resource.RLIM_INFINITY or soft >= allowed:
        return allowed
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        return allowed
    return soft
