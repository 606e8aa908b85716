"""Correct and complete what a person types, with words that the collection really holds."""

from bisect import bisect_left
from collections import Counter
from itertools import islice, takewhile

import numpy as np

from gleanery.index.analysis import units
from gleanery.index.catalog import Catalog
from gleanery.index.lexicon import heading
from gleanery.search.syntax import Word, parse
from gleanery.words import fold, is_unspaced

_SHORTEST_CORRECTED = 4
_SHORTEST_WITH_TWO_TYPOS = 9
_RARE = 2
"""A word on no more pages than this may itself be a typo."""
_FAR_COMMONER = 25

_SUGGESTIONS = 8
_TITLE_SUGGESTIONS = 4
_TRIED = 40


def likely_meant(catalog: Catalog, word: Word, frequency: int) -> str | None:
    """A word that is a typo or two from this one, which is on `frequency` pages, and is far commoner."""
    typed = word.folded
    if frequency > _RARE or len(typed) < _SHORTEST_CORRECTED or not typed.isalpha() or is_unspaced(typed):
        return None
    from rapidfuzz.distance.OSA import distance

    edits = 2 if len(typed) >= _SHORTEST_WITH_TWO_TYPOS and not frequency else 1
    choices = []
    for spelling in {each for segment in catalog.segments for each in segment.vocabulary.resembling(typed, edits)}:
        folded = fold(spelling)
        # People seldom get the first letter wrong.
        if (typos := distance(typed, folded, score_cutoff=edits)) <= edits and (
            pages := catalog.frequency((folded,))
        ) > frequency * _FAR_COMMONER:
            choices.append((typos, folded[0] != typed[0], -pages, spelling))
    return min(choices)[-1] if choices else None


def suggest(catalog: Catalog, prefix: str) -> list[str]:
    """Titles that start so, then ways to end the last word: if any, those that follow the word before in a page."""
    suggestions: dict[str, str] = {}
    if prefix := prefix.lstrip():
        for suggestion in (*_titles(catalog, fold(prefix)), *_completions(catalog, prefix)):
            suggestions.setdefault(fold(suggestion), suggestion)
    return list(suggestions.values())[:_SUGGESTIONS]


def _titles(catalog: Catalog, prefix: str) -> list[str]:
    table = catalog.table
    first = bisect_left(table.by_title, prefix, key=lambda page: fold(table.entry(page).title))
    entries = takewhile(lambda entry: fold(entry.title).startswith(prefix), map(table.entry, table.by_title[first:]))
    ranked = sorted(islice(entries, 2 * _TRIED), key=lambda entry: (entry.spam, -entry.authority, len(entry.title)))
    return [entry.title for entry in ranked[:_TITLE_SUGGESTIONS]]


def _completions(catalog: Catalog, prefix: str) -> list[str]:
    words = parse(prefix, catalog.own_words).words
    if not words or words[-1].end < len(prefix):
        return []
    *earlier, last = words
    context = np.ones(len(catalog), np.bool_)
    for word in earlier:
        if word.telling:
            context &= catalog.holding(units(word.folded))

    uses: Counter[str] = Counter()
    for segment in catalog.segments:
        uses.update(segment.vocabulary.starting_with(last.folded, _TRIED))
    before = units(earlier[-1].folded) if earlier else ()
    typed = {heading(units(word.folded)) for word in earlier}
    following, elsewhere = [], []
    for spelling, count in uses.most_common(_TRIED):
        pattern = units(fold(spelling))
        if heading(pattern) not in typed and (context & catalog.holding(pattern)).any():
            elsewhere.append((-count, spelling))
            if before and (pages := catalog.frequency(before + pattern)):
                following.append((-pages, -count, spelling))
    return [prefix[: last.start] + choice[-1] for choice in (sorted(following) or sorted(elsewhere))]
