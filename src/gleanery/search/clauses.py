"""The words of a query become weighted clauses here: what matches, what only ranks, and what a snippet shows."""

import re
from collections import Counter
from collections.abc import Iterable
from math import sqrt

from gleanery import urls
from gleanery.index import names
from gleanery.index.analysis import joined, units_of, whole
from gleanery.index.names import Naming
from gleanery.index.schema import Pattern
from gleanery.search.lookup import WordInfo, look_up, weighed
from gleanery.search.plan import Clause, MarkedWord, Marks, MatchSet, QueryPlan, TextQuery
from gleanery.search.shard import Collection, count_holding
from gleanery.search.stored import Stored
from gleanery.search.syntax import Exclusion, ParsedQuery
from gleanery.search.tuning import TUNING
from gleanery.words import STOP_WORDS, grams, identifiers, is_unspaced, lower, runs, tokens

_OF_PLACES = (Naming.ANCHOR, Naming.TITLE, Naming.PRINTED, Naming.SECTION, Naming.UNQUALIFIED)
_ERROR_CODE = re.compile(r"\b(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[A-Z]{1,5}-?\d{3,5})\b")
_MOST_NAMINGS = 50
_MOST_TOGETHER = 6
_MOST_COMPLETE = 4
"""Few pages have all the words of a longer query, and those only by being long."""
_COMMON_PAGES, _COMMON_SHARE = 2000, 0.05
_MANY_PAGES = 50
_LIKE_WORDS = 12
_LIKE_OPENING = 20_000


def plan_words(collection: Collection, parsed: ParsedQuery, variants: Iterable[str]) -> QueryPlan:
    """The plan for a text. `variants` are other words and phrases that match too, at a lower weight."""
    prose = " ".join(parsed.prose.encode(errors="replace").decode().split())
    telling = [gram for word in parsed.words if word.telling for gram in grams(word.lowered)]
    infos = dict(zip(telling, look_up(collection, telling), strict=True))
    matching: list[Clause] = []
    evidence: list[Clause] = []
    hints: list[Clause] = []
    marks = []
    for word, info in infos.items():
        emphasis = sqrt(telling.count(word))
        matching += _scaled(info.matching, emphasis)
        evidence += info.in_title + _scaled(info.exact, 1 / len(infos))
        marks.append(MarkedWord(word, emphasis * info.weight, info.terms))
    weight = sum([mark.weight for mark in marks])

    wholes = [] if prose.replace(" ", "").isalnum() else [identifier for _, identifier in identifiers(prose)]
    if wholes:
        matching += weighed(collection, [Pattern("stems", (whole(each),)) for each in wholes], TUNING.identifier)
    for variant in dict.fromkeys(filter(None, (*variants, *map(joined, wholes)))):
        if variant not in infos and (clauses := finding(collection, variant)):
            matching += _scaled(clauses, TUNING.variant)
            for word, info in _words_of(collection, variant):
                marks.append(MarkedWord(word, TUNING.variant * clauses[0].weight, info.terms))
                hints += _scaled(info.in_title, TUNING.variant) if word not in infos else ()
    marks.sort(key=lambda mark: -mark.weight)

    named = _named(collection, prose, weight) if weight else {}
    sought = prose
    if not named and len(parsed.words) > _MOST_COMPLETE and (code := _ERROR_CODE.search(prose)):
        # A pasted error message is best answered where its code is defined. The code is half of the evidence.
        named = _named(collection, code[0], weight / 2)
        named.pop(Naming.VALUE, None)
        sought = code[0] if named else prose
    is_short = 1 < len(infos) <= _MOST_COMPLETE and len(marks) == len(infos) and not wholes
    matching += (by_name := [Clause(clause.pattern, 0) for clause in named.values()])
    # Someone who types a whole attribute, such as an artist's name, does not want all that share a word with it.
    each_word = [TextQuery(info.matching) for info in infos.values()] if Naming.VALUE in named else []
    each_word = each_word if len(each_word) > 1 else _all_parts(collection, prose, wholes, infos, matching)
    many = max(_COMMON_PAGES, _COMMON_SHARE * len(collection.overview))
    are_common = all(info.pages > many for info in infos.values())
    phrases = [Pattern("words", phrase) for phrase in parsed.phrases]
    unwanted = [pattern for exclusion in parsed.excluded for pattern in _excluding(collection, exclusion)]
    condition = TextQuery(matching if prose else None, phrases, unwanted, parsed.sites, parsed.excluded_sites)
    return QueryPlan(
        MatchSet(condition, each_word),
        prose,
        word_count=len(infos),
        weight=weight,
        complete=_complete(list(infos.values()), by_name) if is_short else [],
        evidence=evidence,
        hints=hints,
        bonuses=[*named.values(), *_closeness(parsed, weight, are_common)],
        marks=Marks(sought, marks, {each: named[each].pattern.terms[0] for each in _OF_PLACES if each in named}),
        seeks_meaning=_seeks_meaning(collection, infos) and Naming.VALUE not in named,
        excluded=[exclusion.typed for exclusion in parsed.excluded],
    )


