"""The passage of a page is the place in its text that best answers a query.

The signatures of the page's chunks say which few are worth reading. Within those, words are found by how they start.
"""

from functools import lru_cache
from itertools import compress, count
from math import inf

from msgspec import Struct

from gleanery.index.analysis import language_of
from gleanery.index.names import section_names
from gleanery.index.signatures import Probe, probe
from gleanery.search.blanking import blank
from gleanery.search.excerpts import Excerpt, ShownPage
from gleanery.search.highlighting import Highlighter
from gleanery.search.plan import Marks
from gleanery.search.syntax import is_plain
from gleanery.structure import BlockKind
from gleanery.words import is_unspaced

_REACH = 110
"""Words are in one passage if they are within so many characters of the rarest of them."""
_IN_HEADING = 1.4
_MOST_TRIED = 12
_MOST_CHUNKS = 60
_FEW_CHUNKS = 4
_FEW_WORDS = 3
"""So few words are together in many chunks without being in a row, and a look at each of those seldom pays."""
_MOST_HIDING = 3
_MOST_TERMS = 12
_MOST_WORDS = 12
_STEPS = 20
"""A word weighs up to this, so that the sum for a chunk fits in a byte."""


class Passage(Struct, frozen=True, gc=False):
    """A passage is a place in one chunk of a page."""

    excerpt: Excerpt
    at: int
    """From the start of the chunk."""
    body: int
    """Where the chunk's body starts."""


class PassageFinder:
    """A finder looks for one query's passages, in the pages of one language."""

    def __init__(self, marks: Marks, language: str) -> None:
        self.highlighter = Highlighter([(mark.word, mark.weight) for mark in marks.words], language)
        self._typed, self._row = marks.typed, blank(marks.typed).split()
        is_short = len(self._row) <= _FEW_WORDS and is_plain(marks.typed)
        self._most_tried = 1 if len(self._row) == 1 else _FEW_CHUNKS if is_short else inf
        words = [mark for mark in marks.words[:_MOST_WORDS] if mark.weight]
        steps = [max(round(_STEPS * mark.weight / words[0].weight), 1) for mark in words]
        self._probes = [_probes(mark.terms, language, step) for mark, step in zip(words, steps, strict=True)]
        typed = zip(words, steps, self._probes, strict=True)
        self._all_typed = sum([step for mark, step, probes in typed if probes and mark.word in self._row])
        """No chunk that weighs less can have the words in a row."""
        self._is_unsigned = not all(mark.terms for mark in words)

    def find(self, page: ShownPage, most_tried: float) -> Passage | None:
        """The query's words in a row, or else the most of them together.

        Words in a row are sought in up to `most_tried` chunks.
        """
        weights, several = page.texts.weights(page.row, self._probes), len(self._row) > 1
        most_tried = min(most_tried, self._most_tried)
        heaviest, best, best_weight = max(weights), None, 0.0
        numbers = [weights.index(heaviest)] if heaviest or self._is_unsigned else []
        for tried, number in enumerate(numbers):
            if weights[number] < heaviest if best else tried >= _MOST_CHUNKS:
                break
            excerpt, body = page.excerpt(number)
            if weights[number] >= self._all_typed and (at := self._as_typed(excerpt, body)) >= 0:
                return Passage(excerpt, at, body)
            weight, at = _densest(excerpt, self.highlighter.leads, body)
            if several and most_tried > 1:
                weight, at = max((weight, at), _best_heading(excerpt, self.highlighter.leads, body))
            if weight > best_weight:
                best, best_weight = Passage(excerpt, at, body), weight
            if best and tried + 1 >= most_tried:
                break
            if not tried:  # The first chunk is nearly always enough, and needs no sort.
                numbers += self._likeliest(weights)[1:]
        return best or self._hidden(page, numbers[:_MOST_HIDING])

    def opening(self, page: ShownPage) -> Passage | None:
        """Where a page's first chunk has most of the words."""
        excerpt, body = page.excerpt(0)
        weight, at = _densest(excerpt, self.highlighter.leads, body)
        return Passage(excerpt, at, body) if weight else None

    def named(self, page: ShownPage, name: str) -> Passage | None:
        """The first section that has one of the query's names."""
        # Naming a section is slow, so its title or its anchor must first hold the letters of the query.
        letters, anchor = "".join(self._row), self._typed.lower()
        for number in compress(count(), page.texts.weights(page.row, [[probe(name)]])):
            excerpt, body = page.excerpt(number)
            for section in excerpt.chunk.sections:
                title = excerpt.chunk.title(section)
                blanked = excerpt.blanked[section.start + 1 : section.start + 1 + len(title)]
                is_likely = letters in blanked.replace(" ", "") or anchor == section.anchor.lower()
                if is_likely and name in section_names(section, title):
                    return Passage(excerpt, section.start, body)
        return None

    def _likeliest(self, weights: bytes) -> list[int]:
        """The chunks that are worth reading, heaviest first."""
        numbers = range(len(weights)) if self._is_unsigned else compress(count(), weights)
        return sorted(numbers, key=weights.__getitem__, reverse=True)

    def _as_typed(self, excerpt: Excerpt, body: int) -> int:
        """Where a chunk has the query letter for letter, or else its words in a row, or -1."""
        at = _find_whole(excerpt.searched, self._typed, body) if self._typed else -1
        return self._find_row(excerpt.blanked, body) if at < 0 and len(self._row) > 1 else at

    def _find_row(self, blanked: str, start: int) -> int:
        """The words in a row, in any case and with any punctuation, or -1."""
        first, *others = self._row
        # A search for what ends in a space stops at every space.
        lead, reach = first if is_unspaced(first) else " " + first, 2 * len(self._typed)
        start += lead[0] != " "
        for _ in range(_MOST_TRIED):
            last = blanked.find(others[-1], start)
            if last < 0 or (found := blanked.find(lead, max(start, last - reach - len(lead)))) < 0:
                break
            start = found + len(lead)
            following = blanked[start : start + reach]
            if others[0] in following and following[0] == " " and following.split()[: len(others)] == others:
                return start - len(first) - 1
        return -1

    def _hidden(self, page: ShownPage, numbers: list[int]) -> Passage | None:
        """The first word that starts no word of the text, being inside a name or written with punctuation."""
        for number in numbers:
            excerpt, body = page.excerpt(number)
            if spans := self.highlighter.find(excerpt.chunk.text[body:]):
                return Passage(excerpt, body + spans[0][0], body)
        return None


