"""On one shard, this step counts the pages that match, and gives the best of them by their words or by a sort."""

from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from tantivy import Occur, Query

from gleanery.index.arrays import Floats, Integers, Records
from gleanery.index.slices import Slice
from gleanery.queries import Intent
from gleanery.search.plan import MatchSet, QueryPlan
from gleanery.search.selecting import among
from gleanery.search.shard import Shard


class Candidates(NamedTuple):
    """These are some matches, with all that it takes to rank them on a machine that has none of the index."""

    pages: Integers
    scores: Floats
    priors: Floats
    columns: Records
    vectors: Records

    @classmethod
    def of(cls, shard: Shard, pages: Integers, scores: Floats, intent: Intent) -> "Candidates":
        reader = shard.reader
        priors, columns = shard.priors(pages, intent), reader.columns.take(pages)
        return cls(pages + reader.first if reader.first else pages, scores, priors, columns, reader.vector_rows(pages))

    def take(self, places: Integers) -> "Candidates":
        return Candidates._make(field.take(places) for field in self)


class TopMatches(Struct, frozen=True):
    """These are a shard's candidates for the results, best first."""

    total: int
    candidates: Candidates
    sort_keys: Floats | None = None
    sort_texts: list[str] = []
    """What the keys stand for, if they are ranks."""
    complete: int = 0
    """How many of the pages come first because they have all that was asked for."""


def match(shard: Shard, plan: QueryPlan, selection: MatchSet, depth: int, wanted: list[int]) -> TopMatches:
    """The candidates are the best `depth` matches, and then those of some `wanted` URL keys that match too."""
    reader, selector = shard.reader, shard.selector
    if selection.condition.any_of is None:
        every = selector.pages(selection)
        return _sorted(shard, plan, every, np.ones(len(every)), depth)
    total, query_for = int(selector.count_by_set(selection).sum()), partial(selector.query, selection, plan)
    if plan.sort:
        return _sorted(shard, plan, *_arrays(reader.best(query_for, total)), depth)

    def wanted_query_for(on: Slice) -> Query:
        return Query.boolean_query([(Occur.Must, query_for(on)), (Occur.Must, among(wanted))])

    # As a rule there are enough complete matches, and the many others need never be scored.
    found = reader.best(partial(selector.complete, selection, plan), depth) if plan.complete else {}
    if (complete := len(found)) < min(depth, total):
        found |= [hit for hit in reader.best(query_for, depth).items() if hit[0] not in found][: depth - complete]
    if wanted and total > depth:
        found |= [hit for hit in reader.best(wanted_query_for, len(wanted)).items() if hit[0] not in found]
    return TopMatches(total, Candidates.of(shard, *_arrays(found), plan.intent), complete=complete)


def _arrays(scores: dict[int, float]) -> tuple[Integers, Floats]:
    return np.array([*scores], np.intp), np.array([*scores.values()])


def _sorted(shard: Shard, plan: QueryPlan, pages: Integers, words: Floats, depth: int) -> TopMatches:
    """Priors and ranks change without the text, so Tantivy does not know them, and we sort every match."""
    scores = words * shard.priors(pages, plan.intent)
    keys = shard.sort_keys.of(plan.sort)[pages] if plan.sort else scores
    near_top = (keys >= np.partition(keys, -depth)[-depth]).nonzero()[0] if len(keys) > depth else np.arange(len(keys))
    top = near_top[np.lexsort((pages[near_top], -scores[near_top], -keys[near_top]))[:depth]]
    texts = shard.sort_keys.texts(plan.sort, pages[top]) if plan.sort and plan.sort.by_text else []
    return TopMatches(len(pages), Candidates.of(shard, pages[top], scores[top], plan.intent), keys[top], texts)
