"""Analysis turns words into the terms under which they are filed. Pages and queries both pass through here.

A text gives two streams. Its units are its folded words in order, for phrases; a word of an unspaced script is a unit
for each character, so no mistake of segmentation can hide it. Its stems are a bag of all else by which it can be found:
inflections, the parts of names, names whole and without their punctuation, flags, and the ends of compounds.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

import Stemmer

from gleanery.index.terms import Terms, stems_in, woven
from gleanery.words import (
    LONGEST_REMEMBERED,
    STOP_WORDS,
    camel_parts,
    characters,
    fold,
    identifiers,
    is_unspaced,
    lower,
    spans,
)

ANALYSER = f"9, Snowball {Stemmer.version()}"
"""Raise the number whenever a text would give other terms than before."""

Units = tuple[str, ...]
"""Folded words, or characters, that stand next to one another in this order."""

COMPOUNDING = frozenset({"da", "de", "et", "fi", "hu", "nl", "no", "sv"})
"""The languages that write a compound as one word."""
SHORTEST_COMPOUND = 7
BACKWARDS = "<"
"""Begins a compound's stem that is filed in reverse, so that a search by prefix finds it by its last part."""
SPELT = "~"
"""Stands between a folded word and its spelling with accents."""

_LONGEST_UNSPACED_WORD = 12
_LONGEST_IDENTIFIER = 80
_MOST_PARTS = 6
_MOST_JOINED = 3
_LONGEST_JOINED = 14
_MAX_REMEMBERED = 300_000
_PORTUGUESE_SINGULARS = {
    "ões": "ão", "oes": "ao", "ães": "ão", "aes": "ao", "ais": "al", "éis": "el", "eis": "el", "óis": "ol", "ns": "m",
}  # fmt: skip
_PORTUGUESE_PLURAL = re.compile(r"(?:[õo]es|(?<!^m)[ãa]es|(?<=..)(?:ais|[ée]is|óis|ns))$")
_TYPESET_HYPHENS = re.compile("[\u2010\u2011\u2212]")
_JOINERS = re.compile(r"[._:-]+")
_PLAIN = re.compile(rb"(?!.*\.(?i:net))[\w.:-]*")
"""A piece whose words are just what stands between its joiners."""
_BLANK_JOINERS = bytes.maketrans(b"._:-", b"    ")
_BLANK_ALL_BUT_JOINERS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"+#._:-" else ord(" ") for byte in range(256)
)


def units(folded: str) -> Units:
    """What takes one position each: the word, or its characters if its script is unspaced."""
    return tuple(characters(folded)) if is_unspaced(folded) else (folded,)


def units_of(text: str) -> Units:
    """What finds the text as a phrase."""
    return tuple(unit for _, word in spans(text) for unit in units(fold(word)) if unit)


def stem(word: str, language: str) -> str:
    return _stemmer(language)(word)


def stems(lowered: str, language: str) -> set[str]:
    """A word's stem, and the one that it has without its accents. Stemmers need them, but people leave them out."""
    if lowered.isascii():
        return {stem(lowered, language)}
    return {stem(lowered, language), stem(fold(lowered), language)}


def term(word_stem: str, language: str) -> str:
    """Languages have their own terms, so that a stem in one never matches in another."""
    return word_stem if language == "en" else f"{language}@{word_stem}"


def language_of(stem_term: str) -> str:
    """The language whose `term` this is, forwards or backwards."""
    return stem_term.removeprefix(BACKWARDS).rpartition("@")[0] or "en"


def whole(identifier: str) -> str:
    """The term of an identifier with its punctuation. Case tells flags apart, as `-u` and `-U`."""
    return identifier if identifier[0] == "-" else fold(identifier)


def joined(identifier: str) -> str:
    """The word that people may write for an identifier, as `nodejs` for `Node.js`, or an empty string."""
    parts = _JOINERS.split(identifier)
    word = "".join(parts)
    is_short = len(parts) <= _MOST_JOINED and len(word) <= _LONGEST_JOINED
    return lower(word) if is_short and all(parts) and not word.isdigit() else ""


