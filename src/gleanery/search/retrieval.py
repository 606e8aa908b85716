"""The second stage: settle the set of matches, and rank the part of it that was asked for.

Every match is scored by its words. The best of them, and those nearest in meaning, are then given further signals,
which only ever add. So there is one order of all matches, and each page of results is a slice of it.
"""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import NOTHING, Floats, Integers, Mask, best
from gleanery.index.catalog import Catalog
from gleanery.index.shortlist import Shortlist
from gleanery.queries import Query
from gleanery.search import signals
from gleanery.search.meaning import nearest, trust
from gleanery.search.narrowing import filter_masks, permitted
from gleanery.search.plan import Clause, Plan
from gleanery.search.scoring import Scorer, prior_factors

_EVERY_WORD = 1.3
_CLOSENESS = 0.9
_IN_ORDER = 0.1
_NAMING = 0.6
_FILE, _ITEM = 1.5, 1.15

_SHORTLIST = 60


class Ranked(Struct, frozen=True, array_like=True):
    page: int
    score: float
    parts: dict[str, float] | None = None


class Retrieved(Struct, frozen=True):
    total: int
    ranked: list[Ranked]
    matches: bytes
    """A bit for each page: whether it matches, before facet filters."""
    marks: list[Clause]
    """What snippets should show, weighted by rarity."""


def retrieve(catalog: Catalog, scorer: Scorer, query: Query, plan: Plan, meaning: Floats | None) -> Retrieved:
    """`meaning` is the embedding of the plan's prose."""
    by_words, matches, marks = _score_words(catalog, scorer, plan)
    if plan.like is not None:
        meaning = catalog.vector(plan.like)
    neighbours, very_close = nearest(catalog, meaning)
    matches[very_close] = matches[plan.first] = True
    matches &= permitted(catalog, query, plan)
    chosen = matches.copy()
    for mask in filter_masks(catalog, query.filters).values():
        chosen &= mask

    pages = chosen.nonzero()[0]
    ranked = []
    if query.limit and query.offset < len(pages):
        words = by_words[pages]
        words /= words.max() or 1
        scores = _Scores(words, scorer.prior[pages], _intent_factor(catalog, plan, pages))
        if plan.words and query.order == "relevance":
            places = scores.shortlist(also=pages.searchsorted(neighbours[chosen[neighbours]]))
            scores.add(places, _further_signals(catalog, plan, marks, meaning, pages[places], words[places]))
        scores.put_first(pages.searchsorted([page for page in plan.first if chosen[page]]))

        top = best(_sort_keys(catalog, query, pages, scores.totals), query.offset + query.limit)[query.offset :]
        parts = scores.explain(top, prior_factors(catalog.table, pages[top])) if query.explain else repeat(None)
        ranked = list(map(Ranked, pages[top].tolist(), scores.totals[top].tolist(), parts))
    return Retrieved(len(pages), ranked, np.packbits(matches).tobytes(), marks)


class _Scores:
    """The scores of the matches, as (words + further signals) × prior × intent, and their parts."""

    def __init__(self, words: Floats, prior: Floats, intent: Floats) -> None:
        self._words, self._intent = words, intent
        self._factors = prior * intent
        self._shortlisted = NOTHING
        self._signals: dict[str, Floats] = {}
        self._first = NOTHING
        self.totals = words * self._factors

    def shortlist(self, also: Integers) -> Integers:
        return np.array(sorted({*best(self.totals, _SHORTLIST).tolist(), *also.tolist()}))

    def add(self, places: Integers, further: dict[str, Floats]) -> None:
        self._shortlisted, self._signals = places, further
        self.totals[places] += sum(further.values()) * self._factors[places]

    def put_first(self, places: Integers) -> None:
        self._first = places
        for place in places[::-1]:
            self.totals[place] = self.totals.max() + 1

    def explain(self, places: Integers, priors: dict[str, Floats]) -> Iterator[dict[str, float] | None]:
        for rank, place in enumerate(places):
            signal = self._shortlisted == place
            parts = {"words": self._words[place]} | {name: each[signal].sum() for name, each in self._signals.items()}
            parts |= {name: each[rank] for name, each in priors.items()} | {"intent": self._intent[place]}
            yield {name: round(float(part), 4) for name, part in parts.items()} | (
                {"first": 1.0} if place in self._first else {}
            )


def _score_words(catalog: Catalog, scorer: Scorer, plan: Plan) -> tuple[Floats, Mask, list[Clause]]:
    """Each page's score for the words, whether it holds any, and each pattern's weight in this collection."""
    if plan.condition.any_of is None:
        return np.ones(len(catalog)), np.ones(len(catalog), np.bool_), []
    scores, matches, marks = np.zeros(len(catalog)), np.zeros(len(catalog), np.bool_), []
    words_held, words_known = np.zeros(len(catalog), np.int16), 0
    for number, clause in enumerate((*plan.words, *plan.variants)):
        pages, strengths, rarity = scorer.score(clause.pattern)
        scores[pages] += strengths * (clause.weight * rarity)
        if len(pages) and clause.pattern in plan.condition.any_of:
            matches[pages] = True
            marks.append(Clause(clause.pattern, clause.weight * rarity))
            if number < len(plan.words) > 1:
                words_held[pages] += 1
                words_known += 1
    if words_known > 1:
        scores[words_held == words_known] *= _EVERY_WORD
    return scores, matches, marks


def _further_signals(
    catalog: Catalog, plan: Plan, marks: list[Clause], meaning: Floats | None, pages: Integers, words: Floats
) -> dict[str, Floats]:
    shortlist = Shortlist(catalog, pages)
    found: dict[str, Floats] = {}
    if meaning is not None:
        found["meaning"] = trust(catalog).weight * np.maximum(shortlist.cosines(meaning), 0)
    if plan.sequence:
        found["title"] = _NAMING * signals.naming(shortlist, plan.sequence)
    if len(plan.sequence) > 1:
        found["phrase"] = _IN_ORDER * signals.in_order(shortlist, plan.sequence)
        typed = {clause.pattern for clause in plan.words}
        if len(weights := {mark.pattern: mark.weight for mark in marks if mark.pattern in typed}) > 1:
            found["closeness"] = _CLOSENESS * signals.closeness(shortlist, weights)
    found["feedback"] = trust(catalog).feedback * signals.feedback(shortlist, words + sum(found.values()))
    return found


def _intent_factor(catalog: Catalog, plan: Plan, pages: Integers) -> Floats:
    """Someone who wants to get something is shown files first, then pages of single items."""
    if plan.intent != "transactional":
        return np.ones(len(pages))
    return np.where(catalog.table.is_file[pages], _FILE, np.where(catalog.table.has_attributes[pages], _ITEM, 1.0))


def _sort_keys(catalog: Catalog, query: Query, pages: Integers, scores: Floats) -> Floats:
    if query.order == "newest":
        return catalog.table.days[pages] + scores / (scores + 1)
    return catalog.table.changed_at[pages] if query.order == "changed" else scores
