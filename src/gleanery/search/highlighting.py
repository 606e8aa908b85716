"""A highlighter turns a piece of a page's text into a snippet: trimmed, escaped, and with the query's words marked."""

import re
from functools import cache, lru_cache
from html import escape
from itertools import chain
from os.path import commonprefix
from unicodedata import category

import numpy as np

from gleanery.index.analysis import COMPOUNDING, joined, parts, stemming_language, stems
from gleanery.index.arrays import Integers
from gleanery.search.lookup import SHORTEST_PART
from gleanery.search.syntax import parse
from gleanery.words import LONGEST_REMEMBERED, STOP_WORDS, fold, grams, identifiers, is_unspaced, lower, runs

LENGTH = 220
_LONGEST_PIECE = 300
_THROUGH_LAST_SENTENCE = re.compile(r".*(?:[.?!] |[\n。])", re.DOTALL)
# Lone surrogates, which no decoded text can hold.
_OPEN, _CLOSE = "\ud800", "\ud801"
_WITH_CASE_OR_PUNCTUATION = (range(0x600), range(0x1E00, 0x2C00), range(0x3000, 0x3005), range(0xFF00, 0xFF66))
_BLANKED_ASCII = bytes(byte if bytes([byte]).isalnum() or byte in b"+#" else ord(" ") for byte in range(256)).lower()
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_SHORTEST_CLUE = 3

Span = tuple[int, int]


def blank(text: str) -> str:
    """A text folded, with spaces for its punctuation. Every character keeps its place."""
    if text.isascii():
        return text.encode().translate(_BLANKED_ASCII).decode()
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return str(_blanked_codes().take(codes, mode="clip").data, "utf-32-le", "replace")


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
        self._clues = {lead.strip() for lead, _ in self.leads if not is_unspaced(lead)} - {""}
        self._spans: dict[str, list[Span]] = {}

    def html(self, text: str, start: int, at: int, *, closes: bool) -> str:
        """The snippet of a text from `start` on that shows the place `at`. `closes` says that nothing follows it."""
        start, opens = _opening(text, start, at)
        end = len(text)
        if end - start > LENGTH:
            end, closes = max(text.rfind(" ", start, start + LENGTH), start + LENGTH * 3 // 4), False
        piece, done, marked = text[start:end], 0, [] if opens else ["… "]
        for mark_start, mark_end in self._find(piece, self._clues, by_word=True) or self.find(piece):
            marked += piece[done:mark_start], _OPEN, piece[mark_start:mark_end], _CLOSE
            done = mark_end
        marked += piece[done:].rstrip(), "" if closes else " …"
        line = "".join(marked)
        if "\n" in line or "\t" in line:
            lines = filter(None, map(str.strip, line.replace("\t", " ").split("\n")))
            line = "".join([each + (" " if each[-1] in ".?!:;,。" else " · ") for each in lines]).rstrip(" ·")
        return escape(line).replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")

    def find(self, text: str) -> list[Span]:
        """Where the words are, even if a ligature or punctuation inside one hides its lead."""
        odd = () if text.isascii() else {blank(letter) for letter in _NOT_ASCII.findall(text)} - {" "}
        return self._find(text, {*odd, *(clue[:_SHORTEST_CLUE] for clue in self._clues)}, by_word=False)

    def _find(self, text: str, clues: set[str], *, by_word: bool) -> list[Span]:
        """Stemming every word would cost more than the search, so we look only where there is a clue."""
        blanked, found = blank(text), []
        spaced = (blanked if by_word else text.replace("\n", " ")) + " "
        for clue in clues:
            place = blanked.find(clue)
            while place >= 0:
                start, end = spaced.rfind(" ", 0, place) + 1, spaced.find(" ", place)
                if (spans := self._spans.get(piece := text[start:end])) is None:
                    spans = self._spans[piece] = self._in_piece(piece[:_LONGEST_PIECE])
                for first, last in spans:
                    found.append((start + first, start + last))
                place = blanked.find(clue, end + 1)
        for word in self._unspaced:
            found += [match.span() for match in re.finditer(re.escape(word), text)]
        return _merged(text, found) if len(found) > 1 else found

    def _in_piece(self, piece: str) -> list[Span]:
        piece = piece.rstrip(".,:;)")
        words = (_words_in_short if len(piece) <= LONGEST_REMEMBERED else _words_in)(piece, self._language)
        found = [(start, end) for start, end, own in words if not self._stems.isdisjoint(own)]
        if self._language in COMPOUNDING:
            sought = tuple(each for each in self._stems if len(each) >= SHORTEST_PART)
            for start, end, own in words:
                if any(each.startswith(sought) or each.endswith(sought) for each in own):
                    found.append((start, end))
        return found


@cache
def _blanked_codes() -> Integers:
    codes = np.arange(0x10000, dtype=np.uint32)
    for code in chain(*_WITH_CASE_OR_PUNCTUATION):
        character = chr(code)
        is_kept = character in "+#\u00ad\u200c\u200d" or category(character)[0] in "LNM"
        codes[code] = ord((fold(character) or character)[0] if is_kept else " ")
    codes[-1] = ord(" ")
    return codes


@lru_cache(maxsize=8192)
def _stems_and_lead(word: str, language: str) -> tuple[set[str], str]:
    if is_unspaced(word):
        return set(), word
    own = _stems(word, language)
    if len(word) < _SHORTEST_CLUE or fold(word) in STOP_WORDS:
        return own, f" {blank(word).strip()} "
    # The end of a stem need not be in the word: "try" gives "tri".
    shared = commonprefix([blank(each) for each in (word, *own)]).strip() or blank(word)  # noqa: RUF071
    lead = shared[:-1] if word.endswith("y") and shared == word and len(shared) > SHORTEST_PART else shared
    return own, lead if language in COMPOUNDING and len(lead) >= SHORTEST_PART else " " + lead


def _stems(word: str, language: str) -> set[str]:
    return {folded} if (folded := fold(word)) in STOP_WORDS else stems(word, language)


def _words_in(piece: str, language: str) -> list[tuple[int, int, set[str]]]:
    """All by which a piece of text can be found: where each word, part or identifier is, and its stems."""
    if piece.isascii() and piece.isalpha() and piece[1:].islower():
        return [(0, len(piece), _stems(piece.lower(), language))]
    found = []
    for start, word in runs(piece):
        found.append((start, word, word))
        place = 0
        for part in parts(word):
            place = word.index(part, place)
            found.append((start + place, part, part))
            place += len(part)
    found += [(start, identifier, joined(identifier)) for start, identifier in identifiers(piece)]
    return [(start, start + len(written), _stems(lower(word), language)) for start, written, word in found if word]


_words_in_short = lru_cache(maxsize=32768)(_words_in)


def _merged(text: str, spans: list[Span]) -> list[Span]:
    """Marks that overlap are one, and so are those of one identifier."""
    first, *others = sorted(spans)
    merged = [first]
    for start, end in others:
        if text[merged[-1][1] : start] in ("", ".", "_", "-", "::"):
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
