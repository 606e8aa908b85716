"""This module says what a word is: where it starts and ends in any script, and which spellings count as the same."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

_ENGLISH = """a about above after again against all also am an and any are as at be because been before being below
between both but by can could d did do does doing down during each few for from further had has have having he her here
hers him his how i if in into is it its itself just ll m may me might more most must my no nor not of off on once only
or other our ours out over own re s same shall she should so some such t than that the their theirs them then there
these they this those through to too under until up upon us ve very was we were what when where whether which while who
whom whose why will with within would you your yours"""
_OTHER_LANGUAGES = """au aux avec ce dans de des du en est et la le les pour que qui sur un une
auf das dem der ein eine ist nicht und von zu del el las los para por una y che di il em nao uma een het
в и из к как на не о по с что это 的 了 和 与 是 在 也 有 就 都 而 及 或 吗 呢 我 你 他 她 它 这 那 什么 怎么 如何
の は が を に で と も へ や から です ます"""
STOP_WORDS = frozenset(f"{_ENGLISH} {_OTHER_LANGUAGES}".split())
"""Folded words that say nothing of a text's subject."""

LONGEST_REMEMBERED = 48
"""A longer piece of text, such as a sentence of Chinese, will hardly come again, and so is not cached."""

_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Korean has spaces, but joins particles to its nouns, so it too is searched within a run.
_UNSPACED = rf"\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ーｰﾞﾟ\p{{Hangul}}{_SOUTHEAST_ASIAN}"
_RUN = regex.compile(
    rf"""(?<![0-9a-zA-Z])(?:[a-zA-Z](?:\+\+|\#(?![0-9a-zA-Z]))|\.(?i:net)(?![0-9a-zA-Z]))
    | [[\p{{L}}\p{{N}}]--[{_UNSPACED}]] [[\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d]--[{_UNSPACED}]]*
    | (?P<han>\p{{Han}}+)
    | [\p{{Katakana}}ーｰﾞﾟ] [\p{{Katakana}}ーｰﾞﾟ\p{{M}}]*
    | \p{{Hiragana}} [\p{{Hiragana}}\p{{M}}]*
    | \p{{Hangul}}+
    | [[{_SOUTHEAST_ASIAN}]--\p{{P}}]+""",
    regex.VERBOSE | regex.VERSION1,
)
_PART = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]++"
_IDENTIFIER = regex.compile(
    rf"""(?<![\w-]) --? [a-zA-Z] [a-zA-Z0-9-]*
    | _*+ {_PART} (?: (?:[._-]++|::) {_PART} )+ _*
    | _++ {_PART} _*
    | {_PART} (*SKIP)(*FAIL)""",
    regex.VERBOSE | regex.VERSION1,
)
_CAMEL_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+")
_STARTS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_STARTS_SOUTHEAST_ASIAN = regex.compile(f"[{_SOUTHEAST_ASIAN}]")
_CHARACTER = regex.compile(r"\X")
_GRAM = 3

# In these scripts people often leave marks out. Elsewhere, as in й, が or कि, a mark makes another letter.
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Hebrew}\p{Arabic}е])\p{M}+|(?<=\p{Cyrillic})\u0301")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ـ": ""})
_INVISIBLE = str.maketrans("", "", "\u00ad\u200c\u200d")

_DOT_NET = re.compile(rb"\.(?<![0-9a-zA-Z]\.)(?=[nN][eE][tT])")
_FROM_ODD_CHARACTER = re.compile(r"[^ 0-9a-z][^ ]*")
_KEPT_DOT = b"\x01"
_BLANK_PUNCTUATION = bytes(
    ord(".") if byte in _KEPT_DOT else byte if byte > 127 or chr(byte).isalnum() or byte in b"+#" else ord(" ")
    for byte in range(256)
).lower()
_SECTION_NUMBER = re.compile(
    r"""(?: (?:[^\W\d]+ \s (?=[\dA-Z]+[.:]\s))? (?:\d{1,3}|[A-Z]|[IVXL]+) [.:)] (?:\d+\.?)* | \d\d? | \(\d{1,4}\) ) \s+
    | 第 \w{1,4}? [章節节課课] \s*""",
    re.VERBOSE,
)


