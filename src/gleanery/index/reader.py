"""A reader searches a snapshot's pages, or one share of them. It is safe to use from many threads."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from math import log
from operator import itemgetter
from pathlib import Path

import numpy as np
from tantivy import Query

from gleanery.index.arrays import Mask
from gleanery.index.layout import TEXTS_FILE, WHOLE, Share
from gleanery.index.metadata import IndexMetadata
from gleanery.index.schema import BETWEEN_TERMS, SCHEMA, SEPARATOR, Field, Pattern
from gleanery.index.searcher import open_searcher
from gleanery.index.texts import StoredPage, Texts

_BM25_CEILING = 2.2
"""What Tantivy's score for a term approaches, over the term's rarity."""
_FEW = 64
_REMEMBERED_PATTERNS = 50_000
_EVERY_BUCKET = 2**31
_TERM_AND_COUNT = itemgetter("key", "doc_count")
_PROFILES = {"terms": {"field": "profile", "size": 30_000, "segment_size": _EVERY_BUCKET}}

FacetTally = dict[str, dict[str, int]]
"""For each facet, its values and their counts, commonest first."""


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

        @lru_cache(_REMEMBERED_PATTERNS)
        def scaled(pattern: Pattern) -> tuple[Query, float]:
            own = sum(rarity(searcher.doc_freq(pattern.field, term), rows) for term in pattern.terms)
            return holding(pattern), _BM25_CEILING * own

        self._scaled = scaled

    def scoring(self, pattern: Pattern, weight: float) -> Query:
        """BM25 from zero up to `weight`. That takes the place of rarity here, so that all shards weigh a word alike."""
        query, ceiling = self._scaled(pattern)
        return Query.boost_query(query, weight / ceiling)

    def search(self, query: Query, limit: int) -> tuple[int, list[int], list[float]]:
        """How many pages match, and the numbers and scores of the best. Ties go to the lower number."""
        found, starts = self._searcher.search(query, max(limit, 1)), self._starts
        hits = found.hits[:limit]
        total: int = found.count  # type: ignore[attr-defined]  # the stubs lack it
        return total, [starts[at.segment_ord] + at.doc for _, at in hits], [score for score, _ in hits]

    def count(self, query: Query) -> int:
        return self.search(query, 0)[0]

    def frequency(self, pattern: Pattern) -> float:
        """How many pages hold a pattern. Tantivy's own figure counts dead rows, so for a common word we estimate."""
        if len(pattern.terms) == 1:
            rows, pages = self._searcher.doc_freq(pattern.field, pattern.terms[0]), self._searcher.num_docs
            if not rows or pages == self._rows:
                return rows
            if rows > _FEW:
                return rows * pages / self._rows
        return self.count(holding(pattern))

    def terms(self, field: Field, prefix: str, limit: int | None = None, among: Query | None = None) -> dict[str, int]:
        """The commonest terms that start so, and on how many rows each is. Dead ones count unless `among` is given."""
        return dict(self._searcher.terms_with_prefix(field, prefix, among, limit))

    def count_facets(self, query: Query, limit: int, only: str | None = None) -> tuple[FacetTally, bool]:
        """The values of every facet among a query's matches, or `only` of one, and whether none is left out.

        Of attributes, all together, just the commonest `limit` values are given.
        """
        attributes = {"field": "attributes", "size": limit, "segment_size": _EVERY_BUCKET}
        if only is not None:
            attributes["include"] = escaped(only + SEPARATOR) + "(?s:.*)"
        reply = self._searcher.aggregate(query, {"attributes": {"terms": attributes}, "profiles": _PROFILES})
        counts: FacetTally = defaultdict(dict)
        for term, count in map(_TERM_AND_COUNT, reply["attributes"]["buckets"]):
            name, _, value = term.partition(SEPARATOR)
            counts[name][value] = count
        summed = set()
        for profile, count in map(_TERM_AND_COUNT, reply["profiles"]["buckets"]):
            for name, value in _pairs(profile):
                counts[name][value] = counts[name].get(value, 0) + count
                summed.add(name)
        counts.update({name: commonest_first(counts[name]) for name in summed if len(counts[name]) > 1})
        return counts, len(reply["attributes"]["buckets"]) < limit

    def stored(self, page: int) -> StoredPage:
        segment, row = self.locate(page)
        return self._texts[segment][row]


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(sorted(counts.items()), key=itemgetter(1), reverse=True))


@lru_cache(maxsize=_REMEMBERED_PATTERNS)
def _pairs(profile: str) -> list[tuple[str, str]]:
    return [term.partition(SEPARATOR)[::2] for term in profile.split(BETWEEN_TERMS) if term]


def escaped(text: str) -> str:
    """A regular expression, in Tantivy's syntax, that matches just this text."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)
