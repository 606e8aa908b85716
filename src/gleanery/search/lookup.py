"""Looking up a typed word gives the terms that find it in each language of the collection, and their weights."""

from collections.abc import Sequence
from typing import NamedTuple

from gleanery.index.analysis import BACKWARDS, COMPOUNDING, stem, stems, term, units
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
_FAR_COMMONER = 10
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
    forms = [_forms(collection, word) for word in words]
    exact = list(map(_exact_form, words))
    patterns = exact + [pattern for own in forms for group in own.values() for pattern in group]
    pages = dict(zip(patterns, collection.frequencies(patterns), strict=True))
    titles = [Pattern("title", each.terms) for each in patterns if each.field == "stems" and pages[each]]
    pages.update(zip(titles, collection.frequencies(titles), strict=True))
    return [_info(collection, *each, pages) for each in zip(words, exact, forms, strict=True)]


def _forms(collection: Collection, word: str) -> dict[str, list[Pattern]]:
    """The patterns for each language, or for none if the word is not stemmed."""
    folded = fold(word)
    if is_unspaced(folded) or folded in STOP_WORDS:
        return {"": [Pattern("words", units(folded))]}
    languages = collection.metadata.languages
    if word.isascii():
        return {language: [Pattern("stems", (term(stem(word, language), language),))] for language in languages}
    return {
        language: [Pattern("stems", (term(each, language),)) for each in sorted(stems(word, language))]
        for language in languages
    }


def _exact_form(word: str) -> Pattern:
    """In an unspaced script, it is the characters as one whole word."""
    return Pattern("stems" if is_unspaced(folded := fold(word)) else "words", (folded,))


def _info(
    collection: Collection, word: str, exact: Pattern, forms: dict[str, list[Pattern]], pages: dict[Pattern, int]
) -> WordInfo:
    in_language, held = dict.fromkeys(forms, 0), []
    for language, group in forms.items():
        if found := list(filter(pages.__getitem__, group)):
            in_language[language] = max(map(pages.__getitem__, found))
            held.append(found)
    size, compounds = len(collection.metadata), _compounds(collection, word, in_language)
    if not (holders := sum(in_language.values()) or len(compounds)):
        return WordInfo(0, 0, [], [], [], [], [])
    weight = rarity(min(holders, size), size)
    matching = [Clause(pattern, weight / len(group)) for group in held for pattern in group]
    titles = [
        (Pattern("title", each.terms), own) for each, own in ([(exact, weight)] if exact.field == "stems" else matching)
    ]
    in_title = [Clause(pattern, TUNING.in_title * own) for pattern, own in titles if pages.get(pattern)]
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


def _compounds(collection: Collection, word: str, in_language: dict[str, int]) -> list[Pattern]:
    """The compounds that start or end with a word. They need no dictionary but the collection's own."""
    if not word.isalpha() or len(word) < SHORTEST_PART:
        return []
    found, most = [], max(in_language.values(), default=0)
    for language in sorted(COMPOUNDING.intersection(in_language)):
        is_foreign = most > _FAR_COMMONER * (in_language[language] + 1)
        for own in () if is_foreign else sorted(stems(word, language)):
            first = term(max(own, fold(word)[:SHORTEST_PART], key=len), language)
            for prefix in (first, BACKWARDS + term(own[::-1], language))[: 1 + (len(own) >= SHORTEST_PART)]:
                longer = collection.terms("stems", prefix, _MOST_COMPOUNDS)
                found += [each for each in longer if len(each) >= len(prefix) + _SHORTEST_OTHER_PART]
    return [Pattern("stems", (each,)) for each in dict.fromkeys(found)]
