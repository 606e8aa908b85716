"""Rewriting settles what was meant by what was typed: flags, other spellings, a half-typed word, and typos."""

from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from gleanery.index.analysis import COMPOUNDING, parts, stem, term, units, units_of, whole
from gleanery.index.schema import Pattern
from gleanery.queries import Query
from gleanery.search.lookup import SHORTEST_PART, look_up
from gleanery.search.shard import Collection, count_holding
from gleanery.search.spelling import RARE, likely_meant
from gleanery.search.suggestions import endings
from gleanery.search.syntax import Exclusion, ParsedQuery, Word, is_plain, parse, without_quotes
from gleanery.search.variants import (
    in_other_scripts,
    respellings,
    run_together,
    taken_apart,
    with_other_prefixes,
    without_ending,
)
from gleanery.words import fold, identifiers, is_unspaced, lower

_MAX_DOUBTED = 12
_SHORTEST_REPLACED = 5
"""A shorter word is one typo from too many others, so its correction is only offered."""
_SHORTEST_COMPLETED = 3
_COMPLETIONS = 6
_LONGEST_SPLIT = 40
_FLAG_SLOP = 3
_FEWEST_UNQUOTED = 3  # words
_JOINERS = (".", "_", "-", "::")
_MOSTLY = 0.5

Span = tuple[int, int]


class Rewritten(NamedTuple):
    """A rewritten query is what is searched for."""

    meant: ParsedQuery
    completions: list[str]
    """Further words and phrases that match: the variants of those typed, and what the last may be the start of."""
    correction: str | None
    corrected: bool


def read(collection: Collection, text: str) -> tuple[ParsedQuery, frozenset[str]]:
    """Parse a text, taking for flags, which are also given, those of its `-words` that are part of a command."""
    own_words, flags = collection.overview.own_words, frozenset[str]()
    parsed = parse(text, own_words)
    for exclusion in parsed.excluded[:_MAX_DOUBTED]:
        if _is_flag(collection, exclusion, [word for word in parsed.words if word.start < exclusion.start]):
            flags |= {exclusion.typed}
    return (parse(text, own_words, flags) if flags else parsed), flags


def rewrite(
    collection: Collection, query: Query, typed: ParsedQuery, flags: frozenset[str], known: Container[str]
) -> Rewritten:
    """`known` are the words that a thesaurus explains, although no page may hold them."""
    if typed.phrases and not query.as_typed and _quotes_own_names(collection, typed):
        text = without_quotes(query.text)
        loose = rewrite(collection, replace(query, text=text), *read(collection, text), known)
        return loose if loose.corrected else loose._replace(correction=text, corrected=True)
    if not (query.as_typed or query.text.isascii()) and (text := _in_script_of_pages(collection, query.text, typed)):
        query, typed = replace(query, text=text), parse(text, collection.overview.own_words, flags)
    words = [word for word in typed.words if word.telling and word.folded not in known]
    counts = [info.pages for info in look_up(collection, [word.lowered for word in words])]
    is_common = min(counts, default=0) > RARE
    if is_common and not query.typing and is_plain(query.text):
        return Rewritten(typed, [], None, corrected=False)
    pages = dict(zip(words, counts, strict=True))
    quoted = {unit for phrase in typed.phrases for unit in phrase}
    # Words that are only joined, split or completed are still what was typed, and need no notice.
    silent = {} if typed.phrases else dict(respellings(collection, typed.words, typed.prose))
    offered: dict[Span, str] = {}
    sure: dict[Span, str] = {}
    together = {} if is_common else run_together(collection, typed.words[:_MAX_DOUBTED])
    has_operators = bool(typed.phrases or typed.excluded or typed.sites or typed.excluded_sites)
    for joined, run in together.items():
        if not (silent or has_operators or query.typing) and any(pages.get(word) == 0 for word in run):
            silent[run[0].start, run[-1].end] = joined
    variants = list(together)

    start, completions, is_whole = _completions(collection, query, typed, pages)
    if any(end > start for _, end in silent):
        completions = []
    elif completions and not is_whole:
        silent[start, len(query.text)] = completions.pop(0)
    for word in sorted(words, key=pages.__getitem__)[:_MAX_DOUBTED]:
        span, is_unknown = (word.start, word.end), not pages[word] and quoted.isdisjoint(units(word.folded))
        if word.start >= start or any(first <= word.start < end for first, end in silent):
            continue
        if is_unknown and (parted := _parted(collection, query.text[word.start : word.end])):
            silent[span] = parted
        elif is_unspaced(word.folded):
            variants += in_other_scripts(word.folded)
        else:
            others, meant = _other_forms(collection, word.folded, pages[word])
            variants += others
            if meant and _is_plausible(collection, typed, word, meant, bool(pages[word])):
                offered[span] = meant
                if is_unknown and len(word.folded) >= _SHORTEST_REPLACED and not query.as_typed:
                    sure[span] = meant
    correction = _respelt(query.text, sure or offered) if offered else None
    if silent or sure:
        typed = parse(_respelt(query.text, silent | sure), collection.overview.own_words, flags)
    return Rewritten(typed, completions + variants, correction, bool(sure))


