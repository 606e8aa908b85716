"""A highlighter turns a piece of a page's text into a snippet: trimmed, escaped, and with the query's words marked."""

import re
from functools import lru_cache
from html import escape

from gleanery.index.analysis import COMPOUNDING, joined, parts, stemming_language, stems
from gleanery.search.blanking import blank
from gleanery.search.lookup import SHORTEST_PART
from gleanery.search.syntax import parse
from gleanery.words import LONGEST_REMEMBERED, STOP_WORDS, fold, grams, identifiers, is_unspaced, lower, runs

LENGTH = 220
_SHORTEST, _NEAR_START = LENGTH * 3 // 4, LENGTH // 3
# Lone surrogates, which no decoded text can hold.
_OPEN, _CLOSE = "\ud800", "\ud801"
_LONGEST_PIECE = 300
_SENTENCE_END_BACKWARDS = re.compile(r" [.?!]|\n|。")
_BREAK_AFTER_PUNCTUATION = re.compile(r"\n(?<=[.?!:;,。]\n)")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_SHORTEST_CLUE = 3
_JOINING = ("", ".", "_", "-", "::")

Span = tuple[int, int]


def find_marks(text: str, query: str, lang: str) -> list[Span]:
    """Where a search's words stand in a text, in order and without overlap. It needs no index."""
    words = [(gram, 1.0) for word in parse(query, frozenset()).words if word.telling for gram in grams(word.lowered)]
    return Highlighter(words, stemming_language(lang)).find(text)


class Highlighter:
    """A highlighter finds some words, with their weights, in the texts of one language."""

    def __init__(self, words: list[tuple[str, float]], language: str) -> None:
        self._language = language
        self._unspaced: list[str] = []
        self._stems: set[str] = set()
        self._clues: set[str] = set()
        self._spans: dict[str, list[Span]] = {}
        """What is marked in each piece of text that has been met."""
        self.leads: list[tuple[str, float]] = []
        """How each word starts in a text that is `blank`, whatever its inflection."""
        for word, weight in words:
            own, lead = _stems_and_lead(word, language)
            self._stems.update(own)
            self.leads.append((lead, weight))
            if is_unspaced(word):
                self._unspaced.append(word)
            elif clue := lead.strip():
                self._clues.add(clue)
            if word.isascii() and word.isalpha():
                self._spans[word] = self._spans[word.capitalize()] = [(0, len(word))]

    def html(self, text: str, blanked: str, start: int, at: int, *, closes: bool) -> str:
        """The snippet of a text from `start` on that shows the place `at`. `closes` says that nothing follows it.

        `blanked` is a space, and then the text made `blank`.
        """
        start, opens = (start, True) if at - start <= _NEAR_START else _opening(text, start, at)
        end = len(text)
        if end - start > LENGTH:
            space, closes = text.rfind(" ", start + _SHORTEST, start + LENGTH), False
            end = start + _SHORTEST if space < 0 else space
        piece, blanked = text[start:end], blanked[start + 1 : end + 1] + " "
        spans = self._find(piece, blanked, blanked, self._clues) or self.find(piece)
        is_plain = not ("&" in piece or "<" in piece or ">" in piece)
        opening, closing = ("<mark>", "</mark>") if is_plain else (_OPEN, _CLOSE)
        line, done = "" if opens else "… ", 0
        for mark_start, mark_end in spans:
            line = f"{line}{piece[done:mark_start]}{opening}{piece[mark_start:mark_end]}{closing}"
            done = mark_end
        line = f"{line}{piece[done:].rstrip()}{'' if closes else ' …'}"
        if "\n" in line or "\t" in line:
            line = _as_one_line(line)
        if is_plain:
            return line.replace('"', "&quot;").replace("'", "&#x27;")
        return escape(line).replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")

    def find(self, text: str) -> list[Span]:
        """Where the words are, even if a ligature or punctuation inside one hides its lead."""
        odd = () if text.isascii() else {blank(letter) for letter in _NOT_ASCII.findall(text)} - {" "}
        clues = {*odd, *(start for clue in self._clues for start in _starts(clue))}
        return self._find(text, blank(text), text.replace("\n", " ") + " ", clues)

    def _find(self, text: str, blanked: str, spaced: str, clues: set[str]) -> list[Span]:
        """Stemming every word would cost more than the search, so we look only where there is a clue.

        The piece that is looked at runs between two spaces of `spaced`.
        """
        found: list[Span] = []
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
            found += map(re.Match.span, re.finditer(re.escape(word), text))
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


@lru_cache(maxsize=8192)
def _stems_and_lead(word: str, language: str) -> tuple[set[str], str]:
    if is_unspaced(word):
        return set(), word
    own = _stems(word, language)
    if len(word) < _SHORTEST_CLUE or fold(word) in STOP_WORDS:
        return own, f" {blank(word).strip()} "
    # The end of a stem need not be in the word: "try" gives "tri".
    shared = blanked = blank(word)
    for each in map(blank, own):
        while not each.startswith(shared):
            shared = shared[:-1]
    shared = shared.strip() or blanked
    lead = shared[:-1] if word.endswith("y") and shared == word and len(shared) > SHORTEST_PART else shared
    return own, lead if language in COMPOUNDING and len(lead) >= SHORTEST_PART else " " + lead


def _starts(clue: str) -> tuple[str, ...]:
    """How a word may start once it is `blank`: as in `email`, `e-mail`, `re-use` or `N.A.S.A.`."""
    start = clue[:_SHORTEST_CLUE]
    if len(start) < _SHORTEST_CLUE:
        return (start,)
    return start, f"{start[0]} {start[1:]}", f"{start[:2]} {start[2]}", " ".join(start)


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
    spans.sort()
    merged, (opened, closed) = [], spans[0]
    for start, end in spans:
        if text[closed:start] not in _JOINING:
            merged.append((opened, closed))
            opened, closed = start, end
        elif end > closed:
            closed = end
    merged.append((opened, closed))
    return merged


def _as_one_line(text: str) -> str:
    text = "\n".join(filter(None, map(str.strip, text.replace("\t", " ").split("\n"))))
    return _BREAK_AFTER_PUNCTUATION.sub(" ", text).replace("\n", " · ").rstrip(" ·")


def _opening(text: str, start: int, at: int) -> tuple[int, bool]:
    """Where to start, and whether a sentence does there."""
    before = text[(low := max(at - LENGTH // 2, start)) : at]
    if earlier := _SENTENCE_END_BACKWARDS.search(before[::-1]):
        return low + len(before) - earlier.start(), True
    start = at - _NEAR_START
    return text.find(" ", start, at) + 1 or start, False