def parts(word: str) -> list[str]:
    """The words that a name in camel case is made of. A hash or the like has too many, and so has none."""
    found = camel_parts(word)
    return found if 1 < len(found) <= _MOST_PARTS and (word.isalpha() or len(found) <= _MOST_JOINED) else []


@lru_cache(maxsize=1024)
def stemming_language(tag: str) -> str:
    """The language by whose rules a page is stemmed. Where we have none, its Latin words are most often English."""
    language = tag.partition("-")[0].lower()
    language = "no" if language in ("nb", "nn") else language
    try:
        _stemmer(language)
    except (KeyError, UnicodeError):
        return "en"
    return language


class Analyser(dict[bytes, Terms]):
    """An analyser reads the texts of one language. It remembers each piece, so a word costs one dictionary look-up."""

    def __init__(self, language: str, own_words: frozenset[str]) -> None:
        self._language, self._own_words = language, own_words
        self._stem, self._prefix = _stemmer(language), term("", language)

    def analyse(self, text: str) -> Terms:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        return self._joined(text.encode(errors="replace").translate(_BLANK_ALL_BUT_JOINERS).split())

    def _joined(self, pieces: Iterable[bytes]) -> Terms:
        return b"".join(map(self.__getitem__, pieces))

    def __missing__(self, piece: bytes) -> Terms:
        if piece.isalpha() and piece.istitle():
            found = self[piece.lower()]
        elif piece.isalnum():
            found = woven(piece.lower(), self._word_stems(piece.decode()))
        elif (bare := piece.rstrip(b".:")) != piece:
            found = self[bare]
        elif _PLAIN.fullmatch(piece):
            found = self._joined(piece.translate(_BLANK_JOINERS).split()) + self._identifier_terms(piece.decode())
        else:
            found = self._odd_terms(text := piece.decode()) + self._identifier_terms(_TYPESET_HYPHENS.sub("-", text))
        if len(piece) <= LONGEST_REMEMBERED:
            self[piece] = found
        return found

    def _odd_terms(self, text: str) -> Terms:
        words = [word for _, word in spans(text, self._own_words)]
        folded = " ".join([unit for word in words for unit in units(fold(word))])
        return woven(folded.encode(), [each for word in words for each in self._word_stems(word)])

    def _identifier_terms(self, text: str) -> Terms:
        found: list[str] = []
        for _, identifier in identifiers(text) if _JOINERS.search(text) else ():
            if len(identifier) <= _LONGEST_IDENTIFIER:
                found += whole(identifier), *self._word_stems(joined(identifier), split=False)
        return woven(b"", found)

    def _word_stems(self, word: str, split: bool = True) -> list[str]:
        lowered = lower(word)
        folded = lowered if lowered.isascii() else fold(word)
        if not folded or folded in STOP_WORDS:
            return []
        if is_unspaced(folded):
            return [folded] if len(folded) <= _LONGEST_UNSPACED_WORD else []
        own = [self._stem(lowered)] if lowered == folded else sorted(stems(lowered, self._language))
        found = [self._prefix + each for each in own] if self._prefix else own
        if self._language in COMPOUNDING:
            found += [BACKWARDS + self._prefix + each[::-1] for each in own if len(each) >= SHORTEST_COMPOUND]
        if (spelling := word.lower()) != folded:
            found.append(folded + SPELT + spelling)
        if split and not (word.isalpha() and word[1:] == lowered[1:]):
            found += stems_in(self._joined([part.lower().encode() for part in parts(word)])).split()
        return found


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    """Snowball's stemmer, mended where it parts a regular plural from its singular."""
    snowball: Callable[[str], str] = Stemmer.Stemmer(language, maxCacheSize=0).stemWord
    if language == "pt":
        return lambda word: snowball(_PORTUGUESE_PLURAL.sub(lambda end: _PORTUGUESE_SINGULARS[end[0]], word))
    if language == "es":  # luz and luces
        return lambda word: snowball(word[:-1] + "ces" if word.endswith("z") else word)
    return snowball
