"""Imports documents from files and folders, and follows a folder's deletions."""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path, PurePath

from gleanery.extract.formats import MEDIA_TYPES, sniff
from gleanery.imports.batch import Batch
from gleanery.imports.inventory import Imported
from gleanery.records import Capture, Rejection
from gleanery.store.folder import Folder
from gleanery.urls import LOCAL

TOO_LARGE = "larger than network.max_page_mib"
NO_PAGE = "robots.txt is no page"

_TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".rst")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{5,}")
_SAMPLED_BYTES, _SAMPLED_WORDS = 20_000, 40
_SHARED_WORDS = 0.6


def walk(root: Path, project: Folder, batch: Batch) -> Iterator[Path]:
    """The files under a resolved folder, in order. Hidden files, linked folders and the project's own are reported."""
    own = (project.root, project.inputs, project.archive, project.state, project.derived, project.snapshots)
    pending, ours = [root], {path.resolve() for path in own}
    while pending:
        folder = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            batch.skip(f"{folder.relative_to(root)}/", "unreadable", error.strerror or "")
            continue
        folders = []
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith((".", "~$")):  # the second is Office's mark on a file that is open
                batch.skip(str(path.relative_to(root)), "hidden")
            elif entry.is_dir(follow_symlinks=False):
                if path in ours:
                    batch.skip(f"{path.relative_to(root)}/", "this project's own folder")
                else:
                    folders.append(path)
            elif os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where this says no)
                yield path
            else:
                batch.skip(str(path.relative_to(root)), "a link to a folder or to nothing, or no ordinary file")
        pending += reversed(folders)


def add_document(batch: Batch, file: Path, name: PurePath, url: str | None, origin: bytes, max_bytes: int) -> None:
    """`name` is the file's place in its folder."""
    body = _read(file, name, max_bytes)
    if isinstance(body, Rejection):
        batch.skip(str(name), body.reason, body.detail)
    elif url is None:
        batch.skip(str(name), "its name makes no web address")
    else:
        headers = (("Content-Type", MEDIA_TYPES[name.suffix.lower()]),)
        batch.add(Capture(url, time.time(), 200, headers, body, "resource"), origin)


def follow_deletions(batch: Batch, root: Path, is_published: bool) -> None:
    """A file that is still there but was skipped keeps its last good version."""

    def has_gone(page: Imported) -> bool:
        if is_published and page.url.startswith(LOCAL):  # it now has a real address
            return True
        try:
            Path(os.fsdecode(page.origin or b"")).stat()
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        return False

    batch.delete_unseen(*_origins_under(root), has_gone)


def remove(batch: Batch, path: Path) -> None:
    """Delete the pages of a document or a folder, which need not exist any more."""
    batch.delete_unseen(origin_of(path), origin_of(path))
    batch.delete_unseen(*_origins_under(path.resolve()))


def origin_of(file: Path) -> bytes:
    return os.fsencode(file.parent.resolve() / file.name)


def _origins_under(folder: Path) -> tuple[bytes, bytes]:
    inside = os.fsencode(folder / "-")[:-1]
    return inside, inside + b"\xff" * 256


def _read(file: Path, name: PurePath, max_bytes: int) -> bytes | Rejection:
    if name.name.lower() == "robots.txt":
        return Rejection(NO_PAGE)
    try:
        if file.stat().st_size > max_bytes:
            return Rejection(TOO_LARGE)
        body = file.read_bytes()
    except OSError as error:
        return Rejection("unreadable", error.strerror or "")
    if not body.strip():
        return Rejection("empty")
    if name.suffix.lower() in _TEXT_SUFFIXES and _is_source_of_a_page(file, name, body):
        return Rejection("the source text of a page")
    found = sniff(body, MEDIA_TYPES[name.suffix.lower()])
    return found if isinstance(found, Rejection) else body


def _is_source_of_a_page(file: Path, name: PurePath, body: bytes) -> bool:
    """Generated sites keep a tree of their sources beside the pages, as `sources/guide/a.rst.txt` for `guide/a.html`.

    Markup makes the two differ too much to be found later as copies.
    """
    stem = PurePath(name.stem)
    for depth in range(1, len(name.parts)):
        folder = file.parents[depth].joinpath(*file.parts[-depth:-1])
        for page in (folder / f"{stem}.html", folder / f"{stem.stem}.html"):
            try:
                shown = page.read_bytes()
            except OSError:
                continue
            words = _WORD.findall(body, 0, _SAMPLED_BYTES)
            sample = words[:: 1 + len(words) // _SAMPLED_WORDS]
            return sum(word in shown for word in sample) >= _SHARED_WORDS * len(sample)
    return False
