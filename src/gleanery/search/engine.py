"""The engine answers searches from one snapshot."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from gleanery.index.arrays import Integers
from gleanery.index.overview import Overview
from gleanery.index.reader import IndexReader
from gleanery.queries import Count, Hit, Query, Results
from gleanery.records import Entry
from gleanery.search import stored
from gleanery.search.facets import count_values
from gleanery.search.filters import known_name
from gleanery.search.limits import check
from gleanery.search.options import SearchOptions
from gleanery.search.plan import Marks
from gleanery.search.planner import Planner
from gleanery.search.rescoring import AddressWeights
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Collection, RunsSteps, Shard
from gleanery.search.stages import Stages
from gleanery.search.suggestions import suggest
from gleanery.structure import Structure

_MAX_FACET_VALUES = 200
_PAGES_AT_ONCE = 16


class Engine:
    """An engine never writes to its folder, goes on working if that is deleted, and can be used from many threads."""

    def __init__(self, folder: Path, snapshot: str, options: SearchOptions, shards: Sequence[RunsSteps] = ()) -> None:
        """Given `shards`, it needs none of the segments itself."""
        self.snapshot = snapshot
        self._options = options
        if shards:
            self._overview, self._shards = Overview(folder), shards
        else:
            reader = IndexReader(folder)
            self._overview, self._shards = reader.overview, [Shard(reader)]
        self._planner, self._weights = Planner(self._overview, options), AddressWeights(options.weights)
        self._memory: dict[object, object] = {}

    def __len__(self) -> int:
        return len(self._overview)

    @property
    def is_remote(self) -> bool:
        """A call may wait for another machine."""
        return not isinstance(self._shards[0], Shard)

    def lease(self) -> None:
        """Call this before a long read, so that shard servers keep the snapshot while later ones are published."""
        for shard in self._shards:
            shard.lease()

    def search(self, query: Query) -> Results:
        """Raises `QueryError` if the query is past a limit, or names a filter or a sort that there is not."""
        stages = self.stages()
        plan = stages.plan(query)
        found = stages.retrieve(query, plan, stages.embed(plan))
        return stages.results(plan, found, stages.snippets(found.ranked, plan.marks), stages.facets(found))

    def stages(self) -> Stages:
        """The parts of one search, for a caller that runs some of them elsewhere."""
        return Stages(self._collection(), self._planner, self._weights, self.snapshot, self._options.facet_values)

    def facet_values(self, query: Query, name: str, containing: str = "") -> list[Count]:
        """More values of one facet than `search` gives, or those that hold some text."""
        stages, name = self.stages(), known_name(name, self._overview.facets, "filter")
        plan = stages.plan(query)
        found = stages.retrieve(replace(query, limit=0), plan, stages.embed(plan))
        counts = count_values(stages.collection, found, name, containing)
        stored.require_all(stages.collection)
        return counts[:_MAX_FACET_VALUES]

    def suggest(self, prefix: str) -> list[str]:
        """Searches that start as this one does, and find something."""
        check(Query(prefix))
        suggestions = suggest(collection := self._collection(), prefix)
        stored.require_all(collection)
        return suggestions

    def page(self, url: str) -> tuple[Entry, str] | None:
        """The searchable page at a URL, and its text."""
        found = self.structured_page(url)
        return found and found[:2]

    def structured_page(self, url: str) -> tuple[Entry, str, Structure] | None:
        found = stored.stored_page(self._collection(), url)
        return (found.entry, found.content.text, found.content.structure) if found else None

    def pages(self) -> Iterator[tuple[Entry, str]]:
        """Every searchable page and its text: in order of URL, unless they come from other machines."""
        return ((entry, text) for entry, text, _ in self.structured_pages())

    def structured_pages(self) -> Iterator[tuple[Entry, str, Structure]]:
        self.lease()
        collection = self._collection()
        numbers: Sequence[int] = range(sum(segment.rows for segment in self._overview.header.segments))
        if isinstance(shard := self._shards[0], Shard):
            numbers = sorted(shard.reader.own.nonzero()[0].tolist(), key=lambda page: shard.reader.entry(page).url)
        for start in range(0, len(numbers), _PAGES_AT_ONCE):
            found = collection.gather(stored.stored_pages, some := [*numbers[start : start + _PAGES_AT_ONCE]])
            stored.require_all(collection)
            for each in filter(None, map(found.get, some)):
                yield each.entry, each.content.text, each.content.structure

    def hits(self, keys: Integers) -> list[Hit]:
        """Searchable pages by their URL keys, each with its opening words."""
        stages = self.stages()
        pages = stages.collection.gather(stored.pages_by_key, keys.tolist())
        hits = stages.snippets([Ranked(pages[key], 0) for key in keys.tolist() if key in pages], Marks())
        if len(hits) < len(keys):
            stored.require_all(stages.collection)
        return hits

    def _collection(self) -> Collection:
        return Collection(self._overview, self._shards, self._memory)
