"""Siblings are pages of one site that share most of their text and are about different things.

Product variants share a description, and short articles share a long legal notice. Losing one of them is worse
than showing a repeat, so these tests overrule a high similarity.
"""

import re

import numpy as np

from gleanery.duplicates.shingles import Shingles

# Longer than a timestamp, a byline or a "printed from" line.
_PASSAGE_SHINGLES = 24
_RECORD_SHINGLES = 50
_WORD = re.compile(r"\w+")


def titles_conflict(first: str, second: str) -> bool:
    """Whether each title has a word that the other lacks, as "Red shirt" and "Blue shirt" do."""
    first_words, second_words = _words(first), _words(second)
    return bool(first_words - second_words and second_words - first_words)


def title_narrows(title: str, text: str, other_title: str, other_text: str) -> bool:
    """Whether a title adds a word that only its own text bears out: "Kettle Pro" does, "Kettle (print)" does not."""
    added = _words(title) - _words(other_title)
    return bool(added and added & _words(text) - _words(other_text))


def is_short_record(in_order: Shingles) -> bool:
    """In a catalogue entry or a caption, the one word that differs is the point of the page."""
    return len(in_order) < _RECORD_SHINGLES


def has_own_passage(in_order: Shingles, other_set: Shingles) -> bool:
    """Whether a text goes on for a sentence or two without meeting the other."""
    shared = other_set.take(np.searchsorted(other_set, in_order), mode="clip") == in_order
    gaps = np.diff(np.flatnonzero(shared), prepend=-1, append=len(in_order)) - 1
    return bool(gaps.max() >= _PASSAGE_SHINGLES)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
