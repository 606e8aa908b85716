"""A slice is some of an index's segments. As in Lucene, a large index is searched in a few slices at once."""

from collections.abc import Sequence
from functools import lru_cache
from math import log
from operator import attrgetter, itemgetter
from pathlib import Path

import numpy as np
from tantivy import DocAddress, Query

from gleanery.index.arrays import Integers, Mask
from gleanery.index.schema import SCHEMA, Pattern
from gleanery.index.searcher import open_searcher

_BM25_CEILING = 2.2
"""What Tantivy's score for a term approaches, over the term's rarity."""
_REMEMBERED_PATTERNS = 50_000


def rarity(frequency: float, pages: int) -> float:
    """Inverse document frequency, as Lucene and Tantivy have it."""
    return log(1 + (pages - frequency + 0.5) / (frequency + 0.5))


def holding(pattern: Pattern) -> Query:
    field, terms = pattern.field, pattern.terms
    if len(terms) > 1:
        return Query.phrase_query(SCHEMA, field, list(terms), pattern.slop)
    return Query.term_query(SCHEMA, field, terms[0], "freq")


class Slice:
    """A slice runs Tantivy's queries, which release the interpreter's lock, and answers in page numbers."""

    def __init__(self, segments: Sequence[tuple[Path, Mask]], starts: list[int]) -> None:
        """Each segment comes with the rows to search. `starts` has the number of its first page."""
        self.searcher, self._starts = open_searcher(segments), starts
        self.rows = sum(len(mask) for _, mask in segments)
        self.rows_with = lru_cache(_REMEMBERED_PATTERNS)(self.searcher.doc_freq)

    def scoring(self, pattern: Pattern, weight: float) -> Query:
        """BM25 from zero up to `weight`. That takes the place of rarity here, so that all slices weigh a word alike."""
        own = sum([rarity(self.rows_with(pattern.field, term), self.rows) for term in pattern.terms])
        return Query.boost_query(holding(pattern), weight / (_BM25_CEILING * own))

    def best(self, query: Query, limit: int) -> dict[int, float]:
        """The scores of the best matches, best first. Ties go to the lower number."""
        starts = self._starts
        return {starts[at.segment_ord] + at.doc: score for score, at in self._hits(query, limit)}

    def pages(self, query: Query, at_most: int) -> Integers:
        hits, starts = self._hits(Query.const_score_query(query, 0), at_most), self._starts
        if len(starts) == 1:
            return np.fromiter(map(attrgetter("doc"), map(itemgetter(1), hits)), np.int32, len(hits)) + starts[0]
        return np.array([starts[at.segment_ord] + at.doc for _, at in hits], np.int32)

    def count(self, query: Query) -> int:
        total: int = self.searcher.search(query, 1).count  # type: ignore[attr-defined]  # the stubs lack it
        return total

    def _hits(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        return self.searcher.search(query, limit, count=False).hits if limit else []
