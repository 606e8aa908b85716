"""Name the routes that an edge and its origin agree on."""

from gleanery.store import depot

MANIFEST = f"/{depot.CURRENT}"
FILE = f"/{depot.FILES}/{{sha256}}"
CALL = "/snapshots/calls/{snapshot}/{name}"
"""Each call names the snapshot that it is for, so a reply is never from another. Its form is `search.wire`."""
ECHO = "/snapshots/echo/{size}"
MAX_CALL_BYTES = 1 << 22


class OtherSnapshotError(Exception):
    """The origin has moved on from the snapshot that a call was for."""
