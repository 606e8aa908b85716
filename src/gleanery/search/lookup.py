"""Looking up a typed word gives the terms that find it in each language of the collection, and their weights."""

from collections.abc import Sequence
from typing import NamedTuple

from gleanery.index.analysis import BACKWARDS, COMPOUNDING, stems, term, units
from gleanery.index.reader import rarity
from gleanery.index.schema import Pattern
from gleanery.index.signatures import code
from gleanery.search.plan import Clause
from gleanery.search.shard import Collection
from gleanery.search.tuning import TUNING
from gleanery.words import STOP_WORDS, fold, is_unspaced

SHORTEST_PART = 4
"""Of a compound. A shorter word turns up inside others by chance."""
_SHORTEST_OTHER_PART = 3
_MOST_COMPOUNDS = 12
_MOST_SIGNED = 6
_HARDLY_FEWER = 0.9


class WordInfo(NamedTuple):
    """This is what the collection holds of one word."""

    pages: int
    weight: float
    """Zero if no page holds it."""
    inflections: list[Clause]
    compounds: list[Clause]
    in_title: list[Clause]
    exact: list[Clause]
    """The very form, if that says more than the stem."""
    codes: list[int]

    @property
    def matching(self) -> list[Clause]:
        return self.inflections + self.compounds

    @property
    def patterns(self) -> list[Pattern]:
        return [clause.pattern for clause in self.matching]


def look_up(collection: Collection, lowered: Sequence[str]) -> list[WordInfo]:
    return collection.remembered(lowered, _look_up)


def weighed(collection: Collection, patterns: Sequence[Pattern], share: float) -> list[Clause]:
    """The patterns that some page holds, each with a share of its rarity."""
    size = len(collection.metadata)
    found = zip(patterns, collection.frequencies(patterns), strict=True)
    return [Clause(pattern, share * rarity(pages, size)) for pattern, pages in found if pages]


def _look_up(collection: Collection, words: list[str]) -> list[WordInfo]:
    forms = [(_forms(collection, word), _exact_form(word)) for word in words]
    patterns = [pattern for groups, exact in forms for group in (*groups, [exact]) for pattern in group]
    pages = dict(zip(patterns, collection.frequencies(patterns), strict=True))
    return [_info(collection, word, *own, pages) for word, own in zip(words, forms, strict=True)]


def _forms(collection: Collection, word: str) -> list[list[Pattern]]:
    """A list of patterns for each language."""
    folded = fold(word)
    if is_unspaced(folded) or folded in STOP_WORDS:
        return [[Pattern("words", units(folded))]]
    languages = collection.metadata.languages
    return [
        [Pattern("stems", (term(each, language),)) for each in sorted(stems(word, language))] for language in languages
    ]


def _exact_form(word: str) -> Pattern:
    """In an unspaced script, it is the characters as one whole word."""
    return Pattern("stems" if is_unspaced(folded := fold(word)) else "words", (folded,))


def _info(
    collection: Collection, word: str, forms: list[list[Pattern]], exact: Pattern, pages: dict[Pattern, int]
) -> WordInfo:
    size, compounds = len(collection.metadata), _compounds(collection, word)
    holders = sum(max(map(pages.__getitem__, group)) for group in forms) or len(compounds)
    if not holders:
        return WordInfo(0, 0, [], [], [], [], [])
    weight = rarity(min(holders, size), size)
    held = [[pattern for pattern in group if pages[pattern]] for group in forms]
    matching = [Clause(pattern, weight / len(group)) for group in held for pattern in group]
    titles = [Clause(exact, weight)] if exact.field == "stems" else matching
    in_title = [Clause(Pattern("title", each.terms), TUNING.in_title * own) for each, own in titles]
    is_telling = pages[exact] and (exact.field == "stems" or pages[exact] < _HARDLY_FEWER * holders)
    signed = sorted((each.pattern for each in matching), key=lambda pattern: -pages[pattern]) + compounds
    return WordInfo(
        holders,
        weight,
        matching,
        [Clause(pattern, TUNING.variant * weight) for pattern in compounds],
        in_title,
        [Clause(exact, TUNING.exact_form * rarity(pages[exact], size))] if is_telling else [],
        [code(each.terms[0]) for each in signed if each.field == "stems"][:_MOST_SIGNED],
    )


def _compounds(collection: Collection, word: str) -> list[Pattern]:
    """The compounds that start or end with a word. They need no dictionary but the collection's own."""
    if not word.isalpha() or is_unspaced(word) or fold(word) in STOP_WORDS:
        return []
    found = []
    for language in sorted(COMPOUNDING.intersection(collection.metadata.languages)):
        for own in sorted(stems(word, language)) if len(word) >= SHORTEST_PART else ():
            first = term(max(own, fold(word)[:SHORTEST_PART], key=len), language)
            for prefix in (first, BACKWARDS + term(own[::-1], language))[: 1 + (len(own) >= SHORTEST_PART)]:
                longer = collection.terms("stems", prefix, _MOST_COMPOUNDS)
                found += [each for each in longer if len(each) >= len(prefix) + _SHORTEST_OTHER_PART]
    return [Pattern("stems", (each,)) for each in dict.fromkeys(found)]
