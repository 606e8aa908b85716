"""Run a build's steps as tasks. Each task's result is a file, so a build that failed resumes from them."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, get_type_hints

from xxhash import xxh3_128_hexdigest

from gleanery import serialization
from gleanery.indexer.shared import Shared, read_checked
from gleanery.parse.versions import code_version
from gleanery.progress import Tick, Watch, bar, silent
from gleanery.runners.batches import Lazy
from gleanery.runners.runner import Inline, Runner
from gleanery.serialization import CHECKSUM_BYTES, with_checksum
from gleanery.store.files import TASKS, Store

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

MOST_SHARES = 256
"""A shuffle has a piece for each pair of sender and receiver, so there are no more receivers than this."""

_SIZE_BYTES = 8


class Tasks:
    """This runs a build's steps. A step calls one function for each of its jobs, which are tuples of arguments.

    A step of only one job runs in this process and writes no file, so a small build pays for neither.
    """

    def __init__(self, runner: Runner | None, store: Store, task_bytes: float, watch: Watch = silent) -> None:
        """With no runner, `map` does all its jobs in this process, as on a disk that cannot be written to."""
        self.runner, self.store, self._is_alone = runner or Inline(), store, runner is None
        self.task_bytes = task_bytes
        """About how much data one task takes on."""
        self._watch, self._doing = watch, ""

    @cached_property
    def spill_folder(self) -> Path | None:
        """Where this process keeps its large columns."""
        return None if self._is_alone else self.store.draft().parent

    def begin(self, doing: str) -> None:
        """Name the steps that follow."""
        self._doing = doing
        self._watch(doing)

    def ticker(self, total: int) -> Tick:
        ended = count(1)
        return lambda: self._watch(f"{self._doing} {bar(next(ended) / total)}")

    def map(self, function: Callable[[*Arguments], T], jobs: Sequence[tuple[*Arguments]]) -> Iterator[T]:
        """The results are loaded one at a time."""
        if len(jobs) == 1 or self._is_alone:
            return (function(*job) for job in jobs)
        shape = get_type_hints(function)["return"]
        return (result.load(self.store, shape) for result in self.map_shared(function, jobs))

    def map_shared(self, function: Callable[[*Arguments], object], jobs: Sequence[tuple[*Arguments]]) -> list[Shared]:
        """The results stay where they are, for later tasks."""
        return self._run(partial(_only_piece, function), jobs)[0]

    def shuffle(
        self, function: Callable[[*Arguments], Mapping[int, object]], jobs: Sequence[tuple[*Arguments]]
    ) -> defaultdict[int, list[Shared]]:
        """Each task addresses the pieces of its result by number. This gives all the pieces for each number."""
        return self._run(function, jobs)

    def forget(self, but: Iterable[str] = ()) -> None:
        self.store.delete(list(self.store.sizes(TASKS).keys() - set(but)))

    def _run(
        self, function: Callable[..., Mapping[int, object]], jobs: Sequence[Any]
    ) -> defaultdict[int, list[Shared]]:
        pieces = defaultdict(list)
        if len(jobs) == 1:
            for number, piece in function(*jobs[0]).items():
                pieces[number].append(Shared(packed=serialization.encode(piece)))
            return pieces
        # A result is named after its task, so running a task twice is harmless.
        version, finished = code_version("indexer.pipeline"), self.store.sizes(TASKS)
        names = [f"{TASKS}/{xxh3_128_hexdigest(pickle.dumps((version, function, job)))}" for job in jobs]
        missing = [number for number, name in enumerate(names) if name not in finished]
        unfinished = Lazy(lambda number: (jobs[number], names[number]), missing)
        self.runner.map(partial(_run_into_file, function, self.store), unfinished, self.ticker(len(unfinished)))
        for name in names:
            for number, piece in _pieces_of(self.store, name):
                pieces[number].append(piece)
        return pieces


def _only_piece(function: Callable[..., object], *arguments: object) -> dict[int, object]:
    return {0: function(*arguments)}


def _run_into_file(function: Callable[..., Mapping[int, object]], store: Store, task: tuple[Any, str]) -> None:
    """The file holds the size of its table, the table of its pieces' sizes, and the pieces."""
    job, name = task
    job = pickle.loads(pickle.dumps(job))  # what it reads and caches must go with it, even in the caller's process
    pieces = {number: with_checksum(serialization.encode(piece)) for number, piece in function(*job).items()}
    table = with_checksum(serialization.encode({number: len(piece) for number, piece in pieces.items()}))
    store.write(name, b"".join([with_checksum(len(table).to_bytes(_SIZE_BYTES)), table, *pieces.values()]))


def _pieces_of(store: Store, name: str) -> Iterator[tuple[int, Shared]]:
    start = _SIZE_BYTES + CHECKSUM_BYTES
    end = start + int.from_bytes(read_checked(store, name, 0, start))
    for number, size in Shared(name, start, end).load(store, dict[int, int]).items():
        start, end = end, end + size
        yield number, Shared(name, start, end)
