"""From words to the terms under which they are filed. Pages and queries both pass through here.

A word is filed under its stem, in its page's language. A word of an unspaced script is filed one character at a time,
and found as a phrase, so no mistake of segmentation can hide it. What that loses (an accent, or where the word ends)
is filed as a second, exact term at the same position, which ranks but never decides a match.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import Stemmer
from xxhash import xxh3_64_intdigest

from gleanery.words import characters, fold, is_unspaced, spans

ANALYSER = f"2, Snowball {Stemmer.version()}"
"""Raise the number whenever a text would give other terms than before."""

Pattern = tuple[str, ...]
"""Folded words, or characters, that must stand next to one another in this order."""

_EXACT = "="
"""An ending that keeps the stemmers off."""
_LONGEST_EXACT_RUN = 12


def units(folded: str) -> Pattern:
    """What takes one position each: the word, or its characters if its script is unspaced."""
    return tuple(characters(folded)) if is_unspaced(folded) else (folded,)


def pattern_of(text: str) -> Pattern:
    """What finds the text as a phrase."""
    return tuple(unit for _, word in spans(text) for unit in units(fold(word)) if unit)


def exact_unit(lowered: str, folded: str) -> str | None:
    """The second term of a word, if `units` lose something of it."""
    differs = len(folded) <= _LONGEST_EXACT_RUN if is_unspaced(folded) else lowered != folded
    return lowered + _EXACT if differs else None


def stem(unit: str, language: str) -> str:
    return str(_stemmer(language).stemWord(unit))


def terms(many: Sequence[str], language: str) -> list[int]:
    """A positive 63-bit number for each unit. Languages have their own, so a stem in one never matches in another."""
    seed = xxh3_64_intdigest(language.encode())
    return [xxh3_64_intdigest(each.encode(), seed) >> 1 | 1 for each in _stemmer(language).stemWords(many)]


def name_key(pattern: Pattern) -> int:
    """Equal for a title and a query that have the same letters, unstemmed."""
    return xxh3_64_intdigest("".join(pattern).encode()) >> 1


@lru_cache(maxsize=1024)
def stemming_language(tag: str) -> str:
    """The language by whose rules a page is stemmed. Where we have none, its Latin words are most often English."""
    language = tag.partition("-")[0].lower()
    try:
        _stemmer(language)
    except (KeyError, UnicodeError):
        return "en"
    return language


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, maxCacheSize=0)
