"""Rewriting settles what was meant by what was typed: flags, run-together words, a half-typed word, and typos."""

from collections.abc import Container
from typing import NamedTuple

from gleanery.index.analysis import COMPOUNDING, parts, stem, term, units, units_of, whole
from gleanery.index.schema import Pattern
from gleanery.queries import Query
from gleanery.search.lookup import SHORTEST_PART, look_up
from gleanery.search.shard import Collection, count_holding
from gleanery.search.spelling import RARE, likely_meant
from gleanery.search.suggestions import endings
from gleanery.search.syntax import Exclusion, ParsedQuery, Word, is_plain, parse
from gleanery.words import identifiers, is_unspaced, lower

_MAX_DOUBTED = 12
_SHORTEST_REPLACED = 5
"""A shorter word is one typo from too many others, so its correction is only offered."""
_SHORTEST_COMPLETED = 3
_COMPLETIONS = 6
_LONGEST_SPLIT = 40
_FLAG_SLOP = 3
_MOSTLY = 0.5


class Rewritten(NamedTuple):
    """A rewritten query is what is searched for."""

    meant: ParsedQuery
    completions: list[str]
    """Further words that the last one may be the start of."""
    correction: str | None
    corrected: bool


def read(collection: Collection, text: str) -> tuple[ParsedQuery, frozenset[str]]:
    """Parse a text, taking for flags, which are also given, those of its `-words` that are part of a command."""
    own_words, flags = collection.metadata.own_words, frozenset[str]()
    parsed = parse(text, own_words)
    for exclusion in parsed.excluded[:_MAX_DOUBTED]:
        if _is_flag(collection, exclusion, [word for word in parsed.words if word.start < exclusion.start]):
            flags |= {exclusion.typed}
    return (parse(text, own_words, flags) if flags else parsed), flags


def rewrite(
    collection: Collection, query: Query, typed: ParsedQuery, flags: frozenset[str], known: Container[str]
) -> Rewritten:
    """`known` are the words that a thesaurus explains, although no page may hold them."""
    words = [word for word in typed.words if word.telling and word.folded not in known and not is_unspaced(word.folded)]
    counts = [info.pages for info in look_up(collection, [word.lowered for word in words])]
    if not query.typing and min(counts, default=0) > RARE and is_plain(query.text):
        return Rewritten(typed, [], None, corrected=False)
    pages = dict(zip(words, counts, strict=True))
    quoted = {unit for phrase in typed.phrases for unit in phrase}
    # Words that are only split or completed are still what was typed, and need no notice.
    silent: dict[tuple[int, int], str] = {}
    offered: dict[tuple[int, int], str] = {}
    sure: dict[tuple[int, int], str] = {}

    start, completions, is_whole = _completions(collection, query, typed, pages)
    if completions and not is_whole:
        silent[start, len(query.text)] = completions.pop(0)
    for word in sorted(words, key=pages.__getitem__)[:_MAX_DOUBTED]:
        span, is_unknown = (word.start, word.end), not pages[word] and word.folded not in quoted
        if word.start >= start:
            continue
        if is_unknown and (apart := _apart(collection, query.text[word.start : word.end])):
            silent[span] = apart
        elif meant := likely_meant(collection, word.folded, pages[word]):
            offered[span] = meant
            if is_unknown and len(word.folded) >= _SHORTEST_REPLACED and not query.as_typed:
                sure[span] = meant
    correction = _respelt(query.text, sure or offered) if offered else None
    if not (silent or sure):
        return Rewritten(typed, completions, correction, corrected=False)
    parsed = parse(_respelt(query.text, silent | sure), collection.metadata.own_words, flags)
    return Rewritten(parsed, completions, correction, bool(sure))


def _is_flag(collection: Collection, exclusion: Exclusion, before: list[Word]) -> bool:
    """Whether some page holds it with its dash, and with the word before. An everyday word must be close after that."""
    found = next(identifiers("-" + exclusion.typed), None)
    if not found or found[0] or exclusion.is_quoted:
        return False
    flag, flag_units = Pattern("stems", (found[1],)), units_of(found[1])
    as_flag, as_word = collection.frequencies([flag, Pattern("words", flag_units)])
    is_plainly_flag = len(found[1]) <= len("-xy") or as_flag > _MOSTLY * as_word
    if not (as_flag and before):
        return bool(as_flag and is_plainly_flag)
    command = units(before[-1].folded)
    beside = Pattern("words", command) if is_plainly_flag else Pattern("words", command + flag_units, _FLAG_SLOP)
    return any(collection.ask(count_holding, [[flag], [beside]]))


def _completions(
    collection: Collection, query: Query, typed: ParsedQuery, pages: dict[Word, int]
) -> tuple[int, list[str], bool]:
    """Where an unfinished last word or identifier starts, the ways to end it, and whether it is one as it stands."""
    text = query.text
    if query.as_typed or not typed.words or (last := typed.words[-1]).end < len(text):
        return len(text), [], True
    is_whole, is_long = pages.get(last) != 0, len(last.folded) >= _SHORTEST_COMPLETED
    if last.start and not text[last.start - 1].isspace():
        piece = text.rsplit(maxsplit=1)[-1]
        if [(0, piece)] == list(identifiers(piece)) and piece[0] != "-":
            is_whole = any(
                collection.frequencies([Pattern("stems", (whole(piece),)), Pattern("words", units_of(piece))])
            )
            is_long = True
    if query.typing or (is_long and not is_whole):
        start, found = endings(collection, typed, text, _COMPLETIONS)
        if found:
            return start, found, is_whole
    return len(text), [], True


def _apart(collection: Collection, written: str) -> str:
    """A word that no page holds, as the words that it is made of if pages hold those. Else an empty string."""
    if (camel := parts(written)) and all(info.pages for info in look_up(collection, list(map(lower, camel)))):
        return " ".join(camel)
    word, languages = lower(written), sorted(COMPOUNDING.intersection(collection.metadata.languages))
    for cut in range(SHORTEST_PART, min(len(word), _LONGEST_SPLIT) - SHORTEST_PART + 1) if languages else ():
        halves = word[:cut], word[cut:]
        for language in languages:
            patterns = [Pattern("stems", (term(stem(half, language), language),)) for half in halves]
            if all(collection.frequencies(patterns)):
                return " ".join(halves)
    return ""


def _respelt(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for start, end in sorted(replacements, reverse=True):
        text = text[:start] + replacements[start, end] + text[end:]
    return text
