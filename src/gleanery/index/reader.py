"""A reader searches a snapshot's pages, or one share of them. It is safe to use from many threads."""

from functools import lru_cache
from math import log
from pathlib import Path

import numpy as np
from tantivy import Query

from gleanery.index.arrays import Mask
from gleanery.index.layout import TEXTS_FILE, WHOLE, Share
from gleanery.index.metadata import IndexMetadata
from gleanery.index.schema import SCHEMA, Field, Pattern
from gleanery.index.searcher import open_searcher
from gleanery.index.texts import StoredPage, Texts

_BM25_CEILING = 2.2
"""What Tantivy's score for a term approaches, over the term's rarity."""
_FEW = 64
_REMEMBERED_PATTERNS = 50_000


def rarity(frequency: float, pages: int) -> float:
    """Inverse document frequency, as Lucene and Tantivy have it."""
    return log(1 + (pages - frequency + 0.5) / (frequency + 0.5))


def holding(pattern: Pattern) -> Query:
    field, terms, slop = pattern
    if len(terms) > 1:
        return Query.phrase_query(SCHEMA, field, list(terms), slop)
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
        self._texts = {segment: Texts(self.folders[segment] / TEXTS_FILE) for segment in self.segments}
        self._starts = [self.starts[segment] for segment in self.segments]
        self._rows = rows = sum(len(masks[segment]) for segment in self.segments)
        self.has_dead_rows = searcher.num_docs < rows
        """Rows that are no longer pages, or are another share's, still count in Tantivy's frequencies."""
        self._rows_with = rows_with = lru_cache(_REMEMBERED_PATTERNS)(searcher.doc_freq)

        @lru_cache(_REMEMBERED_PATTERNS)
        def scaled(pattern: Pattern) -> tuple[Query, float]:
            own = sum(rarity(rows_with(pattern.field, term), rows) for term in pattern.terms)
            return holding(pattern), _BM25_CEILING * own

        self._scaled = scaled

    def scoring(self, pattern: Pattern, weight: float) -> Query:
        """BM25 from zero up to `weight`. That takes the place of rarity here, so that all shards weigh a word alike."""
        query, ceiling = self._scaled(pattern)
        return Query.boost_query(query, weight / ceiling)

    def search(self, query: Query, limit: int | None = None) -> tuple[int, list[int], list[float]]:
        """How many pages match, and the numbers and scores of the best, or of all. Ties go to the lower number."""
        limit = self.count(query) if limit is None else limit
        found, starts = self._searcher.search(query, max(limit, 1)), self._starts
        hits = found.hits[:limit]
        total: int = found.count  # type: ignore[attr-defined]  # the stubs lack it
        return total, [starts[at.segment_ord] + at.doc for _, at in hits], [score for score, _ in hits]

    def pages_holding(self, pattern: Pattern) -> list[int]:
        """No more pages hold a term than rows do, so they need not be counted."""
        if len(pattern.terms) > 1:
            return self.search(holding(pattern))[1]
        rows, starts = self._rows_with(pattern.field, pattern.terms[0]), self._starts
        hits = self._searcher.search(self._scaled(pattern)[0], rows, count=False).hits if rows else []
        return [starts[at.segment_ord] + at.doc for _, at in hits]

    def count(self, query: Query) -> int:
        return self.search(query, 0)[0]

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

    def stored(self, page: int) -> StoredPage:
        segment, row = self.locate(page)
        return self._texts[segment][row]
