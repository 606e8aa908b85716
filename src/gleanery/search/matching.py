"""On one shard, this step counts the pages that match, and gives the best of them by their words or by a sort."""

import numpy as np
from msgspec import Struct
from tantivy import Occur, Query

from gleanery.index import bitmaps
from gleanery.index.arrays import Floats, Integers
from gleanery.search.plan import MatchSet, QueryPlan
from gleanery.search.selecting import among
from gleanery.search.shard import Shard


class TopMatches(Struct, frozen=True):
    """These are a shard's candidates for the results, best first."""

    total: int
    pages: Integers
    scores: Floats
    sort_keys: Floats | None = None
    complete: int = 0
    """How many of the pages come first because they have all that was asked for."""


def match(shard: Shard, plan: QueryPlan, selection: MatchSet, depth: int, wanted: list[int]) -> TopMatches:
    """The candidates are the best `depth` matches, and then those of some `wanted` URL keys that match too."""
    reader, selector = shard.reader, shard.selector
    matches = selector.pages(selection)
    if selection.condition.any_of is None:
        every = bitmaps.members(matches)
        return _sorted(shard, plan, every, np.ones(len(every)), depth)
    total = bitmaps.size(matches)
    if plan.sort:
        pages, scores = reader.search(selector.query(selection, plan), total)
        return _sorted(shard, plan, np.array(pages, np.intp), np.array(scores), depth)

    # As a rule there are enough complete matches, and the many others need never be scored.
    pages, scores = reader.search(selector.complete(selection, plan), depth) if plan.complete else ([], [])
    if (complete := len(pages)) < min(depth, total) or wanted:
        query, found = selector.query(selection, plan), dict(zip(pages, scores, strict=True))
        found |= [each for each in zip(*reader.search(query, depth), strict=True) if each[0] not in found][
            : depth - complete
        ]
        if wanted and total > depth:
            both = Query.boolean_query([(Occur.Must, query), (Occur.Must, among(wanted))])
            found |= [each for each in zip(*reader.search(both, len(wanted)), strict=True) if each[0] not in found]
        pages, scores = list(found), list(found.values())
    return TopMatches(total, np.array(pages, np.intp), np.array(scores), complete=complete)


def _sorted(shard: Shard, plan: QueryPlan, pages: Integers, words: Floats, depth: int) -> TopMatches:
    """Priors and ranks change without the text, so Tantivy does not know them, and we sort every match."""
    scores = words * shard.priors.of(pages, plan.intent)
    keys = shard.sort_keys.of(plan.sort)[pages] if plan.sort else scores
    near_top = (keys >= np.partition(keys, -depth)[-depth]).nonzero()[0] if len(keys) > depth else np.arange(len(keys))
    top = near_top[np.lexsort((pages[near_top], -scores[near_top], -keys[near_top]))[:depth]]
    return TopMatches(len(pages), pages[top], scores[top], keys[top])
