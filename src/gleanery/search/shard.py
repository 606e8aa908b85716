"""The two sides of a search: a `Shard` works on its own pages, and a `Collection` asks all the shards as one.

A step is a function of a shard and of values that can be serialised, in which pages go by their numbers in the whole.
On one machine there is a single shard, and asking it is a plain call.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from gleanery.errors import GleaneryError
from gleanery.index.analysis import Pattern
from gleanery.index.catalog import Catalog
from gleanery.index.directory import Directory
from gleanery.search.scoring import Scorer

Arguments = ParamSpec("Arguments")
Reply = TypeVar("Reply")

_ASKING = ThreadPoolExecutor(max_workers=256, thread_name_prefix="shard")


class ShardError(GleaneryError):
    """No replica of a shard answered."""


class Shard:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.scorer = Scorer(catalog)

    def run(
        self, step: Callable[Concatenate["Shard", Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply:
        return step(self, *args, **kwargs)


class RunsSteps(Protocol):
    """A shard, here or elsewhere."""

    def run(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply: ...


class Collection:
    """All the shards, for the length of one search. One that fails is left out of the rest of it."""

    def __init__(self, directory: Directory, shards: Sequence[RunsSteps]) -> None:
        self.directory = directory
        self.partial = False
        self._shards = dict(enumerate(shards))
        self._frequencies: dict[Pattern, int] = {}

    def ask(
        self, step: Callable[Concatenate[Shard, Arguments], Reply], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> list[Reply]:
        return list(self.ask_each(lambda _, shard: shard.run(step, *args, **kwargs)).values())

    def ask_each(self, question: Callable[[int, RunsSteps], Reply]) -> dict[int, Reply]:
        """Put a question to every shard at once. The replies are by the shards' places, and there is at least one."""
        if len(self._shards) == 1:
            return {place: question(place, shard) for place, shard in self._shards.items()}
        pending = {place: _ASKING.submit(question, place, shard) for place, shard in self._shards.items()}
        replies = {}
        for place, reply in pending.items():
            try:
                replies[place] = reply.result()
            except ShardError:
                self.partial = True
                del self._shards[place]
                if not self._shards:
                    raise
        return replies

    def frequencies(self, patterns: Sequence[Pattern]) -> list[int]:
        """How many pages hold each pattern."""
        if new := [pattern for pattern in dict.fromkeys(patterns) if pattern not in self._frequencies]:
            self._frequencies.update(zip(new, map(sum, zip(*self.ask(frequencies, new), strict=True)), strict=True))
        return [self._frequencies[pattern] for pattern in patterns]

    def text(self, page: int) -> str:
        found = [text for texts_here in self.ask(texts, [page]) for text in texts_here]
        if not found:
            raise ShardError("The shard that holds this page does not answer. Try again later.")
        return found[0]


def frequencies(shard: Shard, patterns: list[Pattern]) -> list[int]:
    return list(map(shard.catalog.frequency, patterns))


def texts(shard: Shard, pages: list[int]) -> list[str]:
    return [shard.catalog.text(page).decode() for page in shard.catalog.own(pages).tolist()]
