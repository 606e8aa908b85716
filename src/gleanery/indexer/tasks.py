"""Run a build's map and reduce steps. Each task's result is a file, so a build that failed resumes from them."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar, get_type_hints

from xxhash import xxh3_128_hexdigest

from gleanery import serialization
from gleanery.parse.cache import DamagedCacheError
from gleanery.parse.versions import code_version
from gleanery.runners.runner import Runner
from gleanery.serialization import with_checksum, without_checksum
from gleanery.store.files import Store

Task = TypeVar("Task")
T = TypeVar("T")

FOLDER = "derived/tasks"
FAN_IN = 4


@dataclass(frozen=True, slots=True)
class Partition(Generic[T]):
    """A partition is a value in a file, which tasks hand to one another without going through the scheduler."""

    store: Store
    name: str
    shape: Any

    def load(self) -> T:
        packed = without_checksum(self.store.read(self.name))
        if packed is None:
            self.store.delete([self.name])
            raise DamagedCacheError(f"{self.name} was damaged. It is only a cache: run the same command again.")
        value: T = serialization.decoder(self.shape).decode(packed)
        return value


class Tasks:
    """This runs a build's steps on a runner, with their inputs and results in a store."""

    def __init__(self, runner: Runner, store: Store, task_bytes: float) -> None:
        self.runner = runner
        self.task_bytes = task_bytes
        """About how much data one task takes on."""
        self._store = store

    def share(self, value: T) -> Partition[T]:
        packed = serialization.encode(value)
        partition: Partition[T] = Partition(self._store, f"{FOLDER}/{xxh3_128_hexdigest(packed)}", type(value))
        self._store.write(partition.name, with_checksum(packed))
        return partition

    def map(self, function: Callable[[Task], T], tasks: Sequence[Task]) -> list[T]:
        return [result.load() for result in self.map_to_files(function, tasks)]

    def map_to_files(self, function: Callable[[Task], T], tasks: Sequence[Task]) -> list[Partition[T]]:
        """A result is named after its task, so running a task twice is harmless."""
        shape, finished = get_type_hints(function)["return"], self._store.sizes(FOLDER)
        version = code_version("indexer.pipeline")
        digests = (xxh3_128_hexdigest(pickle.dumps((version, function, task))) for task in tasks)
        results: list[Partition[T]] = [Partition(self._store, f"{FOLDER}/{digest}", shape) for digest in digests]
        unfinished = [
            (task, result) for task, result in zip(tasks, results, strict=True) if result.name not in finished
        ]
        self.runner.map(partial(_run_into_file, function), unfinished)
        return results

    def reduce(self, merge: Callable[[list[Partition[T]]], T], parts: list[Partition[T]]) -> T:
        """In a tree, so that no task reads more than a few parts."""
        while len(parts) > 1:
            parts = self.map_to_files(merge, [parts[start : start + FAN_IN] for start in range(0, len(parts), FAN_IN)])
        return parts[0].load()

    def forget(self) -> None:
        self._store.delete(list(self._store.sizes(FOLDER)))


def _run_into_file(function: Callable[[Task], T], job: tuple[Task, Partition[T]]) -> None:
    task, result = job
    result.store.write(result.name, with_checksum(serialization.encode(function(task))))
