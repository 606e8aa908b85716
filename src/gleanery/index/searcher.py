"""Tantivy reads our segments through a view: a passing folder that shows some of them to it as one index.

So reading never writes to a snapshot, a shard opens only its own segments, and a row can be dead in one snapshot and
live in another that links to the same files.
"""

import json
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import numpy as np
import tantivy

from gleanery.index.arrays import Mask
from gleanery.index.layout import TANTIVY_FILES
from gleanery.index.schema import SCHEMA

_FOOTER_MAGIC = 1337
_FORMAT = {"major": 0, "minor": 27, "patch": 0, "index_format_version": 7}


def open_searcher(segments: Sequence[tuple[Path, Mask]]) -> tantivy.Searcher:
    """A searcher of the marked rows of some segments, which it numbers in the order given. It maps all their files."""
    with TemporaryDirectory(prefix="gleanery-", ignore_cleanup_errors=True) as scratch:
        view = Path(scratch)
        tantivy.Index(SCHEMA, scratch).config_reader("manual")
        meta = json.loads((view / "meta.json").read_bytes())
        meta["segments"] = [_show(view, folder, live) for folder, live in segments]
        (view / "meta.json").write_text(json.dumps(meta))
        index = tantivy.Index.open(scratch)
        index.config_reader("manual")
        return index.searcher()


def _show(view: Path, folder: Path, live: Mask) -> dict[str, object]:
    for suffix in TANTIVY_FILES:
        (view / f"{folder.name}.{suffix}").symlink_to((folder / suffix).resolve(strict=True))
    deletes = None
    if dead := len(live) - int(live.sum()):
        (view / f"{folder.name}.0.del").write_bytes(_alive_file(live))
        deletes = {"num_deleted_docs": dead, "opstamp": 0}
    return {"segment_id": str(UUID(folder.name)), "max_doc": len(live), "deletes": deletes}


def _alive_file(live: Mask) -> bytes:
    """Tantivy's own writer would give the same bytes, but might also merge the segments, and renumber their rows."""
    bits = np.packbits(live, bitorder="little").tobytes()
    body = struct.pack("<I", len(live)) + bits + bytes(-len(bits) % 8)
    footer = json.dumps({"version": _FORMAT, "crc": zlib.crc32(body)}).encode()
    return body + footer + struct.pack("<II", len(footer), _FOOTER_MAGIC)
