"""Turn a piece of a page's text into a snippet: trimmed, escaped, and with the query's words marked."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from gleanery.index.analysis import Pattern, stem, stemming_language
from gleanery.words import LONGEST_REMEMBERED, STOP_WORDS, blank_punctuation, fold, is_unspaced, odd_pieces, runs

_LENGTH = 220
_MAX_BYTES = 8000
_THROUGH_LAST_SENTENCE = re.compile(r".*(?:[.?!] |[\n。])", re.DOTALL)
_UNSTOPPED_BLOCK = re.compile(r"\n(?<![.?!:;,。\n]\n)")
# Lone surrogates, which no decoded text can hold.
_OPEN, _CLOSE = "\ud800", "\ud801"

_Span = tuple[int, int]


class Highlighter:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.unspaced: list[str] = []
        """The words of unspaced scripts, which are marked wherever their characters stand."""
        self._words: set[str] = set()
        self._stems: dict[str, set[str]] = {}
        for pattern in patterns:
            if is_unspaced(pattern[0]):
                self.unspaced.append("".join(pattern))
            else:
                self._words.update(pattern if len(pattern) == 1 else set(pattern) - STOP_WORDS)

    def html(self, utf8: bytes, lang: str, opens: bool, closes: bool) -> str:
        """`opens` and `closes` say whether the page's text starts and ends where this piece does."""
        utf8 = utf8[:_MAX_BYTES]
        text = utf8.decode(errors="ignore")
        found = self._find_words(blank_punctuation(utf8).decode(errors="ignore"), stemming_language(lang))
        for word in self.unspaced:
            found += [match.span() for match in re.finditer(re.escape(word), text)]
        found.sort()

        start = 0
        if found and not (opens and found[-1][1] < _LENGTH):
            start, opens = _opening(text, found[0][0], opens)
        end = len(text)
        if end - start > _LENGTH:
            end, closes = max(text.rfind(" ", start, start + _LENGTH), start + _LENGTH * 3 // 4), False

        parts = [] if opens else ["… "]
        for mark_start, mark_end in found:
            if mark_start < end and mark_end > start:
                parts += text[start:mark_start], _OPEN, text[max(start, mark_start) : mark_end], _CLOSE
                start = mark_end
        parts += text[start:end].rstrip(), "" if closes else " …"
        line = _in_one_line("".join(parts)).replace(_CLOSE + _OPEN, "")
        return escape(line).replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")

    def _find_words(self, blanked: str, language: str) -> list[_Span]:
        """Stemming every word would cost more than the search, so plain ones must first start as a stem does."""
        if not self._words:
            return []
        if language not in self._stems:
            self._stems[language] = {stem(word, language) for word in self._words}
        stems, padded = self._stems[language], f" {blanked} "
        is_plain = blanked.isascii() and not ("+" in blanked or "#" in blanked or "." in blanked)
        candidates = set() if is_plain else {start - 1 for start, _ in odd_pieces(padded)}
        for wanted in stems:
            # The last letter of a stem need not be in the word: "try" gives "tri".
            lead = " " + wanted[: max(1, min(len(wanted) - 1, 3))]
            space = padded.find(lead)
            while space >= 0:
                candidates.add(space)
                space = padded.find(lead, space + 1)
        found = []
        for space in candidates:
            piece = padded[space + 1 : padded.find(" ", space + 1)]
            analyse = _stems_in_short if len(piece) <= LONGEST_REMEMBERED else _stems_in
            for start, end, piece_stem in analyse(piece, language):
                if piece_stem in stems:
                    found.append((space + start, space + end))
        return found


def _stems_in(piece: str, language: str) -> list[tuple[int, int, str]]:
    if piece.isascii() and piece.isalnum():
        return [(0, len(piece), stem(piece, language))]
    return [(start, start + len(word), stem(fold(word), language)) for start, word in runs(piece)]


_stems_in_short = lru_cache(maxsize=8192)(_stems_in)


def _in_one_line(text: str) -> str:
    return _UNSTOPPED_BLOCK.sub(" · ", text).replace("\n", " ") if "\n" in text else text


def _opening(text: str, first_mark: int, opens: bool) -> tuple[int, bool]:
    """Where to start, and whether a sentence does there."""
    start = 0
    if earlier := _THROUGH_LAST_SENTENCE.match(text, 0, first_mark):
        start, opens = earlier.end(), True
    if first_mark - start <= _LENGTH // 2:
        return start, opens
    start = first_mark - _LENGTH // 3
    return text.find(" ", start, first_mark) + 1 or start, False
