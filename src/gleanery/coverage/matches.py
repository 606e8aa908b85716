"""One of a query's matches is drawn here, each with the same chance.

The top results of random words favour long and well-ranked pages (Bar-Yossef and Gurevich 2006). An engine that counts
its matches exactly allows better (Dasgupta, Zhang and Das 2009, who narrow by attributes): while there are more
matches than can be read, require or exclude a random word, with chances in proportion to the two counts. Then take the
result at a random rank.
"""

import logging
from collections import Counter
from random import Random

from gleanery.coverage.index import Index, count
from gleanery.coverage.probing import plain_words
from gleanery.queries import MAX_TEXT, MAX_WINDOW, Filters, Query

log = logging.getLogger(__name__)

_RESULTS_AT_ONCE = 20
_PAGES_READ = 12
_WORDS_TRIED = 6


class MatchSampler:
    """A match sampler draws pages. It remembers what it has asked, so later draws cost less."""

    def __init__(self, index: Index, text: str = "", filters: Filters = ()) -> None:
        self.total = count(index, text, filters)
        self._index, self._text, self._filters = index, text, filters
        self._parts: list[MatchSampler] | None = None
        self._urls: dict[int, list[str]] = {}

    def draw(self, dice: Random) -> list[str]:
        """One URL, or none if the index has shrunk since it was counted. `total` must not be 0."""
        if self._parts is None:
            self._parts = self._split(dice) if self.total > MAX_WINDOW else []
        if not self._parts:
            return self._readable(dice)
        [part] = dice.choices(self._parts, [part.total for part in self._parts])
        return part.draw(dice)

    def _readable(self, dice: Random) -> list[str]:
        block, place = divmod(dice.randrange(min(self.total, MAX_WINDOW)), _RESULTS_AT_ONCE)
        if block not in self._urls:
            query = Query(self._text, self._filters, _RESULTS_AT_ONCE, block * _RESULTS_AT_ONCE)
            self._urls[block] = [hit.url for hit in self._index.search(query).hits]
        return self._urls[block][place : place + 1]

    def _split(self, dice: Random) -> list["MatchSampler"]:
        """Part the matches by whether they have some word. A word that halves them keeps the query short."""
        pages = (self._index.page(url) for _ in range(_PAGES_READ) for url in self._readable(dice))
        holders = Counter(word for page in pages if page for word in plain_words(page))
        words = dice.sample([*holders], len(holders))
        words.sort(key=lambda word: abs(holders[word] - _PAGES_READ / 2))
        # The readable matches may all be alike, and then a word that they share sets them apart from the rest.
        tried = dict.fromkeys([*words[:_WORDS_TRIED], *(word for word, _ in holders.most_common(_WORDS_TRIED))])
        holding = {word: self._narrowed(f'"{word}"') for word in tried if len(self._text) < MAX_TEXT / 2}
        if useful := [word for word, part in holding.items() if 0 < part.total < self.total]:
            word = min(useful, key=lambda word: abs(holding[word].total - self.total / 2))
            return [holding[word], self._narrowed(f'-"{word}"')]  # unquoted, it would exclude inflections too
        log.warning("No word divides %d pages of %s, so some cannot be drawn.", self.total, self._index.name)
        return []

    def _narrowed(self, condition: str) -> "MatchSampler":
        return MatchSampler(self._index, f"{self._text} {condition}".strip(), self._filters)
