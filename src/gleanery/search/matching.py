"""On one shard, settle which pages match, and score them all by their words."""

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Floats, Integers, Mask, best
from gleanery.index.table import Table
from gleanery.queries import Order, Query
from gleanery.search.filters import filter_masks, permitted
from gleanery.search.plan import QueryPlan
from gleanery.search.scoring import intent_factor
from gleanery.search.shard import Shard
from gleanery.search.vectors import Near

_EVERY_WORD = 1.3


class Matches(Struct, frozen=True):
    total: int
    bits: bytes
    """One for each of the shard's pages: whether it matches, before facet filters."""
    peak: float
    """The best score for words."""
    pages: Integers
    """The candidates for the results that were asked for, in order of number."""
    words: Floats
    factors: Floats


def match(shard: Shard, query: Query, plan: QueryPlan, near: Near, depth: int) -> Matches:
    """The candidates are the first `depth` matches, and any that are near or must come first."""
    catalog = shard.catalog
    scores, matching = _score_words(shard, plan)
    first = catalog.own(plan.first)
    matching[catalog.own(near.very_close)] = matching[first] = True
    matching &= permitted(catalog, query, plan)
    bits = np.packbits(matching).tobytes()
    for mask in filter_masks(catalog, query.filters).values():
        matching &= mask

    pages = matching.nonzero()[0]
    words, factors = scores[pages], shard.scorer.prior[pages] * intent_factor(catalog.table, pages, plan.intent)
    is_candidate = np.zeros(len(catalog), np.bool_)
    is_candidate[pages[best(sort_keys(catalog.table, pages, words * factors, query.order), depth)]] = True
    is_candidate[catalog.own(near.pages)] = is_candidate[first] = True
    places = is_candidate[pages].nonzero()[0]
    peak = float(words.max(initial=0))
    return Matches(len(pages), bits, peak, catalog.numbers[pages[places]], words[places], factors[places])


def sort_keys(table: Table, pages: Integers, scores: Floats, order: Order) -> Floats:
    if order == "newest":
        return table.days[pages] + scores / (scores + 1)
    return table.changed_at[pages] if order == "changed" else scores


def _score_words(shard: Shard, plan: QueryPlan) -> tuple[Floats, Mask]:
    """Each page's score, and whether it holds a word or a synonym."""
    size = len(shard.catalog)
    if plan.condition.any_of is None:
        return np.ones(size), np.ones(size, np.bool_)
    scores, held = np.zeros(size), np.zeros(size, np.int16)
    for word in plan.words:
        pages, strengths = shard.scorer.strengths(word.pattern)
        scores[pages] += word.weight * strengths
        held[pages] += 1
    if len(plan.words) > 1:
        scores[held == len(plan.words)] *= _EVERY_WORD
    matching = held > 0
    for variant in plan.variants:
        pages, strengths = shard.scorer.strengths(variant.pattern)
        scores[pages] += variant.weight * strengths
        matching[pages] |= variant.pattern in plan.condition.any_of
    return scores, matching