def tokens(text: str) -> list[str]:
    """The folded words of a text, in order."""
    blanked, done = blank_punctuation(text.encode(errors="replace")).decode(), 0
    words: list[str] = []
    for start, end in odd_pieces(blanked):
        words += blanked[done:start].split()
        words += (_fold_short if end - start <= LONGEST_REMEMBERED else _fold_all)(blanked[start:end])
        done = end
    return words + blanked[done:].split()


def blank_punctuation(utf8: bytes) -> bytes:
    """A quick first cut: ASCII in lower case, with spaces where no word can be. Every byte keeps its place."""
    return _DOT_NET.sub(_KEPT_DOT, utf8).translate(_BLANK_PUNCTUATION)


def odd_pieces(blanked: str) -> list[tuple[int, int]]:
    """Where the pieces of a first cut start and end that need `spans`. Each of the others is one folded word."""
    return [(blanked.rfind(" ", 0, odd.start()) + 1, odd.end()) for odd in _FROM_ODD_CHARACTER.finditer(blanked)]


def runs(text: str) -> Iterator[tuple[int, str]]:
    """Like `spans`, but Chinese is left unsplit, so its dictionary is never loaded."""
    return ((run.start(), run[0]) for run in _RUN.finditer(text))


def spans(text: str, own_words: frozenset[str] = frozenset()) -> Iterator[tuple[int, str]]:
    """Each word as it is written, and where it starts. A run of Thai comes whole: see `grams`."""
    for run in _RUN.finditer(text):
        start = run.start()
        for word in segment_chinese(run[0], own_words) if run["han"] else [run[0]]:
            yield start, word
            start += len(word)


def identifiers(text: str) -> Iterator[tuple[int, str]]:
    """Each name that punctuation holds together, such as `os.path`, `Wi-Fi`, `5.3.2` or `-xzf`, and where it starts."""
    return ((found.start(), found[0]) for found in _IDENTIFIER.finditer(text))


def camel_parts(word: str) -> list[str]:
    """The parts of a word such as `parseHTTPHeader` or `SHA256`. Most words have just one, or none."""
    return _CAMEL_PART.findall(word)


def section_number(heading: str) -> str:
    """The number with which a heading begins, as `2.1 `, `B. ` or `Chapter IV: `, or an empty string."""
    return found[0] if (found := _SECTION_NUMBER.match(heading)) else ""


def grams(word: str) -> list[str]:
    """Thai and its neighbours have no dictionary here, so overlapping triples of characters stand for their words."""
    if not _STARTS_SOUTHEAST_ASIAN.match(word):
        return [word]
    letters = characters(word)
    return ["".join(letters[first : first + _GRAM]) for first in range(max(1, len(letters) - _GRAM + 1))]


def segment_chinese(text: str, own_words: frozenset[str] = frozenset()) -> list[str]:
    """Split Chinese into words: the operator's own first, longest forward, and what is left by Jieba."""
    import rjieba

    parts = _own_word_pattern(own_words).split(text) if own_words else [text]
    return [word for part in parts for word in ([part] if part in own_words else rjieba.cut(part, hmm=False))]


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that does not show where words end."""
    return not word.isascii() and _STARTS_UNSPACED.match(word) is not None


def characters(word: str) -> list[str]:
    """The word's characters as a reader sees them, each with its marks."""
    return _CHARACTER.findall(word)


def lower(word: str) -> str:
    """One spelling for every case and Unicode form of a word. Accents stay."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().translate(_INVISIBLE)


def fold(word: str) -> str:
    """`lower`, less the accents that people leave out when they type."""
    if word.isascii():
        return word.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", lower(word)))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _fold_all(piece: str) -> tuple[str, ...]:
    return tuple(gram for _, word in spans(piece) for gram in grams(fold(word)))


_fold_short = lru_cache(maxsize=16384)(_fold_all)


@lru_cache(maxsize=4)
def _own_word_pattern(own_words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(map(re.escape, sorted(own_words, key=len, reverse=True)))})")
