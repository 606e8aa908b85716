"""One search, stage by stage. What goes in and comes out of each can be sent by `wire`, and run on another machine."""

from gleanery.index.arrays import Floats
from gleanery.queries import Count, Filters, Hit, Query, Results
from gleanery.search import retrieval, vectors
from gleanery.search.facets import count_facets
from gleanery.search.limits import check
from gleanery.search.plan import Clause, QueryPlan
from gleanery.search.planner import Planner
from gleanery.search.retrieval import Ranked, Retrieved
from gleanery.search.shard import Collection
from gleanery.search.snippets import make_hits


class Stages:
    def __init__(self, collection: Collection, planner: Planner, snapshot: str, facet_values: int) -> None:
        self.collection = collection
        self._planner, self._snapshot, self._facet_values = planner, snapshot, facet_values

    def plan(self, query: Query) -> QueryPlan:
        """Raises `QueryError` if the query is past a limit."""
        check(query)
        return self._planner.plan(self.collection, query)

    def embed(self, plan: QueryPlan) -> Floats | None:
        return vectors.embed(self.collection, plan)

    def retrieve(self, query: Query, plan: QueryPlan, vector: Floats | None) -> Retrieved:
        return retrieval.retrieve(self.collection, query, plan, vector)

    def facets(self, found: Retrieved, filters: Filters) -> dict[str, list[Count]]:
        return count_facets(self.collection, found, filters, self._facet_values)

    def snippets(self, ranked: list[Ranked], marks: list[Clause]) -> list[Hit]:
        hits = {page: hit for here in self.collection.ask(make_hits, ranked, marks) for page, hit in here.items()}
        return [hits[each.page] for each in ranked if each.page in hits]

    def results(self, plan: QueryPlan, found: Retrieved, hits: list[Hit], facets: dict[str, list[Count]]) -> Results:
        return Results(
            total=found.total,
            hits=hits,
            facets=facets,
            snapshot=self._snapshot,
            intent=plan.intent,
            correction=plan.correction,
            corrected=plan.corrected,
            related=plan.related,
            partial=self.collection.partial,
        )