def _in_script_of_pages(collection: Collection, text: str, typed: ParsedQuery) -> str:
    """A Chinese text in other characters, if pages then hold more of its words. Else an empty string."""

    def unknown(parsed: ParsedQuery) -> int:
        words = [word.lowered for word in parsed.words if word.telling]
        return sum(len(word) for word, info in zip(words, look_up(collection, words), strict=True) if not info.pages)

    if not (others := in_other_scripts(text)) or not (as_typed := unknown(typed)):
        return ""
    left = {other: unknown(parse(other, collection.overview.own_words)) for other in others}
    return min(left, key=left.__getitem__) if min(left.values()) < as_typed else ""


def _other_forms(collection: Collection, word: str, pages: int) -> tuple[list[str], str | None]:
    """The variants of a word that is on so many pages or, if that is likelier, the word of which it is a typo."""
    if (prefixed := with_other_prefixes(collection, word)) or pages > RARE:
        return prefixed, None
    apart, pages_apart = ("", 0) if pages else taken_apart(collection, word)
    meant = likely_meant(collection, word, pages)
    if apart and (not meant or look_up(collection, [meant])[0].pages <= pages_apart):
        return [apart], None
    return [], meant


def _is_plausible(collection: Collection, typed: ParsedQuery, word: Word, meant: str, is_held: bool) -> bool:
    """A word that a page holds beside its neighbour is no typo, and a corrected name must be one that a page holds."""
    pairs = [pair for pair in pairwise(typed.words) if word in pair]

    def fits(spelling: str, pairs: list[tuple[Word, Word]]) -> bool:
        rows = [tuple(spelling if each is word else each.folded for each in pair) for pair in pairs]
        return any(collection.frequencies([Pattern("words", row) for row in rows]))

    joined = [(one, other) for one, other in pairs if typed.prose[one.end : other.start] in _JOINERS]
    return not (is_held and fits(word.folded, pairs)) and (not joined or fits(fold(meant), joined))


def _quotes_own_names(collection: Collection, typed: ParsedQuery) -> bool:
    """Whether a text is like a pasted error message: some words, and names in quotes that no one page holds."""
    unquoted = len(typed.sequence) - sum(map(len, typed.phrases))
    if unquoted < _FEWEST_UNQUOTED or any(exclusion.is_quoted for exclusion in typed.excluded):
        return False
    return not any(collection.ask(count_holding, [[Pattern("words", phrase)] for phrase in typed.phrases]))


def _is_flag(collection: Collection, exclusion: Exclusion, before: list[Word]) -> bool:
    """Whether some page holds it with its dash, and with the word before. An everyday word must be close after that."""
    found = next(identifiers("-" + exclusion.typed), None)
    if not found or found[0] or exclusion.is_quoted:
        return False
    typed, flag_units = found[1], units_of(found[1])
    is_short = len(typed) <= len("-xy")
    # Case tells short flags apart, but people do not keep it in words, as in -Recurse.
    spellings = {typed} if is_short else {typed, typed.lower(), typed.title()}
    flags = [Pattern("stems", (spelling,)) for spelling in sorted(spellings)]
    as_word, *as_flags = collection.frequencies([Pattern("words", flag_units), *flags])
    if not as_word and (is_short or not typed.islower()):
        # It may be the start of a flag that runs on into its value, as -Xmx is of -Xmx512m.
        return bool(collection.terms("stems", typed, 1))
    is_plainly_flag = is_short or sum(as_flags) > _MOSTLY * as_word
    if not (any(as_flags) and before):
        return any(as_flags) and is_plainly_flag
    command = units(before[-1].folded)
    beside = Pattern("words", command) if is_plainly_flag else Pattern("words", command + flag_units, _FLAG_SLOP)
    return any(collection.ask(count_holding, [flags, [beside]]))


def _completions(
    collection: Collection, query: Query, typed: ParsedQuery, pages: dict[Word, int]
) -> tuple[int, list[str], bool]:
    """Where an unfinished last word or identifier starts, the ways to end it, and whether it is one as it stands."""
    text = query.text
    if query.as_typed or not typed.words or (last := typed.words[-1]).end < len(text):
        return len(text), [], True
    is_whole, is_long = pages.get(last) != 0 or is_unspaced(last.folded), len(last.folded) >= _SHORTEST_COMPLETED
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


def _parted(collection: Collection, written: str) -> str:
    """A word that no page holds, as the words that it is made of if pages hold those. Else an empty string."""
    if is_unspaced(written):
        return without_ending(collection, lower(written))
    if (camel := parts(written)) and all(info.pages for info in look_up(collection, list(map(lower, camel)))):
        return " ".join(camel)
    word, languages = lower(written), sorted(COMPOUNDING.intersection(collection.overview.languages))
    for cut in range(SHORTEST_PART, min(len(word), _LONGEST_SPLIT) - SHORTEST_PART + 1) if languages else ():
        halves = word[:cut], word[cut:]
        for language in languages:
            patterns = [Pattern("stems", (term(stem(half, language), language),)) for half in halves]
            if all(collection.frequencies(patterns)):
                return " ".join(halves)
    return ""


def _respelt(text: str, replacements: dict[Span, str]) -> str:
    for start, end in sorted(replacements, reverse=True):
        text = text[:start] + replacements[start, end] + text[end:]
    return text