@lru_cache(maxsize=16384)
def _probes(terms: tuple[str, ...], language: str, weight: int) -> list[Probe]:
    return [probe(term, weight) for term in terms if language_of(term) == language][:_MOST_TERMS]


def _find_whole(text: str, typed: str, start: int) -> int:
    """Where a text holds some words letter for letter, and not as parts of longer ones, or -1."""
    while (found := text.find(typed, start)) >= 0:
        start = found + len(typed)
        before, after = text[found - 1 : found], text[start : start + 1]
        if not (before.isalnum() or after.isalnum() or "_" in (before, after)) or is_unspaced(typed):
            break
    return found


def _best_heading(excerpt: Excerpt, leads: list[tuple[str, float]], start: int) -> tuple[float, int]:
    """Like `_densest`, for the first heading with the most of the words. It says what a whole section is about."""
    best, best_weight = 0, 0.0
    for section in excerpt.chunk.sections:
        if section.kind == BlockKind.HEADING and section.start >= start:
            title = excerpt.blanked[section.start : section.start + len(excerpt.chunk.title(section)) + 2]
            if (weight := sum([own for lead, own in leads if lead in title])) > best_weight:
                best, best_weight = section.start, weight
    return _IN_HEADING * best_weight, best


def _densest(excerpt: Excerpt, leads: list[tuple[str, float]], start: int) -> tuple[float, int]:
    """The weight of the heaviest group of some words in a chunk, and where it starts in its rarest word's section."""
    padded, held, found = excerpt.blanked, [*leads], -1
    while found < 0:
        if not held:
            return 0, 0
        rarest, rarest_weight = held.pop(0)
        found = padded.find(rarest, start)
    best, centre, best_weight = found, found, rarest_weight
    for _ in range(_MOST_TRIED if held else 0):
        low, weight, first, has_all = max(start, found - _REACH), rarest_weight, found, True
        for lead, own in held:
            if (place := padded.find(lead, low, found + _REACH)) < 0:
                has_all = False
            else:
                weight += own
                first = min(first, place)
        if weight > best_weight:
            best, centre, best_weight = first, found, weight
        if has_all or (found := padded.find(rarest, found + _REACH // 2)) < 0:
            break
    for section in reversed(excerpt.chunk.sections) if best < centre else ():
        if best < section.start <= centre:
            return best_weight, section.start
    return best_weight, best if padded[best] == " " else best - 1
