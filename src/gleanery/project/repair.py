"""Make a snapshot again from the archive when it is found to be damaged, or in the format of an earlier release."""

import logging
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.progress import progress_line
from gleanery.project.indexer import Indexer
from gleanery.runners.blocking import off_the_loop
from gleanery.settings import file
from gleanery.store.folder import Folder

log = logging.getLogger(__name__)


def repair(folder: Folder, unusable: Path, problem: str) -> None:
    """It needs no network, and does not wait for a crawl to end."""
    settings = file.load(folder.settings)
    if settings.edge.origin:
        raise GleaneryError(f"{problem} `gleanery edge` fetches a new copy.")
    log.warning("%s It is being made again from the archive.", problem)
    indexer = Indexer(folder, settings)
    try:
        with progress_line() as update:
            off_the_loop(lambda: indexer.restore(unusable, update))
    except GleaneryError as error:
        raise GleaneryError(f"{problem} It could not be made again. {error} Then run `gleanery build`.") from error
