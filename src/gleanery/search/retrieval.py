"""Rank the part of the matches that was asked for. A score is (words + signals) × prior × intent.

Every match is scored by its words. The best of them, and those nearest in meaning, are then given further signals,
which only ever add. So there is one order of all matches, and each page of results is a slice of it.
"""

from collections.abc import Iterable
from itertools import repeat

import numpy as np
from msgspec import Struct

from gleanery.index.arrays import NOTHING, Floats, Integers, best
from gleanery.index.directory import Directory
from gleanery.queries import Query
from gleanery.search.matching import Matches, match, sort_keys
from gleanery.search.plan import QueryPlan
from gleanery.search.scoring import intent_factor, prior_factors
from gleanery.search.shard import Collection
from gleanery.search.signals import feedback, gather
from gleanery.search.vectors import Near, nearest, trust

_SHORTLIST_PER_WORD = 30
"""With more words there are more pages that hold them all, but far apart."""
_LONGEST_SHORTLIST = 150


class Ranked(Struct, frozen=True, array_like=True):
    page: int
    score: float
    parts: dict[str, float] | None = None


class Retrieved(Struct, frozen=True):
    total: int
    ranked: list[Ranked]
    matches: dict[int, bytes]
    """Each shard's `Matches.bits`."""


def retrieve(collection: Collection, query: Query, plan: QueryPlan, meaning: Floats | None) -> Retrieved:
    near, end = nearest(collection, plan, meaning), query.offset + query.limit
    depth = max(end, _shortlist_length(plan))
    found = collection.ask_each(lambda _, shard: shard.run(match, query, plan, near, depth))
    total, ranked = sum(each.total for each in found.values()), []
    if query.limit and query.offset < total:
        ranking = _Ranking(list(found.values()))
        if query.order == "relevance":
            if plan.prose or plan.like is not None:
                ranking.add_signals(collection, plan, meaning, near)
            ranking.put_first(plan.first)
            keys: Floats = ranking.scores
        else:
            keys = sort_keys(collection.directory.table, ranking.pages, ranking.unscaled, query.order)
        top = best(keys, end)[query.offset :]
        parts = ranking.explain(collection.directory, plan, top) if query.explain else repeat(None)
        ranked = list(map(Ranked, ranking.pages[top].tolist(), ranking.scores[top].tolist(), parts))
    return Retrieved(total, ranked, {place: each.bits for place, each in found.items()})


def _shortlist_length(plan: QueryPlan) -> int:
    return min(_SHORTLIST_PER_WORD * max(len(plan.words), 1), _LONGEST_SHORTLIST)


class _Ranking:
    """The candidates of all shards, in order of number, and their scores."""

    def __init__(self, found: list[Matches]) -> None:
        pages = np.concatenate([each.pages for each in found])
        order = pages.argsort()
        words = np.concatenate([each.words for each in found])[order]
        peak = max(each.peak for each in found) or 1

        self.pages = pages[order]
        self._words = words / peak
        self._factors = np.concatenate([each.factors for each in found])[order]
        self.unscaled = words * self._factors
        """The scores by which the shards chose their candidates."""
        self.scores = self.unscaled / peak
        self._examined = NOTHING
        self._signals: dict[str, Floats] = {}

    def add_signals(self, collection: Collection, plan: QueryPlan, meaning: Floats | None, near: Near) -> None:
        chosen = (self.pages[:, None] == near.pages).any(axis=1)
        chosen[best(self.unscaled, _shortlist_length(plan))] = True
        if evidence := gather(collection, plan, meaning, self.pages[chosen]):
            self._examined = places = self.pages.searchsorted(evidence.pages)
            added = sum(evidence.signals.values())
            likeness = trust(collection.directory).feedback * feedback(evidence, self._words[places] + added)
            self._signals = evidence.signals | {"feedback": likeness}
            self.scores[places] += (added + likeness) * self._factors[places]

    def put_first(self, pages: list[int]) -> None:
        for page in reversed(pages):
            self.scores[self.pages == page] = self.scores.max() + 1

    def explain(self, directory: Directory, plan: QueryPlan, places: Integers) -> Iterable[dict[str, float] | None]:
        pages = self.pages[places]
        factors = prior_factors(directory, pages) | {"intent": intent_factor(directory.table, pages, plan.intent)}
        for rank, place in enumerate(places):
            parts = {"words": self._words[place]}
            parts |= {name: signal[self._examined == place].sum() for name, signal in self._signals.items()}
            parts |= {name: factor[rank] for name, factor in factors.items()}
            if pages[rank] in plan.first:
                parts["first"] = 1
            yield {name: round(float(part), 4) for name, part in parts.items()}
