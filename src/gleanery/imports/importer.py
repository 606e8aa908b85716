"""Add files to the archive: all of them, or none."""

import logging
from collections.abc import Sequence
from pathlib import Path

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.imports.sources import captures
from gleanery.parse.recorder import Recorder
from gleanery.records import Capture
from gleanery.store import warc

log = logging.getLogger(__name__)


def import_paths(recorder: Recorder, paths: Sequence[Path], base_url: str | None, max_bytes: int) -> int:
    """The number of distinct URLs added."""
    seen: set[int] = set()
    try:
        for path in paths:
            known, count = len(seen), 0
            for record in captures(path, base_url, max_bytes):
                recorder.add(warc.encode(record), None)
                if isinstance(record, Capture):
                    seen.add(urls.key(record.url))
                    count += 1
            if count == 0:
                raise UsageError(f"Found no pages in {path}. Give WARC, JSON Lines, HTML or PDF files.")
            if repeats := count - (len(seen) - known):
                log.warning(
                    "%d pages in %s repeat an earlier URL (a #fragment does not count). The latest is kept.",
                    repeats,
                    path,
                )
        recorder.seal()
    except BaseException:
        recorder.discard()
        raise
    return len(seen)