def plan_like(collection: Collection, like: Stored) -> QueryPlan:
    """The plan of a search for the most telling of the words that a page shares with others."""
    text = f"{like.entry.title} {like.content.text[:_LIKE_OPENING]}"
    common = dict(Counter(word for word in tokens(text) if word not in STOP_WORDS).most_common(4 * _LIKE_WORDS))
    infos = dict(zip(common, look_up(collection, list(common)), strict=True))
    shared = [
        MarkedWord(word, sqrt(common[word]) * info.weight, info.terms) for word, info in infos.items() if info.pages > 1
    ]
    marks = sorted(shared, key=lambda mark: -mark.weight)[:_LIKE_WORDS]
    matching = [clause for mark in marks for clause in _scaled(infos[mark.word].matching, sqrt(common[mark.word]))]
    return QueryPlan(
        MatchSet(TextQuery(matching), without=[urls.key(like.entry.url)]),
        word_count=len(marks),
        weight=sum(mark.weight for mark in marks),
        marks=Marks(words=marks),
        seeks_meaning=True,
        like=like.page,
    )


def finding(collection: Collection, text: str) -> list[Clause]:
    """What finds a word in any inflection, or several words in a row. It is empty if no page holds them."""
    if not (phrase := units_of(text)):
        return []
    words = [lower(word) for _, word in runs(text)]
    return (
        look_up(collection, words)[0].matching
        if len(words) == 1
        else weighed(collection, [Pattern("words", phrase)], 1)
    )


def _words_of(collection: Collection, text: str) -> Iterable[tuple[str, WordInfo]]:
    words = [lowered for _, word in runs(text) if (lowered := lower(word)) not in STOP_WORDS]
    return zip(words, look_up(collection, words), strict=True)


def _excluding(collection: Collection, exclusion: Exclusion) -> list[Pattern]:
    """A compound of the word is another word, and stays."""
    if exclusion.is_quoted or len(exclusion.units) > 1:
        return [Pattern("words", exclusion.units)]
    [info] = look_up(collection, [lower(next(runs(exclusion.typed))[1])])
    return [clause.pattern for clause in info.inflections]


def _named(collection: Collection, prose: str, weight: float) -> dict[Naming, Clause]:
    """Each way in which the query is some page's name, and the reward for it. A common heading says little."""
    sought, found = names.sought(prose), {}
    held = collection.terms("names", sought[0][: names.KEY_LENGTH], _MOST_NAMINGS)
    for naming, name in enumerate(sought if held else ()):
        if pages := held.get(name):
            share = TUNING.named[naming] / (1 if naming == Naming.VALUE else sqrt(sqrt(pages)))
            found[Naming(naming)] = Clause(Pattern("names", (name,)), weight * share)
    return found


def _all_parts(
    collection: Collection, prose: str, wholes: list[str], infos: dict[str, WordInfo], matching: list[Clause]
) -> list[TextQuery]:
    """The conditions by which an identifier's parts match only together, if on any page they do.

    Words with hyphens between are prose, unless they are all that was typed. A number's parts must be in a row.
    """
    conditions: list[TextQuery] = []
    for identifier in wholes[:_MOST_COMPLETE] if len(infos) <= _MOST_TOGETHER else ():
        parts = [infos[word] for _, each in runs(identifier) if (word := lower(each)) in infos and infos[word].pages]
        if len(parts) < 2 or (identifier != prose and identifier.replace("-", "").isalnum()):
            continue
        own = {pattern for part in parts for pattern in part.patterns}
        others = [clause for clause in matching if clause.pattern not in own]
        is_number = not any(map(str.isalpha, identifier))
        needed = [[Pattern("words", units_of(identifier))]] if is_number else [part.patterns for part in parts]
        if any(collection.ask(count_holding, needed)):
            conditions += [TextQuery([*others, *(Clause(pattern, 0) for pattern in each)]) for each in needed]
    return conditions


def _complete(infos: list[WordInfo], by_name: list[Clause]) -> list[list[list[Clause]]]:
    """The ways to have all of a query: its words in one language, or a name that it is."""
    languages = [each for each in infos[0].by_language if all(each in info.by_language for info in infos)]
    ways = [[info.by_language[language] for info in infos] for language in languages]
    return [*ways, [by_name]] if ways and by_name else ways


def _closeness(parsed: ParsedQuery, weight: float, are_common: bool) -> list[Clause]:
    """The rewards for having the words in a row, or close together. Common words are often close by chance."""
    if len(parsed.words) < 2:
        return []
    share = min(TUNING.in_a_row * (len(parsed.words) - 1), TUNING.most_in_a_row)
    clauses = [Clause(Pattern("words", parsed.sequence), weight * share)]
    telling = tuple([word.folded for word in parsed.words if word.telling and not is_unspaced(word.folded)])
    if 1 < len(telling) <= _MOST_TOGETHER and not are_common:
        clauses.append(Clause(Pattern("words", telling, TUNING.together_slop), weight * TUNING.together))
    return clauses


def _seeks_meaning(collection: Collection, infos: dict[str, WordInfo]) -> bool:
    """A code has no meaning. And where words find plenty, the default embedding adds nothing by a search of its own."""
    if all(any(map(str.isdigit, word)) for word in infos):
        return False
    return bool(collection.overview.config.model) or all(info.pages < _MANY_PAGES for info in infos.values())


def _scaled(clauses: list[Clause], factor: float) -> list[Clause]:
    return clauses if factor == 1 else [Clause(each.pattern, each.weight * factor) for each in clauses]
