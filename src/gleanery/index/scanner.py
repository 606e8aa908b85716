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
"""The number of the form that stands for no word."""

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
    def __init__(self, own_words: frozenset[str]) -> None:
        self.forms = [Form()]
        self._own_words = own_words
        self._languages: dict[str, _Memo] = {}

    @property
    def languages(self) -> list[str]:
        return sorted(self._languages)

    def scan(self, utf8: bytes, language: str) -> tuple[Integers, Integers]:
        """The number in `forms` of each word of a text, and the byte at which it starts."""
        if language not in self._languages:
            self._languages[language] = self._memo_for(language)
        pieces = blank_punctuation(utf8).split(b" ")
        steps = np.frombuffer(b"".join(map(self._languages[language].__getitem__, pieces)), np.int32)
        numbers, sizes = steps[0::2], steps[1::2]
        words = numbers != GAP
        return numbers[words], (sizes.cumsum(dtype=np.int32) - sizes)[words]

    def _memo_for(self, language: str) -> "_Memo":
        words = _Memo(lambda word: self._word_steps(word.decode(), language, later_characters))
        later_characters = _Memo(lambda unit: _STEP.pack(self._add(Form(term(unit.decode(), language))), 0))

        def piece_steps(piece: bytes) -> bytes:
            if piece.isalnum():
                return _STEP.pack(self._add(_first_form(piece.decode(), language)), len(piece) + 1)
            text, done, steps = piece.decode(), 0, []
            for start, word in spans(text, self._own_words):
                if start > done:
                    steps.append(_STEP.pack(GAP, len(text[done:start].encode())))
                steps.append(words[word.encode()])
                done = start + len(word)
            return b"".join(steps) + _STEP.pack(GAP, len(text[done:].encode()) + 1)

        return _Memo(piece_steps)

    def _word_steps(self, word: str, language: str, later_characters: "_Memo") -> bytes:
        if not (parts := units(fold(word)))[0].strip():
            return _STEP.pack(GAP, len(word.encode()))
        # Every character is given the word's own start, so that a snippet never opens within a word.
        first = _STEP.pack(self._add(_first_form(word, language)), 0)
        rest = b"".join(later_characters[unit.encode()] for unit in parts[1:])
        return first + rest + _STEP.pack(GAP, len(word.encode()))

    def _add(self, form: Form) -> int:
        self.forms.append(form)
        return len(self.forms) - 1


class _Memo(dict[bytes, bytes]):
    def __init__(self, compute: Callable[[bytes], bytes]) -> None:
        self._compute = compute

    def __missing__(self, key: bytes) -> bytes:
        value = self._compute(key)
        # A long piece, such as a sentence of Chinese, will hardly come again.
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


def _first_form(word: str, language: str) -> Form:
    lowered, folded = lower(word), fold(word)
    main = term(units(folded)[0], language)
    exact = term(unit, language) if (unit := exact_unit(lowered, folded)) else 0
    telling = folded not in STOP_WORDS and not folded.isdigit()
    keyword = ((exact if is_unspaced(folded) else main) >> 1) % KEYWORD_IDS if telling else 0
    return Form(main, exact, keyword, "" if folded.isdigit() else lowered)
