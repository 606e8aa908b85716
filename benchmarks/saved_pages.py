"""Saved HTML, as the pages that a crawl of it would give."""

import tarfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from gleanery.extract.pages import extract
from gleanery.records import Capture, Page


def saved_captures(source: Path) -> Iterator[Capture]:
    """The HTML files of a folder or a tar archive, as if one host had served them."""
    for name, body in _files(source):
        yield Capture(f"https://saved.example/{quote(name)}", 0, 200, (("content-type", "text/html"),), body)


def saved_pages(source: Path) -> list[Page]:
    return [page for capture in saved_captures(source) if isinstance(page := extract(capture), Page)]


def _files(source: Path) -> Iterator[tuple[str, bytes]]:
    if source.is_dir():
        for path in sorted(filter(Path.is_file, source.rglob("*.html"))):
            yield path.relative_to(source).as_posix(), path.read_bytes()
        return
    with tarfile.open(source) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                yield member.name, file.read()
