"""The entry that `Indexer.add` calls, until `Project.add` calls `project.importer`."""

from collections.abc import Sequence
from pathlib import Path

from gleanery.imports.batch import open_batch
from gleanery.imports.columns import Spelling
from gleanery.imports.sources import SourceReader
from gleanery.parse.recorder import Recorder
from gleanery.store.folder import Folder


def import_paths(recorder: Recorder, paths: Sequence[Path], base_url: str | None, max_bytes: int) -> int:
    folder, cache = Folder(recorder._spool.parent), recorder._cache
    with open_batch(folder, cache.store, cache.options) as batch:
        report, reader = batch.begin("import"), SourceReader(batch, max_bytes, Spelling(), base_url)
        for path in paths:
            reader.add_path(path, folder.root)
        reader.finish()
    return report.pages
