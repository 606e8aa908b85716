"""Answer searches from one snapshot."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from gleanery.index.catalog import Catalog
from gleanery.index.directory import Directory
from gleanery.queries import Count, Hit, Query, Results
from gleanery.records import Entry
from gleanery.search.facets import count_values
from gleanery.search.limits import check
from gleanery.search.options import SearchOptions
from gleanery.search.planner import Planner
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Collection, RunsSteps, Shard, ShardError
from gleanery.search.stages import Stages
from gleanery.search.suggestions import suggest

_MAX_FACET_VALUES = 200


class Engine:
    """It never writes to its folder, goes on working if that is deleted, and is safe to use from many threads."""

    def __init__(self, folder: Path, snapshot: str, options: SearchOptions, shards: Sequence[RunsSteps] = ()) -> None:
        """Given `shards`, it opens no segment itself."""
        self.snapshot = snapshot
        self._options = options
        if shards:
            self._directory, self._shards = Directory(folder), shards
        else:
            self._directory = catalog = Catalog(folder)
            self._shards = [Shard(catalog)]
        self._planner = Planner(self._directory, options)

    def __len__(self) -> int:
        return len(self._directory)

    @property
    def is_remote(self) -> bool:
        """A call may wait for another machine."""
        return not isinstance(self._shards[0], Shard)

    def search(self, query: Query) -> Results:
        """Raises `QueryError` if the query is past a limit."""
        stages = self.stages()
        plan = stages.plan(query)
        found = stages.retrieve(query, plan, stages.embed(plan))
        hits, facets = stages.snippets(found.ranked, plan.marks), stages.facets(found, query.filters)
        return stages.results(plan, found, hits, facets)

    def stages(self) -> Stages:
        """The parts of one search, for a caller that runs some of them elsewhere."""
        return Stages(self._collection(), self._planner, self.snapshot, self._options.facet_values)

    def facet_values(self, query: Query, name: str, containing: str = "") -> list[Count]:
        """More values of one facet than `search` gives, or those that hold some text."""
        stages = self.stages()
        plan = stages.plan(query)
        found = stages.retrieve(replace(query, limit=0), plan, stages.embed(plan))
        return count_values(stages.collection, found, query.filters, name, containing)[:_MAX_FACET_VALUES]

    def suggest(self, prefix: str) -> list[str]:
        """Searches that start as this one does, and find something."""
        check(Query(prefix))
        return suggest(self._collection(), prefix)

    def page(self, url: str) -> tuple[Entry, str] | None:
        """The searchable page at a URL, and its text."""
        number = self._directory.find(url)
        return None if number is None else self._page(number)

    def pages(self) -> Iterator[tuple[Entry, str]]:
        """Every searchable page and its text, in order of URL."""
        return map(self._page, range(len(self)))

    def hits(self, numbers: Iterable[int]) -> list[Hit]:
        """Pages by their places in `pages`, each with its opening words and scored by its relevance."""
        ranked = [Ranked(int(page), self._directory.table.relevance.item(page)) for page in numbers]
        hits = self.stages().snippets(ranked, marks=[])
        if len(hits) < len(ranked):
            raise ShardError("A shard that holds some of these pages does not answer. Try again later.")
        return hits

    def _collection(self) -> Collection:
        return Collection(self._directory, self._shards)

    def _page(self, number: int) -> tuple[Entry, str]:
        return self._directory.table.entry(number), self._collection().text(number)
