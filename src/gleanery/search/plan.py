"""What a query asks of the index, once its typos, synonyms and intent are settled."""

from typing import NamedTuple

from msgspec import Struct

from gleanery.index.analysis import Pattern
from gleanery.queries import Intent


class Clause(NamedTuple):
    pattern: Pattern
    weight: float
    """With the pattern's rarity in the whole collection, so that every shard scores alike."""


class TextQuery(Struct, frozen=True):
    """What one text asks of a page."""

    any_of: list[Pattern] | None
    """None if the text names no words, and so asks for none."""
    all_of: list[Pattern] = []
    none_of: list[Pattern] = []
    sites: list[str] = []
    excluded_sites: list[str] = []


class QueryPlan(Struct, frozen=True):
    prose: str
    """What to embed."""
    condition: TextQuery
    words: list[Clause]
    """The telling words that some page holds."""
    variants: list[Clause] = []
    """Synonyms and exact spellings."""
    sequence: Pattern = ()
    """All the words in order, stop words too."""
    within: list[TextQuery] = []
    is_broad: bool = False
    """Many pages hold one of the words."""
    like: int | None = None
    first: list[int] = []
    """Pages that are pinned, or that the query names."""
    intent: Intent = "informational"
    correction: str | None = None
    corrected: bool = False
    related: list[str] = []

    @property
    def marks(self) -> list[Clause]:
        """What snippets should show."""
        return self.words + [variant for variant in self.variants if variant.pattern in (self.condition.any_of or ())]
