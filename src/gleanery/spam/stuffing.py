"""Detect keywords that are repeated for a search engine's sake.

References, changelogs and tables repeat words too. But they do so once a line, in short rows, or among numbers
and symbols, so only repeats within a long line of plain words count.
"""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from gleanery.records import Page
from gleanery.spam.findings import BLATANT, SUSPECT, Finding
from gleanery.spam.wording import is_content_word
from gleanery.words import tokens

_MIN_WORDS = 50
_MAX_ROW_WORDS = 12
_SLOGAN_LINES = 20
_MAX_DATA_MARKS_PER_WORD = 0.1
_SYMBOL = re.compile(r"[=_(){}\[\]<>/\\$%#@*+:\"\t]")
_NUMBER = re.compile(r"[0-9][0-9.]*")
_SENTENCE_END = re.compile(r"[.!?。！？।]")

# One word crowds out the others.
_MIN_REPEATS = 15
_SUSPECT_SHARE = 0.15
_BLATANT_SHARE = 0.25
# A handful of words go round and round, in no sentence.
_CHANT_REPEATS = 5
_CHANT_SHARE = 0.7
_CHANT_WORDS_PER_SENTENCE = 30

# Counting every word of every page would cost more than all the other rules, so a glance comes first.
_GLANCE = 300
_GLANCES = 5
_VARIED_WORDS = 0.7
_VARIED_CHARACTERS = 0.25
_MIN_PASSAGE_SHARE = 0.05
_MAX_CHARACTERS = 50_000


class _Stuffing(NamedTuple):
    characters: int
    is_blatant: bool
    evidence: str


def keyword_stuffing(page: Page) -> Finding | None:
    """A page that is mostly stuffing is removed. One with a stuffed passage, perhaps a reader's comment, is demoted."""
    shortest = max(_GLANCE, _MIN_PASSAGE_SHARE * len(page.text))
    passages = [line for line in page.text.split("\n") if len(line) >= shortest and _looks_repetitive(line)]
    # Honest pages have the odd paragraph in which one word is frequent.
    found = [stuffed for passage in passages if (stuffed := _stuffing(passage)) and stuffed.is_blatant]
    whole = _stuffing(page.text) if _has_frequent_word(page.text) else None
    worst = whole or max(found, default=None)
    if worst is None:
        return None
    is_mostly_stuffing = (whole and whole.is_blatant) or 2 * sum(part.characters for part in found) > len(page.text)
    return Finding("keyword-stuffing", BLATANT if is_mostly_stuffing else SUSPECT, worst.evidence)


def _stuffing(passage: str) -> _Stuffing | None:
    text = passage[:_MAX_CHARACTERS]
    lines = _words_by_line(text)
    counts = Counter(word for line in lines for word in line)
    total = counts.total()
    # Data has many different numbers. A year that is part of the keyword counts once.
    data_marks = len(_SYMBOL.findall(text)) + len(set(_NUMBER.findall(text)))
    if total < _MIN_WORDS or data_marks > _MAX_DATA_MARKS_PER_WORD * total:
        return None
    excused = Counter(word for line in lines for word in (set(line) if len(line) > _MAX_ROW_WORDS else line))
    repeats = [(word, again) for word, again in (counts - excused).most_common() if is_content_word(word)]
    if not repeats:
        return None

    word, again = repeats[0]
    chanted = sum(counts[word] for word, again in repeats if again >= _CHANT_REPEATS)
    if chanted >= _CHANT_SHARE * total and len(_SENTENCE_END.findall(text)) * _CHANT_WORDS_PER_SENTENCE <= total:
        return _Stuffing(len(passage), True, f"repeats of {word!r} and a few others are {chanted} of {total} words")
    if again >= max(_MIN_REPEATS, _SUSPECT_SHARE * total):
        return _Stuffing(len(passage), again > _BLATANT_SHARE * total, f"{word!r} is {counts[word]} of {total} words")
    return None


def _words_by_line(text: str) -> list[list[str]]:
    """A slogan that fills line after line counts as one long line."""
    lines = []
    for line, run in groupby(text.split("\n")):
        words, times = tokens(line), len(list(run))
        is_slogan = len(words) > 1 and times >= _SLOGAN_LINES
        lines += [words * times] if is_slogan else [words] * times
    return lines


def _looks_repetitive(line: str) -> bool:
    for start in range(_GLANCE, len(line) + 1, max(2 * _GLANCE, len(line) // _GLANCES)):
        glance = line[start - _GLANCE : start]
        words = glance.split()
        has_spaces = len(words) > _MAX_ROW_WORDS
        units, varied = (words, _VARIED_WORDS) if has_spaces else (list(glance), _VARIED_CHARACTERS)
        if len(set(units)) < varied * len(units):
            return True
    return False


def _has_frequent_word(text: str) -> bool:
    starts = range(0, len(text), max(_GLANCE, len(text) // _GLANCES))
    sample = Counter(" ".join(text[start : start + _GLANCE] for start in starts).lower().split())
    least = max(_CHANT_REPEATS, _SUSPECT_SHARE / 2 * sample.total())
    return any(map(is_content_word, [word for word, count in sample.items() if count >= least]))
