"""These protocols are all that the pages and the API ask of a snapshot, so that one held elsewhere can stand in."""

from typing import Protocol

from gleanery.browse.relevance_index import Band
from gleanery.queries import Count, Query, Results
from gleanery.records import Entry
from gleanery.store.snapshots import Manifest
from gleanery.structure import Structure


class QueryEngine(Protocol):
    @property
    def is_remote(self) -> bool:
        """A call may wait for another machine, and so must stay off an event loop."""

    def search(self, query: Query) -> Results: ...

    def facet_values(self, query: Query, name: str, containing: str) -> list[Count]: ...

    def suggest(self, prefix: str) -> list[str]: ...

    def page(self, url: str) -> tuple[Entry, str] | None: ...

    def structured_page(self, url: str) -> tuple[Entry, str, Structure] | None: ...


class Served(Protocol):
    manifest: Manifest
    id: str
    built_at: float
    topics: tuple[str, ...]
    private: bool

    @property
    def engine(self) -> QueryEngine: ...

    def browse(self, topic: str | None, low: float, high: float, limit: int, offset: int) -> Results: ...

    def bands(self, topic: str | None) -> list[Band]: ...
