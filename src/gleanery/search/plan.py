"""A plan is what a query asks of the index, once its typos, synonyms, filters and intent are settled."""

from msgspec import Struct

from gleanery.index.names import Naming
from gleanery.index.schema import Pattern
from gleanery.queries import Intent


class Clause(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A clause adds to the score of each page that holds its pattern."""

    pattern: Pattern
    weight: float
    """With the pattern's rarity in the whole collection, so that every shard scores alike."""


class TextQuery(Struct, frozen=True):
    """A text query is what one text asks of a page."""

    any_of: list[Clause] | None
    """None if the text names no words, and so asks for none."""
    all_of: list[Pattern] = []
    none_of: list[Pattern] = []
    sites: list[str] = []
    excluded_sites: list[str] = []


class FacetFilter(Struct, frozen=True):
    """A facet filter wants any of some values and ranges of one facet, or none of them."""

    name: str
    negated: bool
    values: list[str]
    ranges: list[tuple[float, float]]


class MatchSet(Struct, frozen=True):
    """A match set is a selection: it says which pages match. Pages go by their URL keys."""

    condition: TextQuery
    within: list[TextQuery] = []
    filters: list[FacetFilter] = []
    days: tuple[int, int] | None = None
    also: list[int] = []
    """Pages that need hold none of the words."""
    without: list[int] = []


class Sort(Struct, frozen=True):
    """A sort is by `title`, a column of the table, or else a facet."""

    name: str
    falling: bool
    is_facet: bool = False

    @property
    def by_text(self) -> bool:
        return self.is_facet or self.name == "title"


class MarkedWord(Struct, frozen=True, array_like=True, gc=False):
    """A marked word is one to show, in lower case."""

    word: str
    weight: float
    terms: tuple[str, ...]
    """Those by which a signature would tell of it. There are none if it would not."""


class Marks(Struct, frozen=True):
    """Marks are what a snippet should show."""

    typed: str = ""
    """The words as they were typed, with their punctuation."""
    words: list[MarkedWord] = []
    """The heaviest first."""
    names: dict[Naming, str] = {}
    """Those by which the query is the name of some page or section, the best first."""


class QueryPlan(Struct, frozen=True):
    """The plan of one search."""

    selection: MatchSet
    prose: str = ""
    """What to embed."""
    word_count: int = 0
    weight: float = 0.0
    """Of all the words. No page scores more by them alone."""
    complete: list[list[list[Clause]]] = []
    """The ways for a page to have all that was asked for: by holding a clause of each list in one of these."""
    evidence: list[Clause] = []
    """These rank but do not match: exact forms, and words in the title."""
    hints: list[Clause] = []
    """A variant's words in the title. Unlike the evidence, a page can hold one of these without matching."""
    bonuses: list[Clause] = []
    """These add their whole weight: names, and words in a row."""
    marks: Marks = Marks()
    sort: Sort | None = None
    seeks_meaning: bool = False
    """The pages that are nearest in meaning are wanted too."""
    like: int | None = None
    first: list[int] = []
    """The URL keys of the pages that are pinned, or that the query names."""
    intent: Intent = "informational"
    correction: str | None = None
    corrected: bool = False
    related: list[str] = []
    excluded: list[str] = []
