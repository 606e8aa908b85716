"""Make a snapshot again from the archive when it is found to be damaged, or in the format of an earlier release."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.parse.cache import ParseCache
from gleanery.progress import bar, progress_line
from gleanery.project.indexer import Indexer
from gleanery.runners.blocking import off_the_loop
from gleanery.settings import file
from gleanery.store.folder import Folder

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_PARSING_SHARE = 0.8


def repair(folder: Folder, unusable: Path, problem: str) -> None:
    """It needs no network, and does not wait for a crawl to end."""
    settings = file.load(folder.settings)
    if settings.edge.origin:
        raise GleaneryError(f"{problem} `gleanery edge` fetches a new copy.")
    log.warning("%s It is being made again from the archive.", problem)
    indexer = Indexer(folder, settings)
    try:
        with _progress(indexer.parse_cache()):
            off_the_loop(lambda: indexer.restore(unusable))
    except GleaneryError as error:
        raise GleaneryError(f"{problem} It could not be made again. {error} Then run `gleanery build`.") from error


@contextmanager
def _progress(cache: ParseCache) -> Iterator[None]:
    """Show a bar that follows the share of the archive that is parsed."""
    total, done = sum(source.size for source in cache.unread()), threading.Event()

    def follow() -> None:
        while not done.wait(_TICK_SECONDS):
            unread = sum(source.size for source in cache.unread()) / (total or 1)
            update(f"Rebuilding the index {bar(_PARSING_SHARE * max(0, 1 - unread))}")

    follower = threading.Thread(target=follow, daemon=True)
    with progress_line() as update:
        follower.start()
        try:
            yield
        finally:
            done.set()
            follower.join()
