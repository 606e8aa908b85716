"""A highlighter turns a piece of a page's text into a snippet: trimmed, escaped, and with the query's words marked."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from itertools import islice
from os.path import commonprefix

from gleanery.index.analysis import COMPOUNDING, joined, parts, stemming_language, stems
from gleanery.search.lookup import SHORTEST_PART
from gleanery.search.passages import blank
from gleanery.search.syntax import parse
from gleanery.words import LONGEST_REMEMBERED, STOP_WORDS, fold, grams, identifiers, is_unspaced, lower, runs

LENGTH = 220
_LONGEST_PIECE = 200
_MOST_TRIED = 12
_THROUGH_LAST_SENTENCE = re.compile(r".*(?:[.?!] |[\n。])", re.DOTALL)
_UNSTOPPED_BLOCK = re.compile(r"(?<![.?!:;,。\s])[^\S\n]*\n")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_PIECE = re.compile(r"\S*")
# Lone surrogates, which no decoded text can hold.
_OPEN, _CLOSE = "\ud800", "\ud801"

Span = tuple[int, int]


def find_marks(text: str, query: str, lang: str) -> list[Span]:
    """Where a search's words stand in a text, in order and without overlap. It needs no index."""
    words = [(gram, 1.0) for word in parse(query, frozenset()).words if word.telling for gram in grams(word.lowered)]
    return Highlighter(words, stemming_language(lang)).find(text)


class Highlighter:
    """A highlighter finds some words, with their weights, in the texts of one language."""

    def __init__(self, words: list[tuple[str, float]], language: str) -> None:
        self._language = language
        self._unspaced = [word for word, _ in words if is_unspaced(word)]
        self._stems: set[str] = set()
        self.leads: list[tuple[str, float]] = []
        """How each word starts in a text that is `blank`, whatever its inflection."""
        for word, weight in words:
            own, lead = _stems_and_lead(word, language)
            self._stems.update(own)
            self.leads.append((lead, weight))
        self._starts = list(dict.fromkeys(lead.lstrip()[:3] for lead, _ in self.leads))

    def html(self, text: str, start: int, at: int) -> str:
        """The snippet of a text from `start` on that shows the place `at`."""
        start, opens = _opening(text, start, at)
        end, closes = len(text), True
        if end - start > LENGTH:
            end, closes = max(text.rfind(" ", start, start + LENGTH), start + LENGTH * 3 // 4), False
        piece, done, marked = text[start:end], 0, [] if opens else ["… "]
        for mark_start, mark_end in self.find(piece):
            marked += piece[done:mark_start], _OPEN, piece[mark_start:mark_end], _CLOSE
            done = mark_end
        marked += piece[done:].rstrip(), "" if closes else " …"
        line = "".join(marked)
        if "\n" in line or "\t" in line:
            line = " ".join(_UNSTOPPED_BLOCK.sub(" · ", line).split())
        return escape(line).replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")

    def first(self, text: str, blanked: str, start: int) -> int:
        """Where a word first stands inside a name or with punctuation in it, which no lead would show, or -1."""
        for lead in self._starts:
            for place in islice(_occurrences(blanked, lead), _MOST_TRIED):
                low = max(place - LONGEST_REMEMBERED, 0)
                if place >= start and (found := self.find(text[low : place + LONGEST_REMEMBERED])):
                    return max(low + found[0][0], start)
        return -1

    def find(self, text: str) -> list[Span]:
        """Stemming every word would cost more than the search, so a plain one must first hold a sought one's start."""
        blanked, found = blank(text), []
        places = [] if text.isascii() else [odd.start() for odd in _NOT_ASCII.finditer(text)]
        for lead in self._starts:
            places += _occurrences(blanked, lead)
        end = 0
        for place in sorted(places):
            if place >= end:
                low = max(place - _LONGEST_PIECE, 0)
                start = max(text.rfind(" ", low, place), text.rfind("\n", low, place), end - 1, low - 1) + 1
                end = max(_PIECE.match(text, place, place + _LONGEST_PIECE).end(), place + 1)  # type: ignore[union-attr]
                found += [(start + first, start + last) for first, last in self._in_piece(text[start:end])]
        for word in self._unspaced:
            found += [(place, place + len(word)) for place in _occurrences(text, word)]
        return _merged(found) if len(found) > 1 else found

    def _in_piece(self, piece: str) -> list[Span]:
        words = (_words_in_short if len(piece) <= LONGEST_REMEMBERED else _words_in)(piece, self._language)
        found = [(start, end) for start, end, own in words if not self._stems.isdisjoint(own)]
        if self._language in COMPOUNDING:
            sought = tuple(each for each in self._stems if len(each) >= SHORTEST_PART)
            for start, end, own in words:
                if any(each.startswith(sought) or each.endswith(sought) for each in own):
                    found.append((start, end))
        return found


@lru_cache(maxsize=8192)
def _stems_and_lead(word: str, language: str) -> tuple[set[str], str]:
    if is_unspaced(word):
        return set(), word
    own = {fold(word)} if fold(word) in STOP_WORDS else stems(word, language)
    # The end of a stem need not be in the word: "try" gives "tri".
    shared = commonprefix([blank(each) for each in (word, *own)]).strip() or blank(word)  # noqa: RUF071
    lead = shared[:-1] if word.endswith("y") and shared == word and len(shared) > SHORTEST_PART else shared
    return own, lead if language in COMPOUNDING and len(lead) >= SHORTEST_PART else " " + lead


def _words_in(piece: str, language: str) -> list[tuple[int, int, set[str]]]:
    """All by which a piece of text can be found: where each word, part or identifier is, and its stems."""
    found = []
    for start, word in runs(piece):
        found.append((start, word, word))
        place = 0
        for part in parts(word):
            place = word.index(part, place)
            found.append((start + place, part, part))
            place += len(part)
    found += [(start, identifier, joined(identifier)) for start, identifier in identifiers(piece)]
    return [
        (start, start + len(written), _stems_and_lead(lower(word), language)[0])
        for start, written, word in found
        if word
    ]


_words_in_short = lru_cache(maxsize=32768)(_words_in)


def _occurrences(text: str, sought: str) -> Iterator[int]:
    place = text.find(sought) if sought else -1
    while place >= 0:
        yield place
        place = text.find(sought, place + 1)


def _merged(spans: list[Span]) -> list[Span]:
    first, *others = sorted(spans)
    merged = [first]
    for start, end in others:
        if start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _opening(text: str, start: int, at: int) -> tuple[int, bool]:
    """Where to start, and whether a sentence does there."""
    if at - start <= LENGTH // 3:
        return start, True
    if earlier := _THROUGH_LAST_SENTENCE.match(text, max(at - LENGTH // 2, start), at):
        return earlier.end(), True
    start = at - LENGTH // 3
    return text.find(" ", start, at) + 1 or start, False
