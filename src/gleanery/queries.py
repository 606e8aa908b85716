"""These records are a search and its answer, in the shape that the JSON API gives them."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType, field

from gleanery.records import Facets

Intent = Literal["informational", "navigational", "transactional"]
Order = Literal["relevance", "newest", "changed"]
"""`newest` goes by the day of publication, and `changed` by when the page's present text was first captured."""

Filters = tuple[tuple[str, str], ...]

MAX_TEXT = 1024
"""Characters in a search, with those that it narrows."""
MAX_LIMIT = 100
MAX_WINDOW = 10_000
"""Offset plus limit."""
MAX_FILTERS = 100


class Query(Struct, frozen=True):
    text: str = ""
    filters: Filters = ()
    """Name and value. Filters on one name are ORed, and different names are ANDed.

    A name may be in any case, and `-NAME` asks for all but the value. A numeric attribute also takes `LOW..HIGH`,
    which includes both ends and may leave out either.
    """
    limit: int = 10
    offset: int = 0
    within: tuple[str, ...] = ()
    """Earlier searches, whose matches this one narrows."""
    since: str = ""
    """A year, month or day, as YYYY, YYYY-MM or YYYY-MM-DD. Both ends are included."""
    until: str = ""
    order: Order = "relevance"
    like: str = ""
    """Find pages like the one at this URL."""
    explain: bool = False
    where: bool = False
    """Ask an edge for `Results.ran`."""
    sort: str = ""
    """An attribute, `title` or `date`: rising, or falling after a `-`. Pages without it come last."""
    as_typed: bool = False
    """Offer a correction, but do not search for it."""
    typing: bool = False
    """The last word may be unfinished, even though some page holds it as it stands."""
    languages: tuple[str, ...] = ()
    """The searcher's language tags, best first. They choose among a page's translations."""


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
    changed_at: float = 0.0
    """When this text was first captured, in Unix time."""
    stale: bool = False
    copies: tuple[str, ...] = ()
    explain: dict[str, float] | None = None
    link: str = ""
    """Where a click goes: `url`, with a fragment that leads to the passage shown."""
    section: tuple[str, ...] = field(default_factory=lambda: ())  # made so, it is sent even when empty
    """The headings above the passage shown, outermost first."""


class Count(Struct, frozen=True, gc=False):
    value: str
    count: int


class Range(Struct, frozen=True, gc=False):
    """The least and the greatest value of a numeric attribute."""

    low: float
    high: float


class Sponsored(Struct, frozen=True):
    title: str
    url: str
    click_url: str


class Results(Struct, frozen=True):
    total: int
    hits: list[Hit]
    facets: dict[str, list[Count]]
    """The most useful facets for these results come first."""
    snapshot: str
    intent: Intent = "informational"
    correction: str | None = None
    """The query as it was probably meant."""
    corrected: bool = False
    """The hits are already those of the correction."""
    related: list[str] = []
    partial: bool = False
    """A shard did not answer, so some matches may be missing."""
    sponsored: list[Sponsored] = []
    """Apart from the hits, on whose order they have no bearing."""
    ran: dict[str, Literal["edge", "origin", "cache"]] | UnsetType = UNSET
    """Where each stage ran, if an edge was asked."""
    excluded: list[str] = []
    """The words and phrases whose pages were left out, as they were typed after a `-`."""
    ranges: dict[str, Range] = {}
    """The span of each numeric attribute among the matches, which its own filter does not narrow."""
