"""Probing finds out whether an engine holds a page, at the same address or at any other."""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest

from gleanery.coverage.index import Document, Index
from gleanery.duplicates.shingles import distinct, jaccard, shingles
from gleanery.queries import Query
from gleanery.words import STOP_WORDS, tokens

PROBE_WORDS = 8
SAME_TEXT = 0.8
"""The share of their shingles that two texts must have in common."""

_CANDIDATES = 10
_LONGEST_WORD = 40
_OPENING = 5000


class Prober:
    """A prober looks for pages in one index, by their addresses and then by their rare words."""

    def __init__(self, index: Index, background: Iterable[Document]) -> None:
        """A word is rare if few of the `background` pages hold it."""
        self._index = index
        self._holders = Counter(word for page in background for word in _uses(page))

    def finds(self, page: Document) -> bool:
        if self._index.page(page.url):
            return True
        # The words need not all match, so a copy with a changed date or name is still found.
        hits = self._index.search(Query(" ".join(self.rare_words(page)), limit=_CANDIDATES)).hits
        if any(page.url in hit.copies for hit in hits):
            return True
        likely = (hit for rank, hit in enumerate(hits) if rank == 0 or hit.title == page.title)
        return any((other := self._index.page(hit.url)) and _is_copy(page, other) for hit in likely)

    def rare_words(self, page: Document) -> list[str]:
        """Of equally rare words, those that the page repeats rank it highest."""
        uses = _uses(page)
        return nsmallest(PROBE_WORDS, uses, key=lambda word: (self._holders[word], -uses[word]))


def plain_words(page: Document) -> list[str]:
    """A page's distinct words that can stand in a query, quoted or after a minus."""
    return [word for word in _uses(page) if word[0].isalpha()]


def _uses(page: Document) -> Counter[str]:
    words = tokens(f"{page.title} {page.text[:_OPENING]}")
    return Counter(word for word in words if word not in STOP_WORDS and len(word) <= _LONGEST_WORD)


def _is_copy(page: Document, other: Document) -> bool:
    if (page.title, page.text) == (other.title, other.text):
        return True
    return jaccard(distinct(shingles(page.text)), distinct(shingles(other.text))) >= SAME_TEXT
