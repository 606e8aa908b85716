"""Suggest searches while a person types. Each one finds something."""

from bisect import bisect_left
from collections import Counter
from itertools import islice, takewhile

import numpy as np

from gleanery.index.analysis import Pattern, units
from gleanery.index.lexicon import heading
from gleanery.index.table import Table
from gleanery.search.shard import Collection, Shard
from gleanery.search.syntax import parse
from gleanery.words import STOP_WORDS, fold

_SUGGESTIONS = 8
_TITLES = 4
_TITLES_TRIED = 80
_WORDS_TRIED = 40


def suggest(collection: Collection, prefix: str) -> list[str]:
    """Titles that start so, then ways to end the last word: if any, those that follow the word before in a page."""
    suggestions: dict[str, str] = {}
    if prefix := prefix.lstrip():
        for suggestion in (*_titles(collection.directory.table, fold(prefix)), *_completed(collection, prefix)):
            suggestions.setdefault(fold(suggestion), suggestion)
    return list(suggestions.values())[:_SUGGESTIONS]


def completions(shard: Shard, prefix: str, context: list[Pattern]) -> dict[str, int]:
    """Common words that start so and share a page with all of the context, and how often they are used."""
    catalog = shard.catalog
    pages = np.ones(len(catalog), np.bool_)
    for pattern in context:
        pages &= catalog.holding(pattern)
    uses: Counter[str] = Counter()
    for segment in catalog.segments.values():
        uses.update(segment.vocabulary.starting_with(prefix, _WORDS_TRIED))
    common = uses.most_common(_WORDS_TRIED)
    return {spelling: count for spelling, count in common if (pages & catalog.holding(units(fold(spelling)))).any()}


def _titles(table: Table, prefix: str) -> list[str]:
    first = bisect_left(table.by_title, prefix, key=lambda page: fold(table.entry(page).title))
    entries = takewhile(lambda entry: fold(entry.title).startswith(prefix), map(table.entry, table.by_title[first:]))
    ranked = sorted(islice(entries, _TITLES_TRIED), key=lambda entry: (entry.spam, -entry.authority, len(entry.title)))
    return [entry.title for entry in ranked[:_TITLES]]


def _completed(collection: Collection, prefix: str) -> list[str]:
    words = parse(prefix, collection.directory.own_words).words
    if not words or words[-1].end < len(prefix):
        return []
    *earlier, last = words
    uses: Counter[str] = Counter()
    for found in collection.ask(completions, last.folded, [units(word.folded) for word in earlier if word.telling]):
        uses.update(found)
    typed = {heading(units(word.folded)) for word in earlier}
    spellings = [spelling for spelling, _ in uses.most_common() if heading(units(fold(spelling))) not in typed]
    spellings = [spelling for spelling in spellings if spelling not in STOP_WORDS] or spellings
    if earlier:
        pairs = [units(earlier[-1].folded) + units(fold(spelling)) for spelling in spellings]
        following = +Counter(dict(zip(spellings, collection.frequencies(pairs), strict=True)))
        spellings = [spelling for spelling, _ in following.most_common()] or spellings
    return [prefix[: last.start] + spelling for spelling in spellings]
