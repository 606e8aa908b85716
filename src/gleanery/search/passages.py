"""The passage of a page is the place in its text that best answers a query.

The signatures of the page's chunks say which few are worth reading. Within those, words are found by how they start.
"""

from itertools import compress, count
from typing import NamedTuple

from gleanery.index.names import section_names
from gleanery.index.signatures import code, holding
from gleanery.index.texts import Chunk, StoredPage
from gleanery.search.highlighting import Highlighter, blank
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
_IN_A_ROW = float("inf")
_LONGEST_TITLE = 300


class Passage(NamedTuple):
    """A passage is a place in one chunk of a page."""

    number: int
    chunk: Chunk
    at: int
    """From the start of the chunk."""


class PassageFinder:
    """A finder looks for one query's passages."""

    def __init__(self, marks: Marks) -> None:
        self._typed, self._row = marks.typed, blank(marks.typed).split()
        self._names, self._name_codes = marks.names, list(map(code, marks.names))
        words = [mark for mark in marks.words[:_MOST_WORDS] if mark.weight]
        self._signed = [(mark.codes, max(round(_STEPS * mark.weight / words[0].weight), 1)) for mark in words]
        self._is_unsigned = not all(mark.codes for mark in words)

    def find(self, page: StoredPage, title: str, highlighter: Highlighter, *, thorough: bool) -> Passage | None:
        """The section that the query names, or else its words in a row, or else the most of them together.

        Words in a row are sought in more than one chunk only if the search is `thorough`.
        """
        if self._names and (named := self._named(page)):
            return named
        best, best_weight, likeliest = None, 0.0, self._likeliest(page)
        for tried, (weight, number) in enumerate(likeliest):
            if best and not (thorough and weight == likeliest[0][0] and (tried < _MOST_TRIED or len(self._row) > 2)):
                break
            chunk = page.chunk(number)
            found, at = self._locate(chunk.text, 0 if number else body_start(chunk.text, title), highlighter)
            if found > best_weight:
                best, best_weight = Passage(number, chunk, at), found
            if found == _IN_A_ROW or (best and len(self._row) < 2):
                break
        return best or _hidden(page, [number for _, number in likeliest[:_MOST_HIDING]], title, highlighter)

    def _locate(self, text: str, start: int, highlighter: Highlighter) -> tuple[float, int]:
        """How much of the query stands in the best place of a text, and where that is."""
        if self._typed and (at := _find_whole(text, self._typed, start)) >= 0:
            return _IN_A_ROW, at
        blanked = blank(text)
        weight, at = _densest(" " + blanked, highlighter.leads, start)
        if weight and len(self._row) > 1 and (row := self._find_row(blanked, start)) >= 0:
            return _IN_A_ROW, row
        return weight, at

    def _named(self, page: StoredPage) -> Passage | None:
        # Naming a section is slow, so its title must first hold a word of the query.
        clue = max(self._row, key=len, default="")[:_CLUE]
        signed = holding(page.signatures, self._name_codes).to_bytes(len(page), "little") if page.signatures else b"\1"
        found: dict[str, Passage] = {}
        for number in compress(count(), signed):
            chunk = page.chunk(number)
            for section in chunk.sections:
                if clue in ((title := chunk.title(section)) + section.anchor).lower() or not title.isascii():
                    for name in section_names(section, title).intersection(self._names):
                        found.setdefault(name, Passage(number, chunk, section.start - chunk.start))
            if self._names[0] in found:
                break
        return next((found[name] for name in self._names if name in found), None)

    def _likeliest(self, page: StoredPage) -> list[tuple[int, int]]:
        """The chunks that may hold some of the words, each after the weight of those, heaviest first."""
        if not page.signatures:
            return [(1, 0)]
        sums = sum([holding(page.signatures, codes) * weight for codes, weight in self._signed])
        weights = sums.to_bytes(len(page), "little")
        numbers = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[:_MOST_CHUNKS]
        return [(weights[number], number) for number in numbers if weights[number] or self._is_unsigned]

    def _find_row(self, blanked: str, start: int) -> int:
        """The words in a row, in any case and with any punctuation, or -1."""
        first, *others = self._row
        for _ in range(_MOST_TRIED if all(map(blanked.__contains__, others)) else 0):
            if (found := _find_whole(blanked, first, start)) < 0:
                break
            start = found + len(first)
            if blanked[start : start + 2 * len(self._typed)].split()[: len(others)] == others:
                return found
        return -1


def body_start(text: str, title: str) -> int:
    """Where a text goes on after its first line, if that only repeats the title. Else 0."""
    body = text.find("\n", 0, _LONGEST_TITLE) + 1
    return body if 0 < body < len(text) and text[: body - 1] in title else 0


def _hidden(page: StoredPage, numbers: list[int], title: str, highlighter: Highlighter) -> Passage | None:
    """The first word that starts no word of the text, being inside a name or written with punctuation."""
    for number in numbers:
        chunk = page.chunk(number)
        start = 0 if number else body_start(chunk.text, title)
        if spans := highlighter.find(chunk.text[start:]):
            return Passage(number, chunk, start + spans[0][0])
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
    held = [(found, lead, weight) for lead, weight in leads if (found := padded.find(lead, start)) >= 0]
    if not held:
        return 0, 0
    (found, rarest, best_weight), *others = held
    best, everything = found, sum([weight for *_, weight in held])
    for _ in range(_MOST_TRIED if others else 0):
        low, weight, first = max(found - _REACH, start), held[0][2], found
        for _, lead, own in others:
            if (place := padded.find(lead, low, found + _REACH)) >= 0:
                weight, first = weight + own, min(first, place)
        if weight > best_weight:
            best, best_weight = first, weight
        if weight == everything or (found := padded.find(rarest, found + _REACH // 2)) < 0:
            break
    return best_weight, best if padded[best] == " " else best - 1
