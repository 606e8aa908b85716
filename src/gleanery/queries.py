"""A search and its answer, in the shape that the JSON API gives them."""

from typing import Literal

from msgspec import Struct

from gleanery.records import Facets

Intent = Literal["informational", "navigational", "transactional"]
Order = Literal["relevance", "newest"]


class Query(Struct, frozen=True):
    text: str = ""
    filters: tuple[tuple[str, str], ...] = ()
    """Name and value. Filters on one name are ORed, and different names are ANDed."""
    limit: int = 10
    offset: int = 0
    within: tuple[str, ...] = ()
    """Earlier searches, whose matches this one narrows."""
    since: str = ""
    until: str = ""
    order: Order = "relevance"
    like: str = ""
    """Find pages like the one at this URL."""
    explain: bool = False


class Hit(Struct, frozen=True, omit_defaults=True):
    url: str
    title: str
    score: float
    snippet: str
    """Escaped HTML whose only tag is <mark>."""
    site: str
    lang: str
    date: str | None
    filetype: str
    relevance: float
    facets: Facets
    stale: bool = False
    copies: tuple[str, ...] = ()
    explain: dict[str, float] | None = None


class Count(Struct, frozen=True, gc=False):
    value: str
    count: int


class Results(Struct, frozen=True):
    total: int
    hits: list[Hit]
    facets: dict[str, list[Count]]
    """The most useful facets for these results come first."""
    snapshot: str
    intent: Intent = "informational"
    correction: str | None = None
    """The query as it was probably meant."""
    related: list[str] = []
