"""Make a snapshot again from the archive when it is found to be damaged, or in the format of an earlier release."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.parse.cache import ParseCache
from gleanery.project.indexer import Indexer
from gleanery.runners.blocking import off_the_loop
from gleanery.settings import file
from gleanery.store.folder import Folder

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.5
_TICKS_BETWEEN_LINES = 20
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
    """A bar on a terminal, and a line now and then in a log. It follows the share of the archive that is parsed."""
    from rich.console import Console
    from rich.progress import Progress

    total, done = sum(source.size for source in cache.unread()), threading.Event()
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("Rebuilding the index", total=1)

    def follow() -> None:
        ticks = 0
        while not done.wait(_TICK_SECONDS):
            share = _PARSING_SHARE * max(0, 1 - sum(source.size for source in cache.unread()) / (total or 1))
            bar.update(task, completed=share)
            if bar.disable and (ticks := ticks + 1) % _TICKS_BETWEEN_LINES == 0:
                log.warning("Rebuilding the index: %.0f%% done.", 100 * share)

    follower = threading.Thread(target=follow, daemon=True)
    with bar:
        follower.start()
        try:
            yield
        finally:
            done.set()
            follower.join()
