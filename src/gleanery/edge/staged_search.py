"""A staged search is a value that passes through its stages, so that any run of them can be done on another machine."""

from time import perf_counter
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.arrays import Floats
from gleanery.queries import Hit, Query, Results
from gleanery.search.facets import FacetCounts
from gleanery.search.plan import QueryPlan
from gleanery.search.retrieval import Retrieved
from gleanery.search.stages import Stages

Stage = Literal["embed", "retrieve", "facets", "snippets"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Work(Struct, frozen=True, array_like=True):
    """Work is a search part of the way through. Each stage drops what no later one needs, so that less travels."""

    query: Query
    plan: QueryPlan
    vector: Floats | None = None
    found: Retrieved = Retrieved()
    facets: FacetCounts = FacetCounts()
    hits: list[Hit] = []


class Done(Struct, frozen=True, array_like=True):
    """This is the work after some stages, and the time that they took."""

    work: Work
    seconds: list[float]
    """For each stage that was run."""


class StagedSearch:
    """The edge and the origin both run stages through this, and so through the functions that `serve` runs."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    def start(self, query: Query) -> Work:
        return Work(query, self._stages.plan(query))

    def advance(self, work: Work, stages: tuple[Stage, ...]) -> Done:
        seconds = []
        for stage in stages:
            start = perf_counter()
            work = self._run(stage, work)
            seconds.append(perf_counter() - start)
        return Done(work, seconds)

    def finish(self, work: Work) -> Results:
        return self._stages.results(work.plan, work.found, work.hits, work.facets)

    def _run(self, stage: Stage, work: Work) -> Work:
        match stage:
            case "embed":
                return replace(work, vector=self._stages.embed(work.plan))
            case "retrieve":
                return replace(work, found=self._stages.retrieve(work.query, work.plan, work.vector), vector=None)
            case "facets":
                facets = self._stages.facets(work.found)
                return replace(work, facets=facets, found=Retrieved(work.found.total, work.found.ranked))
            case "snippets":
                hits = self._stages.snippets(work.found.ranked, work.plan.marks)
                return replace(work, hits=hits, found=replace(work.found, ranked=[]))
