"""These protocols hold all that an estimate may ask of a search engine."""

from typing import Protocol

from msgspec import Struct

from gleanery.queries import Filters, Query, Results


class Document(Struct, frozen=True):
    """A document is a page as an estimate compares it."""

    url: str
    title: str
    text: str


class Index(Protocol):
    """An index is a search engine that can be sampled, here or on another server."""

    name: str
    """For messages."""

    def search(self, query: Query) -> Results: ...

    def page(self, url: str) -> Document | None:
        """The searchable page at a URL."""

    def links(self, url: str) -> list[str]:
        """Where a page's links lead. Some may lead out of the index."""


def count(index: Index, text: str = "", filters: Filters = ()) -> int:
    """How many pages match. With no words or filters, all do."""
    return index.search(Query(text, filters, limit=0)).total
