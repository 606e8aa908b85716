"""Number the words of many texts, at the cost of one dictionary look-up a word."""

from collections.abc import Callable
from struct import Struct
from typing import NamedTuple

import numpy as np

from gleanery.index.analysis import exact_unit, term, units
from gleanery.index.arrays import Integers
from gleanery.index.segment import KEYWORD_IDS
from gleanery.words import STOP_WORDS, blank_punctuation, fold, is_unspaced, lower, spans

GAP = 0
"""The number of the form that stands for no word, which must be the first in every list of forms."""

_STEP = Struct("=ii")
"""A form's number, and the bytes from it to the next step."""
_LONGEST_REMEMBERED = 48


class Form(NamedTuple):
    """What stands at one position. Zero and the empty string mean none."""

    term: int = 0
    exact_term: int = 0
    keyword: int = 0
    spelling: str = ""


class Scanner:
    """Scans the texts of one language. It adds the forms that it meets to a list, which scanners can share."""

    def __init__(self, language: str, own_words: frozenset[str], forms: list[Form]) -> None:
        self._language, self._own_words, self._forms = language, own_words, forms
        self._pieces = _Memo(self._piece_steps)
        self._words = _Memo(self._word_steps)
        self._characters = _Memo(lambda utf8: self._step(Form(term(utf8.decode(), language)), len(utf8)))

    def scan(self, utf8: bytes) -> tuple[Integers, Integers]:
        """The number of each word's form, and the byte at which it starts."""
        pieces = blank_punctuation(utf8).split(b" ")
        steps = np.frombuffer(b"".join(map(self._pieces.__getitem__, pieces)), np.int32)
        numbers, sizes = steps[0::2], steps[1::2]
        words = numbers != GAP
        return numbers[words], (sizes.cumsum(dtype=np.int32) - sizes)[words]

    def _piece_steps(self, piece: bytes) -> bytes:
        """The steps from the start of a piece to past the space after it."""
        text = piece.decode()
        if piece.isalnum():
            return self._step(_form(text, self._language), len(piece) + 1)
        done = 0
        steps: list[bytes] = []
        for start, word in spans(text, self._own_words):
            steps += _gap(len(text[done:start].encode())), self._words[word.encode()]
            done = start + len(word)
        return b"".join(steps) + _gap(len(text[done:].encode()) + 1)

    def _word_steps(self, utf8: bytes) -> bytes:
        word = utf8.decode()
        first, *rest = (unit.encode() for unit in units(fold(word)))
        if not first:
            return _gap(len(utf8))
        steps = [self._step(_form(word, self._language), len(first)), *map(self._characters.__getitem__, rest)]
        # Folding may have made the word shorter or longer.
        return b"".join(steps) + _gap(len(utf8) - len(first) - sum(map(len, rest)))

    def _step(self, form: Form, size: int) -> bytes:
        self._forms.append(form)
        return _STEP.pack(len(self._forms) - 1, size)


class _Memo(dict[bytes, bytes]):
    def __init__(self, compute: Callable[[bytes], bytes]) -> None:
        self._compute = compute

    def __missing__(self, key: bytes) -> bytes:
        value = self._compute(key)
        # A long piece, such as a sentence of Chinese, will hardly come again.
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


def _gap(size: int) -> bytes:
    return _STEP.pack(GAP, size) if size else b""


def _form(word: str, language: str) -> Form:
    """What stands at a word's first position."""
    lowered, folded = lower(word), fold(word)
    main = term(units(folded)[0], language)
    if folded.isdigit():
        return Form(main)
    exact = term(unit, language) if (unit := exact_unit(lowered, folded)) else 0
    keyword = ((exact if is_unspaced(folded) else main) >> 1) % KEYWORD_IDS
    return Form(main, exact, 0 if folded in STOP_WORDS else keyword, lowered)
