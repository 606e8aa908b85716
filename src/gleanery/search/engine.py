"""The engine answers searches from one snapshot."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from gleanery.index.arrays import Integers
from gleanery.index.metadata import IndexMetadata
from gleanery.index.reader import IndexReader
from gleanery.queries import Count, Hit, Query, Results
from gleanery.records import Entry
from gleanery.search.facets import count_values
from gleanery.search.filters import known_name
from gleanery.search.limits import check
from gleanery.search.options import SearchOptions
from gleanery.search.plan import Marks
from gleanery.search.planner import Planner
from gleanery.search.rescoring import Rescorer
from gleanery.search.retrieval import Ranked
from gleanery.search.scoring import Priors
from gleanery.search.shard import Collection, RunsSteps, Shard, ShardError
from gleanery.search.stages import Stages
from gleanery.search.suggestions import suggest
from gleanery.structure import Structure

_MAX_FACET_VALUES = 200


class Engine:
    """An engine never writes to its folder, goes on working if that is deleted, and can be used from many threads."""

    def __init__(self, folder: Path, snapshot: str, options: SearchOptions, shards: Sequence[RunsSteps] = ()) -> None:
        """Given `shards`, it reads no postings or texts itself."""
        self.snapshot = snapshot
        self._options = options
        if shards:
            self._metadata, self._shards = IndexMetadata(folder), shards
        else:
            self._metadata = reader = IndexReader(folder)
            self._shards = [Shard(reader)]
        self._planner = Planner(self._metadata, options)
        self._rescorer = Rescorer(self._metadata, Priors(self._metadata), options.weights)
        self._memory: dict[object, object] = {}

    def __len__(self) -> int:
        return len(self._metadata)

    @property
    def is_remote(self) -> bool:
        """A call may wait for another machine."""
        return not isinstance(self._shards[0], Shard)

    def search(self, query: Query) -> Results:
        """Raises `QueryError` if the query is past a limit, or names a filter or a sort that there is not."""
        stages = self.stages()
        plan = stages.plan(query)
        found = stages.retrieve(query, plan, stages.embed(plan))
        return stages.results(plan, found, stages.snippets(found.ranked, plan.marks), stages.facets(found))

    def stages(self) -> Stages:
        """The parts of one search, for a caller that runs some of them elsewhere."""
        return Stages(self._collection(), self._planner, self._rescorer, self.snapshot, self._options.facet_values)

    def facet_values(self, query: Query, name: str, containing: str = "") -> list[Count]:
        """More values of one facet than `search` gives, or those that hold some text."""
        stages, name = self.stages(), known_name(name, self._metadata.facets, "filter")
        plan = stages.plan(query)
        found = stages.retrieve(replace(query, limit=0), plan, stages.embed(plan))
        return count_values(stages.collection, found, name, containing)[:_MAX_FACET_VALUES]

    def suggest(self, prefix: str) -> list[str]:
        """Searches that start as this one does, and find something."""
        check(Query(prefix))
        return suggest(self._collection(), prefix)

    def page(self, url: str) -> tuple[Entry, str] | None:
        """The searchable page at a URL, and its text."""
        found = self.structured_page(url)
        return found and found[:2]

    def structured_page(self, url: str) -> tuple[Entry, str, Structure] | None:
        number = self._metadata.find(url)
        return None if number is None else self._page(number)

    def pages(self) -> Iterator[tuple[Entry, str]]:
        """Every searchable page and its text, in order of URL."""
        return ((entry, text) for entry, text, _ in self.structured_pages())

    def structured_pages(self) -> Iterator[tuple[Entry, str, Structure]]:
        numbers = self._metadata.live.nonzero()[0].tolist()
        return map(self._page, sorted(numbers, key=lambda number: self._metadata.entry(number).url))

    def hits(self, keys: Integers) -> list[Hit]:
        """Searchable pages by their URL keys, each with its opening words and scored by its relevance."""
        relevance = self._metadata.columns["relevance"]
        ranked = [Ranked(page, relevance.item(page)) for page in self._metadata.pages_of(keys).tolist()]
        hits = self.stages().snippets(ranked, Marks())
        if len(hits) < len(ranked):
            raise ShardError("A shard that holds some of these pages does not answer. Try again later.")
        return hits

    def _collection(self) -> Collection:
        return Collection(self._metadata, self._shards, self._memory)

    def _page(self, number: int) -> tuple[Entry, str, Structure]:
        content = self._collection().content(number)
        return self._metadata.entry(number), content.text, content.structure
