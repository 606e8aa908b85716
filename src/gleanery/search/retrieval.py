"""Retrieval ranks the part of the matches that was asked for.

Matches are ordered by their words, and those that have all of a short query come first. The best of them, and those
nearest in meaning, are a shortlist that is ranked again and always comes first. So there is one order of all matches,
and each page of results is a slice of it.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.arrays import Floats, Integers
from gleanery.queries import Query
from gleanery.search.matching import TopMatches, match
from gleanery.search.plan import MatchSet, QueryPlan, TextQuery
from gleanery.search.rescoring import Rescorer
from gleanery.search.shard import Collection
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
    collection: Collection, rescorer: Rescorer, query: Query, plan: QueryPlan, meaning: Floats | None
) -> Retrieved:
    keys, asked = collection.metadata.columns["key"], slice(query.offset, query.offset + query.limit)
    near, very_close = nearest(collection, plan, meaning)
    selection, wanted = plan.selection, [*near, *plan.first]
    if also := [*very_close, *plan.first]:
        selection = replace(selection, also=keys[also].tolist())
    length = min(TUNING.shortest_shortlist + TUNING.shortlist_per_word * plan.word_count, TUNING.longest_shortlist)
    # A shortlist can lose all but one of its pages as translations, and others then move up.
    depth = asked.stop + length if rescorer.has_translations else max(asked.stop, length)
    found = _merged(collection.ask(match, plan, selection, depth, keys[wanted].tolist() if wanted else []))
    pages = found.pages
    if not found.total:
        return Retrieved(0, [], selection)

    if found.sort_keys is not None:
        scores = found.scores / (plan.weight or 1)
        parts = rescorer.explain_sorted(plan, pages[asked], scores[asked]) if query.explain else None
        return Retrieved(found.total, _ranked(pages[asked], scores[asked], parts), selection)

    if wanted and len(pages) > length:
        is_later = ~np.isin(pages, wanted) & (np.arange(len(pages)) >= length)
        order, length = is_later.argsort(kind="stable"), len(pages) - int(is_later.sum())
        found = TopMatches(found.total, pages[order], found.scores[order])
    ranking = rescorer.rescore(plan, meaning, found.pages, found.scores, length, query.languages)
    if len(ranking.folded):
        selection = replace(selection, without=[*selection.without, *keys[ranking.folded].tolist()])
    top = ranking.order[asked]
    parts = rescorer.explain(plan, ranking, top) if query.explain else None
    return Retrieved(
        found.total - len(ranking.folded), _ranked(found.pages.take(top), ranking.scores.take(top), parts), selection
    )


def _merged(found: list[TopMatches]) -> TopMatches:
    """The candidates of all shards, best first."""
    if len(found) == 1:
        return found[0]
    pages, scores = np.concatenate([each.pages for each in found]), np.concatenate([each.scores for each in found])
    keys = [each.sort_keys for each in found if each.sort_keys is not None]
    is_partial = np.concatenate([np.arange(len(each.pages)) >= each.complete for each in found])
    order = np.lexsort((pages, -scores, -np.concatenate(keys) if keys else is_partial))
    total = sum(each.total for each in found)
    return TopMatches(total, pages[order], scores[order], np.concatenate(keys)[order] if keys else None)


def _ranked(pages: Integers, scores: Floats, parts: dict[str, Floats] | None) -> list[Ranked]:
    scores = scores.round(4)
    if parts is None:
        return list(map(Ranked, pages.tolist(), scores.tolist()))
    rows = ({name: round(float(part[rank]), 4) for name, part in parts.items()} for rank in range(len(pages)))
    shown = [{name: part for name, part in row.items() if part or name != "first"} for row in rows]
    return list(map(Ranked, pages.tolist(), scores.tolist(), shown))
