"""A variant is another way to write the same words: apart or together, or with what a language joins to a word.

Variants are sought among what the pages hold, so they need no dictionary and take no room in the index.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from gleanery.index.analysis import units
from gleanery.index.schema import Pattern
from gleanery.search.shard import Collection
from gleanery.search.syntax import Word

_LONGEST = 32  # characters
_MOST_PARTS = 6
_MOST_TRIED = 8  # pieces of a text, or starts of a phrase
_MOST_IN_A_ROW = 3
_SHORTEST_CODE = 5  # digits. Fewer, run together, are just another number.
_VERSION = re.compile(r"v?\d+(?:\.\d+)+")
_JOINED = re.compile(r"[^\W_]+(?:[-‐‑_./&'’,][^\W_]+)+")
_HAN = re.compile("[\u3400-\u9fff]")
_HEBREW_PREFIXES = ["ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "וב", "ול", "ומ", "שה", "שב", "של", "מה", "כש"]
_ARABIC_PREFIXES = ["ال", "و", "وال", "بال", "كال", "فال", "لل", "ولل"]
_SHORTEST_BASE = 3  # letters
_ONE_SYLLABLE_NOUN = re.compile(r"[가-힣](?:[이가은는을를의에도와과로만]|에서|으로|에는)")


def respellings(collection: Collection, words: Sequence[Word], text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Each piece of a text that no page holds with its punctuation, and the spelling that pages have instead.

    So `N.A.S.A.` is read as `nasa`, `12,500` as `12500`, and `7.1.3` as `v7.1.3`.
    """
    for piece in islice(_JOINED.finditer(text), _MOST_TRIED):
        typed = tuple(word.folded for word in words if piece.start() <= word.start < piece.end())
        if _VERSION.fullmatch(written := piece[0].lower()):
            other = written[1:] if written[0] == "v" else f"v{written}"
        else:
            other = _together(typed)
        if other and not text.endswith("-", 0, piece.start()):
            as_typed, as_other = collection.frequencies([_phrase(typed), _phrase(other.split("."))])
            if as_other and not as_typed:
                yield piece.span(), other


def run_together(collection: Collection, words: Sequence[Word]) -> dict[str, Sequence[Word]]:
    """The words of the collection that two or three neighbours make, as `login` is made of `log in`."""
    lengths = range(2, _MOST_IN_A_ROW + 1)
    runs = (words[at : at + length] for length in lengths for at in range(len(words) - length + 1))
    joined = {word: run for run in runs if (word := _together([each.folded for each in run]))}
    return {word: joined[word] for word in _held(collection, list(joined))}


def taken_apart(collection: Collection, word: str) -> tuple[str, int]:
    """The words in a row that spell a folded word, as `web site` or `u s s r`, and how many pages hold them."""
    if len(word) > _LONGEST:
        return "", 0
    starts: list[tuple[str, ...]] = [()]
    for _ in range(_MOST_PARTS):
        longer = [(*start, part) for start in starts for part in _next_parts(collection, word, start)]
        pages = dict(zip(longer, collection.frequencies([*map(_phrase, longer)]), strict=True))
        starts = sorted(filter(pages.__getitem__, longer), key=lambda start: -len("".join(start)))[:_MOST_TRIED]
        if whole := [start for start in starts if "".join(start) == word]:
            best = max(whole, key=pages.__getitem__)
            return " ".join(best), pages[best]
    return "", 0


def with_other_prefixes(collection: Collection, word: str) -> list[str]:
    """Hebrew and Arabic join "the", "and", "in" and their like to the start of a word, and stemming misses them."""
    prefixes = _HEBREW_PREFIXES if "א" <= word[0] <= "ת" else _ARABIC_PREFIXES if "ء" <= word[0] <= "ي" else []
    bases = {base for prefix in prefixes if len(base := word.removeprefix(prefix)) >= _SHORTEST_BASE}
    return _held(collection, sorted({prefix + base for base in bases for prefix in ("", *prefixes)} - {word}))


def in_other_scripts(text: str) -> list[str]:
    """A Chinese text in simplified and in traditional characters, and as the other region would say it."""
    converters = _chinese_converters() if _HAN.search(text) else []
    return [each for each in dict.fromkeys(convert(text) for convert in converters) if each != text]


def without_ending(collection: Collection, word: str) -> str:
    """The longest start of a Korean word that pages hold, or a Japanese loanword without its last long vowel."""
    if len(word) > _LONGEST:
        return ""
    if "가" <= word[0] <= "힣":
        shortest = 1 if _ONE_SYLLABLE_NOUN.fullmatch(word) else 2
        starts = [word[:length] for length in range(len(word) - 1, shortest - 1, -1)]
    else:
        starts = [word[:-1]] if word.endswith("ー") and len(word) > _SHORTEST_BASE else []
    return next(iter(_held(collection, starts)), "")


@cache
def _chinese_converters() -> list[Callable[[str], str]]:
    from opencc import OpenCC

    return [OpenCC(conversion).convert for conversion in ("t2s", "tw2sp", "s2tw", "s2twp", "s2t")]


def _together(words: Sequence[str]) -> str:
    word = "".join(words)
    is_number = word.isdigit() and len(word) < _SHORTEST_CODE
    return word if len(words) > 1 and len(word) <= _LONGEST and not is_number else ""


def _next_parts(collection: Collection, word: str, start: tuple[str, ...]) -> list[str]:
    rest = word[len("".join(start)) :]
    return _held(collection, [rest[:length] for length in range(1, len(rest) + bool(start))])


def _held(collection: Collection, words: list[str]) -> list[str]:
    pages = collection.frequencies([Pattern("words", units(word)) for word in words])
    return [word for word, count in zip(words, pages, strict=True) if count]


def _phrase(words: Sequence[str]) -> Pattern:
    return Pattern("words", tuple(words))
