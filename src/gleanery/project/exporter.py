"""An export gives the pages of one snapshot to another program."""

from collections.abc import Iterator
from typing import BinaryIO

from gleanery.errors import UsageError
from gleanery.export import rows
from gleanery.export.formats import Format, writer
from gleanery.project.searcher import Searcher
from gleanery.store.changes import ChangeLog


class Export:
    """An export of the snapshot being served. Making one checks the request, before any file is opened."""

    def __init__(
        self,
        searcher: Searcher,
        format: Format = "jsonl",
        markdown: bool = False,
        sections: bool = False,
        since: str | None = None,
    ) -> None:
        if since is not None and searcher.settings.edge.origin:
            raise UsageError("An edge keeps no log of changes. Use --since on its origin.")
        self._write = writer(format)
        snapshot = searcher.snapshot()
        self.snapshot_id = snapshot.id
        changes = None if since is None else ChangeLog(searcher.folder.state).between(since.strip(), snapshot.id)
        self._rows = rows.select(snapshot.engine, markdown, sections, changes)

    def write(self, output: BinaryIO) -> None:
        self._write(self._rows, output)


def pages(searcher: Searcher) -> Iterator[rows.Exported]:
    return (rows.exported(*page) for page in searcher.snapshot().engine.pages())
