"""A search has two sides: a `Shard` works on its own pages, and a `Collection` asks all the shards as one.

A step is a function of a shard and of values that can be serialised. On one machine there is a single shard, and
asking it is a plain call. The collection's side knows only the index's overview, and what the shards tell it.
"""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from math import ceil
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from tantivy import Occur, Query

from gleanery.errors import GleaneryError
from gleanery.index.arrays import Floats, Integers
from gleanery.index.overview import Overview
from gleanery.index.reader import IndexReader
from gleanery.index.schema import Field, Pattern
from gleanery.index.slices import holding
from gleanery.queries import Intent
from gleanery.search.excerpts import excerpt_cache
from gleanery.search.scoring import priors, wanted
from gleanery.search.selecting import Selector, any_of
from gleanery.search.sorting import SortKeys

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")
Key = TypeVar("Key", bound=Hashable)

_ASKING = ThreadPoolExecutor(max_workers=256, thread_name_prefix="shard")
_MAX_REMEMBERED = 100_000


class ShardError(GleaneryError):
    """No replica of a shard answered."""


class Shard:
    """A shard runs steps on its share of an index."""

    def __init__(self, reader: IndexReader) -> None:
        self.reader, self.sort_keys = reader, SortKeys(reader)
        self.selector, self.excerpts = Selector(reader), excerpt_cache(reader.texts)
        self.spellings: dict[str, dict[int, list[str]]] = {}
        """The words with each first letter, by their length, read when a correction first needs them."""

    def priors(self, pages: Integers, intent: Intent) -> Floats:
        products: Floats = self._priors.take(pages)
        return products * wanted(self.reader.columns[pages]) if intent == "transactional" else products

    @cached_property
    def _priors(self) -> Floats:
        return priors(self.reader.overview, self.reader.columns)

    def run(
        self, step: Callable[Concatenate["Shard", Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply:
        return step(self, *args, **kwargs)

    def lease(self) -> None:
        """Its files are mapped, so no build can take them away."""


class RunsSteps(Protocol):
    """This is a shard, here or elsewhere."""

    def run(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply: ...

    def lease(self) -> None: ...


class Collection:
    """A collection is all the shards, for the length of one search. One that fails is left out of the rest of it."""

    def __init__(self, overview: Overview, shards: Sequence[RunsSteps], memory: dict[Any, Any]) -> None:
        """`memory` outlives the search, and holds what is true of the whole snapshot."""
        self.overview = overview
        self.partial = False
        self._shards, self._memory = shards, memory

    def ask(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> list[Reply]:
        """Put a question to every shard at once. There is at least one reply."""
        if len(self._shards) == 1:
            return [self._shards[0].run(step, *args, **kwargs)]

        def run(shard: RunsSteps) -> Reply:
            return shard.run(step, *args, **kwargs)

        pending = [(shard, _ASKING.submit(run, shard)) for shard in self._shards]
        replies = []
        for shard, reply in pending:
            try:
                replies.append(reply.result())
            except ShardError:
                self.partial = True
                self._shards = [other for other in self._shards if other is not shard]
                if not self._shards:
                    raise
        return replies

    def remembered(self, keys: Sequence[Key], find: Callable[["Collection", list[Key]], list[Reply]]) -> list[Reply]:
        """What `find` gives for each key. It is asked only about those that no earlier search has met."""
        found: list[Any] = list(map(self._memory.get, keys))
        if None not in found:
            return found
        known = dict(zip(keys, found, strict=True))
        new = [key for key, value in known.items() if value is None]
        known.update(zip(new, find(self, new), strict=True))
        if len(self._memory) > _MAX_REMEMBERED:
            self._memory.clear()
        if not self.partial:
            self._memory.update(known)
        return list(map(known.__getitem__, keys))

    def frequencies(self, patterns: Sequence[Pattern]) -> list[int]:
        """About how many pages hold each pattern. It is exact for a phrase or a rare word."""
        replies = self.ask(frequencies, list(patterns)) if patterns else []
        return list(map(round, map(sum, zip(*replies, strict=True))))

    def terms(self, field: Field, prefix: str, limit: int, context: Sequence[list[Pattern]] = ()) -> dict[str, int]:
        """The commonest terms that start so, on pages that hold a pattern from each list, and on about how many."""
        pages: dict[str, float] = {}
        for found in self.ask(terms, field, prefix, limit, list(context)):
            for term, count in found.items():
                pages[term] = pages.get(term, 0) + count
        if not pages:
            return {}
        return {term: ceil(pages[term]) for term in sorted(pages, key=lambda term: (-pages[term], term))[:limit]}

    def gather(
        self,
        step: Callable[Concatenate[Shard, Arguments], dict[Key, Reply]],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> dict[Key, Reply]:
        """Ask about some pages. Each shard answers for those that are its own."""
        first, *others = self.ask(step, *args, **kwargs)
        for other in others:
            first |= other
        return first


def frequencies(shard: Shard, patterns: list[Pattern]) -> list[float]:
    return list(map(shard.reader.frequency, patterns))


def terms(shard: Shard, field: Field, prefix: str, limit: int, context: list[list[Pattern]]) -> dict[str, float]:
    reader = shard.reader
    found = reader.terms(field, prefix, limit, _holding_each(context) if context else None)
    if context or not (found and reader.has_dead_rows):
        return dict(found)
    return {term: pages for term in found if (pages := reader.frequency(Pattern(field, (term,))))}


def count_holding(shard: Shard, context: list[list[Pattern]]) -> int:
    return shard.reader.whole.count(_holding_each(context))


def _holding_each(context: list[list[Pattern]]) -> Query:
    return Query.boolean_query([(Occur.Must, any_of(list(map(holding, patterns)))) for patterns in context])
