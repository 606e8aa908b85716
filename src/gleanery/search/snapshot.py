"""A snapshot is one published build, open for reading."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from gleanery.browse.relevance_index import Band, RelevanceIndex
from gleanery.errors import QueryError
from gleanery.queries import Results
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions
from gleanery.store.snapshots import CATALOG, REPOSITORY, SEARCH_OPTIONS, read_manifest


class Snapshot:
    """All its files are mapped at once, so it goes on working after a later build has removed them."""

    def __init__(self, folder: Path, open_engine: Callable[[Path, str, SearchOptions], Engine] = Engine) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.id, self.built_at = self.manifest.id, self.manifest.built_at
        self.topics, self.private = self.manifest.topics, self.manifest.private
        options = msgspec.json.decode((folder / SEARCH_OPTIONS).read_bytes(), type=SearchOptions)
        self.engine = open_engine(folder / CATALOG, self.id, options)
        arrays = {path.stem: np.load(path, mmap_mode="r") for path in (folder / REPOSITORY).iterdir()}
        self.relevance_index = RelevanceIndex.from_arrays(arrays)
        self._keys = arrays["keys"]

    def browse(
        self, topic: str | None = None, low: float = 0.0, high: float = 1.0, limit: int = 10, offset: int = 0
    ) -> Results:
        """The pages in a band of relevance, best first."""
        listing = self.relevance_index.browse(self._column(topic), low, high, limit, offset)
        hits = self.engine.hits(self._keys[listing.pages])
        scored = [
            replace(hit, score=score, relevance=score) for hit, score in zip(hits, listing.relevances, strict=True)
        ]
        return Results(listing.total, scored, {}, self.id)

    def bands(self, topic: str | None = None) -> list[Band]:
        return self.relevance_index.bands(self._column(topic))

    def _column(self, topic: str | None) -> int | None:
        if topic is None:
            return None
        names = [name.casefold() for name in self.topics]
        if topic.casefold() not in names:
            choices = f"Choose from {', '.join(map(repr, self.topics))}." if names else "This project has none."
            raise QueryError(f"There is no topic named {topic[:80]!r}. {choices}")
        return names.index(topic.casefold())
