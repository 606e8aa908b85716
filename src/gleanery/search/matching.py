"""On one shard, this step counts the pages that match, and gives the best of them by their words or by a sort."""

import numpy as np
from msgspec import Struct
from tantivy import Occur, Query

from gleanery.index.arrays import Floats, Integers
from gleanery.index.reader import holding
from gleanery.search.plan import MatchSet, QueryPlan
from gleanery.search.selecting import among
from gleanery.search.shard import Shard


class TopMatches(Struct, frozen=True):
    """These are a shard's candidates for the results, best first."""

    total: int
    pages: Integers
    scores: Floats
    sort_keys: Floats | None = None


def match(shard: Shard, plan: QueryPlan, selection: MatchSet, depth: int, wanted: list[int]) -> TopMatches:
    """The candidates are the best `depth` matches, and then those of some `wanted` URL keys that match too."""
    reader = shard.reader
    ranking = [reader.scoring(*clause) for clause in plan.evidence]
    ranking += [Query.const_score_query(holding(pattern), weight) for pattern, weight in plan.bonuses]
    query = shard.selector.query(selection, ranking)
    if plan.hints:
        hints = [(Occur.Should, reader.scoring(*clause)) for clause in plan.hints]
        query = Query.boolean_query([(Occur.Must, query), *hints])
    if selection.condition.any_of is None:
        every = shard.selector.pages(selection).nonzero()[0]
        return _sorted(shard, plan, every, np.ones(len(every)), depth)
    if plan.sort:
        _, pages, scores = reader.search(query)
        return _sorted(shard, plan, np.array(pages, np.intp), np.array(scores), depth)
    total, pages, scores = reader.search(query, depth)
    if wanted and total > depth:
        both = Query.boolean_query([(Occur.Must, query), (Occur.Must, among(wanted))])
        found = dict(zip(pages, scores, strict=True))
        for page, score in zip(*reader.search(both, len(wanted))[1:], strict=True):
            found.setdefault(page, score)
        pages, scores = list(found), list(found.values())
    return TopMatches(total, np.array(pages, np.intp), np.array(scores))


def _sorted(shard: Shard, plan: QueryPlan, pages: Integers, words: Floats, depth: int) -> TopMatches:
    """Priors and ranks change without the text, so Tantivy does not know them, and we sort every match."""
    scores = words * shard.priors.of(pages, plan.intent)
    keys = shard.sort_keys.of(plan.sort)[pages] if plan.sort else scores
    near_top = (keys >= np.partition(keys, -depth)[-depth]).nonzero()[0] if len(keys) > depth else np.arange(len(keys))
    top = near_top[np.lexsort((pages[near_top], -scores[near_top], -keys[near_top]))[:depth]]
    return TopMatches(len(pages), pages[top], scores[top], keys[top])
