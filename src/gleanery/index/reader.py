"""A reader searches a snapshot's pages, or one share of them. It is safe to use from many threads."""

from functools import lru_cache
from math import log
from pathlib import Path

import numpy as np
from tantivy import DocAddress, Query

from gleanery.index.arrays import Integers, Mask
from gleanery.index.layout import TEXTS_FILE, WHOLE, Share
from gleanery.index.metadata import IndexMetadata
from gleanery.index.schema import SCHEMA, Field, Pattern
from gleanery.index.searcher import open_searcher
from gleanery.index.texts import Texts

_BM25_CEILING = 2.2
"""What Tantivy's score for a term approaches, over the term's rarity."""
_FEW = 64
_REMEMBERED_PATTERNS = 50_000


def rarity(frequency: float, pages: int) -> float:
    """Inverse document frequency, as Lucene and Tantivy have it."""
    return log(1 + (pages - frequency + 0.5) / (frequency + 0.5))


def holding(pattern: Pattern) -> Query:
    field, terms = pattern.field, pattern.terms
    if len(terms) > 1:
        return Query.phrase_query(SCHEMA, field, list(terms), pattern.slop)
    return Query.term_query(SCHEMA, field, terms[0], "freq")


class IndexReader(IndexMetadata):
    """A reader of a share knows the tables of all pages, and opens only the segments that its own are in."""

    def __init__(self, folder: Path, share: Share = WHOLE) -> None:
        super().__init__(folder)
        self.own: Mask = np.zeros_like(self.live)
        self.own[np.array_split(self.live.nonzero()[0], share.of)[share.number - 1]] = True
        masks = np.split(self.own, self.starts[1:-1])
        self.segments = [segment for segment, mask in enumerate(masks) if mask.any()]
        self._searcher = searcher = open_searcher([(self.folders[each], masks[each]) for each in self.segments])
        self.texts = {segment: Texts(self.folders[segment] / TEXTS_FILE) for segment in self.segments}
        self._starts = [self.starts[segment] for segment in self.segments]
        self._rows = rows = sum(len(masks[segment]) for segment in self.segments)
        self.has_dead_rows = searcher.num_docs < rows
        """Rows that are no longer pages, or are another share's, still count in Tantivy's frequencies."""
        self._rows_with = lru_cache(_REMEMBERED_PATTERNS)(searcher.doc_freq)

    def scoring(self, pattern: Pattern, weight: float) -> Query:
        """BM25 from zero up to `weight`. That takes the place of rarity here, so that all shards weigh a word alike."""
        own = sum([rarity(self._rows_with(pattern.field, term), self._rows) for term in pattern.terms])
        return Query.boost_query(holding(pattern), weight / (_BM25_CEILING * own))

    def search(self, query: Query, limit: int | None = None) -> tuple[list[int], list[float]]:
        """The numbers and scores of the best matches, or of all. Ties go to the lower number."""
        hits, starts = self._hits(query, self.count(query) if limit is None else limit), self._starts
        return [starts[at.segment_ord] + at.doc for _, at in hits], [score for score, _ in hits]

    def pages_matching(self, query: Query, at_most: int | None = None) -> Integers:
        hits, starts = self._hits(query, self.count(query) if at_most is None else at_most), self._starts
        return np.array([starts[at.segment_ord] + at.doc for _, at in hits], np.int32)

    def pages_holding(self, pattern: Pattern) -> Integers:
        """No more pages hold a term than rows do, so they need not be counted."""
        rows = None if pattern.terms[1:] else self._rows_with(pattern.field, pattern.terms[0])
        return self.pages_matching(Query.const_score_query(holding(pattern), 0), rows)

    def count(self, query: Query) -> int:
        total: int = self._searcher.search(query, 1).count  # type: ignore[attr-defined]  # the stubs lack it
        return total

    def frequency(self, pattern: Pattern) -> float:
        """How many pages hold a pattern. Tantivy's own figure counts dead rows, so for a common word we estimate."""
        if len(pattern.terms) == 1:
            rows = self._rows_with(pattern.field, pattern.terms[0])
            if not (rows and self.has_dead_rows):
                return rows
            if rows > _FEW:
                return rows * self._searcher.num_docs / self._rows
        return self.count(holding(pattern))

    def terms(self, field: Field, prefix: str, limit: int | None = None, among: Query | None = None) -> dict[str, int]:
        """The commonest terms that start so, and on how many rows each is. Dead ones count unless `among` is given."""
        return dict(self._searcher.terms_with_prefix(field, prefix, among, limit))

    def _hits(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        return self._searcher.search(query, limit, count=False).hits if limit else []
