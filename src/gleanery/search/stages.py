"""A search runs in stages. What goes in and comes out of each can be sent by `wire`, and run on another machine."""

from gleanery.index.arrays import Floats
from gleanery.queries import Hit, Query, Results
from gleanery.search import retrieval, vectors
from gleanery.search.facets import FacetCounts, count_facets
from gleanery.search.limits import check
from gleanery.search.plan import Marks, QueryPlan
from gleanery.search.planner import Planner
from gleanery.search.rescoring import AddressWeights
from gleanery.search.retrieval import Ranked, Retrieved
from gleanery.search.shard import Collection
from gleanery.search.snippets import make_hits


class Stages:
    """These are the stages of one search."""

    def __init__(
        self, collection: Collection, planner: Planner, weights: AddressWeights, snapshot: str, facet_values: int
    ) -> None:
        self.collection = collection
        self._planner, self._weights = planner, weights
        self._snapshot, self._facet_values = snapshot, facet_values

    def plan(self, query: Query) -> QueryPlan:
        """Raises `QueryError` if the query is past a limit."""
        check(query)
        return self._planner.plan(self.collection, query)

    def embed(self, plan: QueryPlan) -> Floats | None:
        return vectors.embed(self.collection, plan)

    def retrieve(self, query: Query, plan: QueryPlan, vector: Floats | None) -> Retrieved:
        return retrieval.retrieve(self.collection, self._weights, query, plan, vector)

    def facets(self, found: Retrieved) -> FacetCounts:
        return count_facets(self.collection, found, self._facet_values)

    def snippets(self, ranked: list[Ranked], marks: Marks) -> list[Hit]:
        hits = self.collection.gather(make_hits, ranked, marks)
        return [hits[each.page] for each in ranked if each.page in hits]

    def results(self, plan: QueryPlan, found: Retrieved, hits: list[Hit], counts: FacetCounts) -> Results:
        return Results(
            total=found.total,
            hits=hits,
            facets=counts.facets,
            ranges=counts.ranges,
            excluded=plan.excluded,
            snapshot=self._snapshot,
            intent=plan.intent,
            correction=plan.correction,
            corrected=plan.corrected,
            related=plan.related,
            partial=self.collection.partial,
        )
