"""Retrieval ranks the part of the matches that was asked for.

Matches are ordered by their words, and those that have all of a short query come first. The best of them, and those
nearest in meaning, are a shortlist that is ranked again and always comes first. So there is one order of all matches,
and each page of results is a slice of it.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.arrays import Floats, Integers, isin
from gleanery.queries import Query
from gleanery.search.matching import Candidates, TopMatches, match
from gleanery.search.plan import MatchSet, QueryPlan, Sort, TextQuery
from gleanery.search.rescoring import AddressWeights, Rescorer
from gleanery.search.shard import Collection
from gleanery.search.sorting import keys_of_texts
from gleanery.search.tuning import TUNING
from gleanery.search.vectors import nearest


class Ranked(Struct, frozen=True, array_like=True):
    """A ranked page has its score, and the parts of that if they were asked for."""

    page: int
    score: float
    parts: dict[str, float] | None = None


class Retrieved(Struct, frozen=True):
    """What was retrieved is one slice of the results, and the selection that gives them all."""

    total: int = 0
    ranked: list[Ranked] = []
    selection: MatchSet = MatchSet(TextQuery(None))


def retrieve(
    collection: Collection, weights: AddressWeights, query: Query, plan: QueryPlan, meaning: Floats | None
) -> Retrieved:
    rescorer, asked = Rescorer(collection, weights, plan), slice(query.offset, query.offset + query.limit)
    near, very_close = nearest(collection, plan, meaning)
    selection, wanted = plan.selection, [*near, *plan.first]
    if also := [*very_close, *plan.first]:
        selection = replace(selection, also=also)
    length = min(TUNING.shortest_shortlist + TUNING.shortlist_per_word * plan.word_count, TUNING.longest_shortlist)
    # A shortlist can lose all but one of its pages as translations, and others then move up.
    depth = asked.stop + length if collection.overview.has_translations else max(asked.stop, length)
    if not (replies := [reply for reply in collection.ask(match, plan, selection, depth, wanted) if reply.total]):
        return Retrieved(0, [], selection)
    total, found = sum([reply.total for reply in replies]), _merged(replies, plan.sort)

    if replies[0].sort_keys is not None:
        shown = found.take(np.arange(len(found.pages))[asked])
        scores = shown.scores / (plan.weight or 1)
        parts = rescorer.explain_sorted(shown, scores) if query.explain else None
        return Retrieved(total, _ranked(shown.pages, scores, parts), selection)

    if wanted and len(found.pages) > length:
        is_later = ~isin(found.columns["key"], wanted) & (np.arange(len(found.pages)) >= length)
        found, length = found.take(is_later.argsort(kind="stable")), len(is_later) - int(is_later.sum())
    ranking = rescorer.rescore(meaning, found, length, query.languages)
    if len(ranking.folded):
        selection = replace(selection, without=[*selection.without, *found.columns["key"][ranking.folded].tolist()])
    top = ranking.order[asked]
    parts = rescorer.explain(found, ranking, top) if query.explain else None
    ranked = _ranked(found.pages.take(top), ranking.scores.take(top), parts)
    return Retrieved(total - len(ranking.folded), ranked, selection)


def _merged(replies: list[TopMatches], sort: Sort | None) -> Candidates:
    """The candidates of all shards, best first."""
    if len(replies) == 1:
        return replies[0].candidates
    found = Candidates._make(map(np.concatenate, zip(*(reply.candidates for reply in replies), strict=True)))
    if sort and sort.by_text:
        keys = keys_of_texts([text for reply in replies for text in reply.sort_texts], sort)
    elif given := [reply.sort_keys for reply in replies if reply.sort_keys is not None]:
        keys = np.concatenate(given)
    else:
        keys = np.concatenate([np.arange(len(each.candidates.pages)) < each.complete for each in replies], dtype=float)
    return found.take(np.lexsort((found.pages, -found.scores, -keys)))


def _ranked(pages: Integers, scores: Floats, parts: dict[str, Floats] | None) -> list[Ranked]:
    scores = scores.round(4)
    if parts is None:
        return list(map(Ranked, pages.tolist(), scores.tolist()))
    rows = ({name: round(float(part[rank]), 4) for name, part in parts.items()} for rank in range(len(pages)))
    shown = [{name: part for name, part in row.items() if part or name != "first"} for row in rows]
    return list(map(Ranked, pages.tolist(), scores.tolist(), shown))
