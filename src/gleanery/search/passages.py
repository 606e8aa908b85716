"""The passage of a page is the place in its text that best answers a query.

The signatures of the page's chunks say which few are worth reading. Within those, words are found by how they start.
"""

from collections.abc import Iterator
from itertools import compress, count, islice

from msgspec import Struct

from gleanery.index.names import section_names
from gleanery.index.signatures import code, holding
from gleanery.search.blanking import blank
from gleanery.search.excerpts import Excerpt, ExcerptCache, ShownPage
from gleanery.search.highlighting import Highlighter
from gleanery.search.plan import Marks
from gleanery.words import is_unspaced

_REACH = 110
"""Words are in one passage if they are within so many characters of the rarest of them."""
_MOST_TRIED = 12
_MOST_CHUNKS = 60
_MOST_HIDING = 3
_CLUE = 4
_MOST_WORDS = 12
_STEPS = 20
"""A word weighs up to this, so that the sum for a chunk fits in a byte."""


class Passage(Struct, frozen=True, gc=False):
    """A passage is a place in one chunk of a page."""

    excerpt: Excerpt
    at: int
    """From the start of the chunk."""


class PassageFinder:
    """A finder looks for one query's passages."""

    def __init__(self, marks: Marks, cache: ExcerptCache) -> None:
        self._excerpt = cache.excerpt
        self._typed, self._row = marks.typed, blank(marks.typed).split()
        self._names, self._name_codes = marks.names, list(map(code, marks.names))
        self._longest_first = sorted(self._row, key=len, reverse=True)
        words = [mark for mark in marks.words[:_MOST_WORDS] if mark.weight]
        self._signed = [(mark.codes, max(round(_STEPS * mark.weight / words[0].weight), 1)) for mark in words]
        self._is_unsigned = not all(mark.codes for mark in words)

    def find(self, page: ShownPage, highlighter: Highlighter, *, thorough: bool) -> Passage | None:
        """The section that the query names, or else its words in a row, or else the most of them together.

        Words in a row are sought in more than one chunk only if the search is `thorough`.
        """
        if self._names and (named := self._named(page)):
            return named
        weights, typed, several = self._weights(page), self._typed, len(self._row) > 1
        heaviest, best, best_weight = max(weights), None, 0.0
        for tried, number in enumerate(self._likeliest(weights, heaviest)):
            if best and (weights[number] < heaviest or (tried >= _MOST_TRIED and len(self._row) <= 2)):
                break
            excerpt = self._excerpt(page.number, number)
            start = excerpt.body
            if typed and (at := _find_whole(excerpt.chunk.text, typed, start)) >= 0:
                return Passage(excerpt, at)
            weight, at = _densest(excerpt.blanked, highlighter.leads, start)
            if weight and several and (row := self._find_row(excerpt.blanked, start + 1)) >= 0:
                return Passage(excerpt, row - 1)
            if weight > best_weight:
                best, best_weight = Passage(excerpt, at), weight
                if not (thorough and several):
                    break
        return best or self._hidden(page, islice(self._likeliest(weights, heaviest), _MOST_HIDING), highlighter)

    def _named(self, page: ShownPage) -> Passage | None:
        # Naming a section is slow, so its title must first hold a word of the query.
        clue = self._longest_first[0][:_CLUE] if self._row else ""
        signatures = page.stored.signatures
        signed = holding(signatures, self._name_codes).to_bytes(page.chunk_count, "little") if signatures else b"\1"
        found: dict[str, Passage] = {}
        for number in compress(count(), signed):
            excerpt = self._excerpt(page.number, number)
            chunk = excerpt.chunk
            for section in chunk.sections:
                if clue in ((title := chunk.title(section)) + section.anchor).lower() or not title.isascii():
                    for name in section_names(section, title).intersection(self._names):
                        found.setdefault(name, Passage(excerpt, section.start - chunk.start))
            if self._names[0] in found:
                break
        return next((found[name] for name in self._names if name in found), None)

    def _weights(self, page: ShownPage) -> bytes:
        """For each chunk, the weight of the words that it may hold."""
        if not (signatures := page.stored.signatures):
            return b"\1"
        sums = 0
        for codes, weight in self._signed:
            sums += holding(signatures, codes) * weight
        return sums.to_bytes(page.chunk_count, "little")

    def _likeliest(self, weights: bytes, heaviest: int) -> Iterator[int]:
        """The chunks that are worth reading, heaviest first. The first is nearly always enough, and needs no sort."""
        if heaviest or self._is_unsigned:
            yield weights.index(heaviest)
            numbers = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[1:_MOST_CHUNKS]
            yield from numbers if self._is_unsigned else filter(weights.__getitem__, numbers)

    def _find_row(self, blanked: str, start: int) -> int:
        """The words in a row, in any case and with any punctuation, or -1."""
        for word in self._longest_first:
            if word not in blanked:
                return -1
        first, *others = self._row
        for _ in range(_MOST_TRIED):
            if (found := _find_whole(blanked, first, start)) < 0:
                break
            start = found + len(first)
            if blanked[start : start + 2 * len(self._typed)].split()[: len(others)] == others:
                return found
        return -1

    def _hidden(self, page: ShownPage, numbers: Iterator[int], highlighter: Highlighter) -> Passage | None:
        """The first word that starts no word of the text, being inside a name or written with punctuation."""
        for number in numbers:
            excerpt = self._excerpt(page.number, number)
            if spans := highlighter.find(excerpt.chunk.text[excerpt.body :]):
                return Passage(excerpt, excerpt.body + spans[0][0])
        return None


def _find_whole(text: str, typed: str, start: int) -> int:
    """Where a text holds some words letter for letter, and not as parts of longer ones, or -1."""
    while (found := text.find(typed, start)) >= 0:
        start = found + len(typed)
        before, after = text[found - 1 : found], text[start : start + 1]
        if not (before.isalnum() or after.isalnum() or "_" in (before, after)) or is_unspaced(typed):
            break
    return found


def _densest(padded: str, leads: list[tuple[str, float]], start: int) -> tuple[float, int]:
    """The weight of the heaviest group of some words in a `blank` text that follows a space, and where it starts."""
    held, everything = [], 0.0
    for lead, weight in leads:
        if (found := padded.find(lead, start)) >= 0:
            held.append((found, lead, weight))
            everything += weight
    if not held:
        return 0, 0
    found, rarest, rarest_weight = held.pop(0)
    best, best_weight = found, rarest_weight
    for _ in range(_MOST_TRIED if held else 0):
        low, weight, first = max(start, found - _REACH), rarest_weight, found
        for _, lead, own in held:
            if (place := padded.find(lead, low, found + _REACH)) >= 0:
                weight += own
                first = min(first, place)
        if weight > best_weight:
            best, best_weight = first, weight
        if weight == everything or (found := padded.find(rarest, found + _REACH // 2)) < 0:
            break
    return best_weight, best if padded[best] == " " else best - 1
