"""Looking up a typed word gives the terms that find it in each language of the collection, and their weights."""

from collections.abc import Sequence

from msgspec import Struct

from gleanery.index.analysis import BACKWARDS, COMPOUNDING, language_of, stem, stems, term, units
from gleanery.index.schema import Pattern
from gleanery.index.slices import rarity
from gleanery.search.plan import Clause
from gleanery.search.shard import Collection
from gleanery.search.tuning import TUNING
from gleanery.words import STOP_WORDS, fold, is_unspaced

SHORTEST_PART = 4
"""Of a compound. A shorter word turns up inside others by chance."""
_SHORTEST_OTHER_PART = 3
_MOST_COMPOUNDS = 12
_FAR_COMMONER = 10
_HARDLY_FEWER = 0.9


class WordInfo(Struct, frozen=True, gc=False):
    """This is what the collection holds of one word."""

    pages: int = 0
    weight: float = 0.0
    """Zero if no page holds it."""
    inflections: list[Clause] = []
    matching: list[Clause] = []
    """The inflections, and the compounds that hold the word."""
    by_language: dict[str, list[Clause]] = {}
    """The same. It is empty for a word that is not stemmed."""
    in_title: list[Clause] = []
    exact: list[Clause] = []
    """The very form, if that says more than the stem."""
    terms: tuple[str, ...] = ()
    """Those by which a signature would tell of it."""

    @property
    def patterns(self) -> list[Pattern]:
        return [clause.pattern for clause in self.matching]


def look_up(collection: Collection, lowered: Sequence[str]) -> list[WordInfo]:
    return collection.remembered(lowered, _look_up)


def weighed(collection: Collection, patterns: Sequence[Pattern], share: float) -> list[Clause]:
    """The patterns that some page holds, each with a share of its rarity."""
    size = len(collection.overview)
    found = zip(patterns, collection.frequencies(patterns), strict=True)
    return [Clause(pattern, share * rarity(pages, size)) for pattern, pages in found if pages]


def _look_up(collection: Collection, words: list[str]) -> list[WordInfo]:
    """All the words are asked about together, since each question may go to other machines."""
    forms = [_forms(collection, word) for word in words]
    exact = list(map(_exact_form, words))
    patterns = exact + [pattern for own in forms for pattern in own]
    pages = {pattern: count for pattern, count in zip(patterns, collection.frequencies(patterns), strict=True) if count}
    titles = [Pattern("title", each.terms) for each in pages if each.field == "stems"]
    pages.update(zip(titles, collection.frequencies(titles), strict=True))
    return [_info(collection, *each, pages) for each in zip(words, exact, forms, strict=True)]


def _forms(collection: Collection, word: str) -> dict[Pattern, str]:
    """The patterns that would find a word, each with its language, or with none if the word is not stemmed."""
    folded = fold(word)
    if is_unspaced(folded) or folded in STOP_WORDS:
        return {Pattern("words", units(folded)): ""}
    languages = collection.overview.languages
    if word.isascii():
        return {Pattern("stems", (term(stem(word, language), language),)): language for language in languages}
    return {
        Pattern("stems", (term(each, language),)): language
        for language in languages
        for each in sorted(stems(word, language))
    }


def _exact_form(word: str) -> Pattern:
    """In an unspaced script, it is the characters as one whole word."""
    return Pattern("stems" if is_unspaced(folded := fold(word)) else "words", (folded,))


def _info(
    collection: Collection, word: str, exact: Pattern, forms: dict[Pattern, str], pages: dict[Pattern, int]
) -> WordInfo:
    held: dict[str, list[Pattern]] = {}
    in_language = dict.fromkeys(forms.values(), 0)
    for pattern in filter(pages.__contains__, forms):
        held.setdefault(language := forms[pattern], []).append(pattern)
        in_language[language] = max(in_language[language], pages[pattern])
    size, compounds = len(collection.overview), _compounds(collection, word, in_language)
    if not (holders := sum(in_language.values()) or len(compounds)):
        return WordInfo()
    weight = rarity(min(holders, size), size)
    inflections = [Clause(pattern, weight / len(group)) for group in held.values() for pattern in group]
    matching = inflections + [Clause(pattern, TUNING.variant * weight) for pattern in compounds]
    stemmed = [clause for clause in matching if clause.pattern.field == "stems"]
    by_language: dict[str, list[Clause]] = {}
    for clause in stemmed:
        by_language.setdefault(language_of(clause.pattern.terms[0]), []).append(clause)
    titles = [
        Clause(Pattern("title", each.pattern.terms), TUNING.in_title * each.weight)
        for each in ([Clause(exact, weight)] if exact.field == "stems" else inflections)
    ]
    is_telling = exact in pages and (exact.field == "stems" or pages[exact] < _HARDLY_FEWER * holders)
    return WordInfo(
        holders,
        weight,
        inflections,
        matching,
        by_language,
        in_title=[clause for clause in titles if pages.get(clause.pattern)],
        exact=[Clause(exact, TUNING.exact_form * rarity(pages[exact], size))] if is_telling else [],
        terms=tuple([clause.pattern.terms[0] for clause in stemmed]),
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
