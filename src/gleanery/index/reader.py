"""A reader searches a snapshot's pages, or one share of them. It is safe to use from many threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
from tantivy import Query

from gleanery.index.arrays import NOTHING, Integers, Mask
from gleanery.index.common import COMMON_ROWS, CommonWords
from gleanery.index.labels import LabelSets
from gleanery.index.layout import COMMON_FILE, TEXTS_FILE, WHOLE, Share
from gleanery.index.metadata import IndexMetadata
from gleanery.index.overview import Overview
from gleanery.index.schema import Field, Pattern
from gleanery.index.slices import Slice, holding
from gleanery.index.texts import Texts

_FEW = 64
_SLICE_ROWS = 400_000
_MOST_SLICES = 8
_SEARCHING = ThreadPoolExecutor(thread_name_prefix="slice")


class IndexReader(IndexMetadata):
    """A reader opens only the segments that its share is in."""

    def __init__(self, folder: Path, share: Share = WHOLE) -> None:
        self.overview = Overview(folder)
        span = self.overview.header.span(share)
        super().__init__([folder / segment.path() for segment in span.segments])
        self.first = span.first
        """What turns the number of a page here into its number in the whole index."""
        self.own: Mask = np.zeros_like(self.live)
        self.own[self.live.nonzero()[0][span.pages]] = True
        masks, segments = np.split(self.own, self.starts[1:-1]), range(len(self.folders))
        self.texts = [Texts(segment / TEXTS_FILE) for segment in self.folders]

        def sliced(some: range) -> Slice:
            return Slice([(self.folders[each], masks[each]) for each in some], [self.starts[each] for each in some])

        self.whole = whole = sliced(segments)
        # Their number does not depend on the machine, as each takes a page's mean length from its own segments.
        count = min(whole.rows // _SLICE_ROWS, len(segments), _MOST_SLICES)
        self._slices = [sliced(segments[first::count]) for first in range(count)] if count > 1 else [whole]
        self._alone = [sliced(segments[each : each + 1]) if segments[1:] else whole for each in segments]
        self._common = [CommonWords(self.folders[each] / COMMON_FILE, len(masks[each])) for each in segments]
        self.has_dead_rows = whole.searcher.num_docs < whole.rows
        """Rows that are no longer pages, or are another share's, still count in Tantivy's frequencies."""

    @cached_property
    def label_sets(self) -> LabelSets:
        return LabelSets(self.tables, self.overview.labels)

    def own_page(self, number: int) -> int | None:
        """What a page of the whole index is called here, if it is our own."""
        page = number - self.first
        return page if 0 <= page < len(self.own) and self.own.item(page) else None

    def best(self, query_for: Callable[[Slice], Query], limit: int) -> dict[int, float]:
        """The scores of the best matches, best first. Ties go to the lower number."""

        def best_of(each: Slice) -> dict[int, float]:
            return each.best(query_for(each), limit)

        first, *others = self._slices
        if not others:
            return best_of(first)
        pending = _SEARCHING.map(best_of, others)
        merged = [hit for hits in (best_of(first), *pending) for hit in hits.items()]
        return dict(sorted(merged, key=lambda hit: (-hit[1], hit[0]))[:limit])

    def pages_matching(self, query: Query) -> Integers:
        # Tantivy gives each match as three objects. Listing a segment at a time uses the same memory for them again.
        return np.concatenate([NOTHING, *(each.pages(query, each.count(query)) for each in self._alone)])

    def rows_holding(self, pattern: Pattern) -> Integers:
        """The pages that hold a pattern, and perhaps some such rows that are not our `own`."""
        query, field, (term, *others) = holding(pattern), pattern.field, pattern.terms
        if others:
            return self.pages_matching(query)
        # No more pages hold a term than rows do, so they need not be counted.
        if (count := self._rows_with(field, term)) < COMMON_ROWS:
            return self.whole.pages(query, count)
        found = []
        for segment, alone in enumerate(self._alone):
            if (rows := self._common[segment].rows(pattern)) is not None:
                found.append(rows + self.starts[segment])
            elif count := alone.searcher.doc_freq(field, term):
                found.append(alone.pages(query, count))
        return np.concatenate(found)

    def frequency(self, pattern: Pattern) -> float:
        """How many pages hold a pattern. Tantivy's own figure counts dead rows, so for a common word we estimate."""
        whole = self.whole
        if len(pattern.terms) == 1:
            rows = self._rows_with(pattern.field, pattern.terms[0])
            if not (rows and self.has_dead_rows):
                return rows
            if rows > _FEW:
                return rows * whole.searcher.num_docs / whole.rows
        return whole.count(holding(pattern))

    def terms(self, field: Field, prefix: str, limit: int | None = None, among: Query | None = None) -> dict[str, int]:
        """The commonest terms that start so, and on how many rows each is. Dead ones count unless `among` is given."""
        return dict(self.whole.searcher.terms_with_prefix(field, prefix, among, limit))

    def _rows_with(self, field: Field, term: str) -> int:
        """The slices remember their answers, which they need again for scoring."""
        return sum([each.rows_with(field, term) for each in self._slices])
