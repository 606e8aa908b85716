"""This module reads what a person typed. Only "a phrase", -word and site:host are special, and nothing is an error."""

import re
from collections.abc import Container

from msgspec import Struct

from gleanery.index.analysis import Units, units, units_of
from gleanery.words import STOP_WORDS, fold, is_unspaced, lower, spans

_QUOTES = '"“”„«»「」＂'
_OPERATOR = re.compile(
    rf"""(?<!\S) (?P<not_site>-)? site: (?P<site>[^\s"]+)
    | (?:(?<!\S) (?P<not_phrase>-))? (?!»[^«]*»|«[^»]*«) [{_QUOTES}] (?P<phrase>[^{_QUOTES}]*) [{_QUOTES}]
    | (?<!\S) - (?P<not_word>[^\W\d_]\S*)""",
    re.VERBOSE | re.IGNORECASE,
)
# These letters are stop words as the ends of "I'd" and "don't", but not in "vitamin d" or "t cell".
_CONTRACTIONS = frozenset({"d", "ll", "m", "re", "s", "t", "ve"})
_KOREAN_PARTICLE = re.compile(
    r"(?<=[가-힣]{2})(?:(?:에서|에게|한테|으로|부터|까지|처럼|보다|[에로와과])?[은는도만의]"
    r"|에서|에게|한테|께서|으로|부터|까지|처럼|보다|이나|이랑|하고|[이가을를에로와과])$"
)


class Word(Struct, frozen=True):
    """A word of a query knows where it stands in the text."""

    start: int
    end: int
    lowered: str
    folded: str
    telling: bool
    """Holding this word is enough to match."""


class Exclusion(Struct, frozen=True):
    """An exclusion is a word or a phrase that was typed after a dash."""

    start: int
    typed: str
    units: Units
    is_quoted: bool


class ParsedQuery(Struct, frozen=True):
    """A parsed query is the words of a text, and its operators."""

    prose: str
    """The text with its operators blanked out, but for the words of its phrases."""
    words: list[Word]
    sequence: Units
    """All the words in order, stop words too."""
    phrases: list[Units]
    excluded: list[Exclusion]
    sites: list[str]
    excluded_sites: list[str]


def parse(text: str, own_words: frozenset[str], flags: Container[str] = ()) -> ParsedQuery:
    """`flags` are words that exclude nothing after a dash, as they are part of a command."""
    phrases: list[Units] = []
    excluded: list[Exclusion] = []
    sites: list[str] = []
    excluded_sites: list[str] = []

    def take(operator: re.Match[str]) -> str:
        typed = operator["not_word"] or operator["phrase"]
        if operator["site"]:
            (excluded_sites if operator["not_site"] else sites).append(operator["site"])
        elif operator["not_word"] in flags or not (found := units_of(typed)):
            return operator[0]
        elif operator["not_word"] or operator["not_phrase"]:
            typed = typed.encode(errors="replace").decode()
            excluded.append(Exclusion(operator.start(), typed, found, bool(operator["not_phrase"])))
        else:
            phrases.append(found)
            return f" {typed} "
        return " " * len(operator[0])

    prose = text if is_plain(text) else _OPERATOR.sub(take, text)
    words = _words(prose, own_words)
    sequence = tuple(unit for word in words for unit in units(word.folded))
    return ParsedQuery(prose, words, sequence, phrases, excluded, sites, excluded_sites)


def without_quotes(text: str) -> str:
    """The same search, with its phrases as loose words."""
    return " ".join(re.sub(f"[{_QUOTES}]", " ", text).split())


def is_plain(text: str) -> bool:
    """Most searches are just ASCII words and spaces. They hold no operator or identifier, and need no pattern."""
    return text.isascii() and text.replace(" ", "").isalnum()


def _words(prose: str, own_words: frozenset[str]) -> list[Word]:
    found, longest_unspaced = _spans(prose, own_words), 0
    if not prose.isascii():
        found = _join_lone_characters([(start, word) for start, word in found if fold(word)])
        longest_unspaced = max((len(word) for _, word in found if is_unspaced(word)), default=0)
    words = []
    for start, word in found:
        folded = fold(word)
        if is_unspaced(word):
            # One character beside a longer word is as a rule only a part of something.
            telling = folded not in STOP_WORDS and (len(word) > 1 or longest_unspaced == 1)
        elif folded in _CONTRACTIONS:
            telling = not prose.endswith(("'", "’"), 0, start)
        else:
            is_acronym = len(word) > 1 and word.isupper() and not prose.isupper() and word not in ("AND", "OR")
            telling = folded not in STOP_WORDS or is_acronym
        # Pages are searched within their runs, so only the query's own particle stands in the way.
        lowered = lower(word) if word.isascii() else _KOREAN_PARTICLE.sub("", lower(word))
        words.append(Word(start, start + len(word), lowered, folded, telling))
    if not any(word.telling for word in words):
        return [Word(word.start, word.end, word.lowered, word.folded, True) for word in words]
    return words


def _spans(prose: str, own_words: frozenset[str]) -> list[tuple[int, str]]:
    if not is_plain(prose):
        return list(spans(prose, own_words))
    found, start = [], 0
    for word in prose.split(" "):
        if word:
            found.append((start, word))
        start += len(word) + 1
    return found


def _join_lone_characters(words: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The segmenter leaves a word that it does not know, such as a Japanese one, as single characters."""
    joined: list[tuple[int, str]] = []
    open_until = None
    for start, word in words:
        lone = len(word) == 1 and is_unspaced(word) and word not in STOP_WORDS
        if lone and start == open_until:
            joined[-1] = (joined[-1][0], joined[-1][1] + word)
        else:
            joined.append((start, word))
        open_until = start + 1 if lone else None
    return joined
