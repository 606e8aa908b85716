"""Captures from the files and folders that an operator names."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.imports.documents import documents
from gleanery.records import Capture
from gleanery.store import archive
from gleanery.store.warc import Record

log = logging.getLogger(__name__)

_PAGE_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".pdf": "application/pdf",
}
_WARC_ENDINGS = (".warc", ".warc.gz")
_LINES_ENDINGS = (".jsonl", ".ndjson", ".json")


def captures(path: Path, base_url: str | None, max_bytes: int) -> Iterator[Record]:
    if not path.exists():
        raise UsageError(f"There is no file or folder at {path}. Check the path.")
    name = path.name.lower()
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and file.suffix.lower() in _PAGE_TYPES:
                yield from _page(file, path, base_url, max_bytes)
            elif file.is_file() and file.name.lower().endswith(_WARC_ENDINGS):
                yield from archive.records(file.open("rb"), file, max_bytes)
    elif name.endswith(_WARC_ENDINGS):
        yield from archive.records(path.open("rb"), path, max_bytes)
    elif name.endswith(_LINES_ENDINGS):
        yield from documents(path, max_bytes)
    elif path.suffix.lower() in _PAGE_TYPES:
        yield from _page(path, path.parent, base_url, max_bytes)
    else:
        raise UsageError(f"Cannot import {path}. Give a .warc, .warc.gz, .jsonl, .html or .pdf file, or a folder.")


def _page(file: Path, root: Path, base_url: str | None, max_bytes: int) -> Iterator[Capture]:
    # With no address given, the folder's name keeps the files of two imports apart.
    base = urls.typed(base_url or f"http://localhost/{quote(root.resolve().name)}")
    if base is None:
        raise UsageError(f"--base-url {base_url!r} is not a web address. Write it like https://example.org/docs/.")
    relative = quote(file.relative_to(root).as_posix(), safe="/!$&'()*+,;=:@", errors="surrogateescape")
    url = urls.resolve(base.removesuffix("/") + "/", f"./{relative}")
    if url is None or file.stat().st_size > max_bytes:
        log.warning("Left out %s, which is over network.max_page_mib.", file)
    else:
        headers = (("Content-Type", _PAGE_TYPES[file.suffix.lower()]),)
        yield Capture(url, time.time(), 200, headers, file.read_bytes(), "resource")
