"""Number the words of many texts, at the cost of one dictionary look-up a word."""

from collections.abc import Callable
from struct import Struct
from typing import NamedTuple

import numpy as np

from gleanery.index.analysis import exact_unit, terms, units
from gleanery.index.arrays import Integers
from gleanery.index.segment import KEYWORD_IDS
from gleanery.words import LONGEST_REMEMBERED, STOP_WORDS, blank_punctuation, fold, is_unspaced, lower, spans

GAP = 0
"""The number of the form that stands for no word."""

_STEP = Struct("=ii")
"""A form's number, and the bytes from it to the next step."""


class Forms(NamedTuple):
    """What each number stands for. Zero and the empty string mean none."""

    terms: Integers
    exact_terms: Integers
    keywords: Integers
    spellings: list[str]


class Scanner:
    """Scans the texts of one language. The distinct forms that it meets are analysed together, at the end."""

    def __init__(self, language: str, own_words: frozenset[str]) -> None:
        self._language, self._own_words = language, own_words
        self._units = [""]
        self._spellings: dict[int, str] = {}
        """Of the forms that are not spelt as their unit."""
        self._pieces = _Memo(self._piece_steps)
        self._words = _Memo(self._word_steps)
        self._later_characters = _Memo(lambda utf8: self._step(utf8.decode(), len(utf8), spelling=""))

    def __len__(self) -> int:
        return len(self._units)

    def scan(self, utf8: bytes) -> tuple[Integers, Integers]:
        """The number of each word's form, and the byte at which it starts."""
        pieces = blank_punctuation(utf8).split(b" ")
        steps = np.frombuffer(b"".join(map(self._pieces.__getitem__, pieces)), np.int32)
        numbers, sizes = steps[0::2], steps[1::2]
        words = (numbers != GAP).nonzero()[0]
        return numbers.take(words), (sizes.cumsum(dtype=np.int32) - sizes).take(words)

    def forms(self) -> Forms:
        """Ends the scanning."""
        for memo in (self._pieces, self._words, self._later_characters):
            memo.clear()
        main = np.array(terms(self._units, self._language))
        main[GAP] = 0
        exact, keywords, spellings = np.zeros_like(main), main.copy(), self._units
        for number, spelling in self._spellings.items():
            spellings[number], folded = spelling, fold(spelling)
            if unit := exact_unit(spelling, folded):
                [exact[number]] = terms([unit], self._language)
            if is_unspaced(folded):
                keywords[number] = exact[number]
            if not folded or folded in STOP_WORDS:
                keywords[number] = 0
        keywords[[word in STOP_WORDS or word.isdigit() for word in spellings]] = 0
        return Forms(main, exact, ((keywords >> 1) % KEYWORD_IDS).astype(np.uint16), spellings)

    def _piece_steps(self, piece: bytes) -> bytes:
        """The steps from the start of a piece to past the space after it."""
        text = piece.decode()
        if piece.isalnum():
            return self._step(text, len(piece) + 1)
        done = 0
        steps: list[bytes] = []
        for start, word in spans(text, self._own_words):
            steps += _gap(len(text[done:start].encode())), self._words[word.encode()]
            done = start + len(word)
        return b"".join(steps) + _gap(len(text[done:].encode()) + 1)

    def _word_steps(self, utf8: bytes) -> bytes:
        word = utf8.decode()
        first, *rest = units(fold(word))
        if not first:
            return _gap(len(utf8))
        sizes = [len(unit.encode()) for unit in (first, *rest)]
        steps = [self._step(first, sizes[0], lower(word)), *(self._later_characters[unit.encode()] for unit in rest)]
        # Folding may have made the word shorter or longer.
        return b"".join(steps) + _gap(len(utf8) - sum(sizes))

    def _step(self, unit: str, size: int, spelling: str | None = None) -> bytes:
        number = len(self._units)
        self._units.append(unit)
        if spelling is not None:
            self._spellings[number] = spelling
        return _STEP.pack(number, size)


class _Memo(dict[bytes, bytes]):
    def __init__(self, compute: Callable[[bytes], bytes]) -> None:
        self._compute = compute

    def __missing__(self, key: bytes) -> bytes:
        value = self._compute(key)
        if len(key) <= LONGEST_REMEMBERED:
            self[key] = value
        return value


def _gap(size: int) -> bytes:
    return _STEP.pack(GAP, size) if size else b""
