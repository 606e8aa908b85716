"""Run a function on each of many tasks: here, in local processes, or on a cluster. A runner only schedules."""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gleanery.errors import GleaneryError
from gleanery.progress import Tick, silent
from gleanery.runners.workers import WorkerLost, Workers, cores

if TYPE_CHECKING:
    from gleanery.runners.cluster import Cluster

Task = TypeVar("Task")
Result = TypeVar("Result")


class Runner(Protocol):
    """A runner calls a function on each of many tasks."""

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], tick: Tick = silent) -> list[Result]:
        """The results in order. Function and tasks must pickle, and a task may be run more than once.

        A task is taken from the sequence only shortly before it runs.
        """


class Inline:
    """This runner does the tasks itself, one after another."""

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], tick: Tick = silent) -> list[Result]:
        results = []
        for task in tasks:
            results.append(function(task))
            tick()
        return results


class Pool:
    """This runner spreads the tasks over processes on this machine."""

    def __init__(self, loop: asyncio.Runner, workers: Workers[Any, Any]) -> None:
        self._loop = loop
        self._workers = workers

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], tick: Tick = silent) -> list[Result]:
        if len(tasks) <= 1:  # not worth a process
            return Inline().map(function, tasks, tick)
        try:
            return self._loop.run(self._gather(function, tasks, tick))
        except WorkerLost as error:
            raise GleaneryError("A worker process was killed, perhaps for lack of memory. Build again.") from error

    async def _gather(self, function: Callable[[Task], Result], tasks: Sequence[Task], tick: Tick) -> list[Result]:
        waiting, results = enumerate(tasks), dict[int, Result]()

        async def work() -> None:
            for number, task in waiting:
                results[number] = await self._workers.run(partial(function, task))
                tick()

        await asyncio.gather(*(work() for _ in range(self._workers.size)))
        return [results[number] for number in range(len(tasks))]


@contextmanager
def open_runner(cluster: str | None = None, processes: int | None = None) -> Iterator[Runner]:
    if cluster:
        with open_cluster(cluster) as runner:
            yield runner
    elif (processes or cores()) == 1:
        yield Inline()
    else:
        with asyncio.Runner(loop_factory=new_event_loop) as loop:
            workers = Workers(caller, processes)
            try:
                yield Pool(loop, workers)
            finally:
                loop.run(workers.close())


def open_cluster(address: str) -> AbstractContextManager["Cluster"]:
    try:
        from gleanery.runners.cluster import connect
    except ModuleNotFoundError as error:
        raise GleaneryError('--cluster needs the `cluster` extra: pip install ".[cluster]"') from error
    return connect(address)


def new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def run(work: Coroutine[None, None, Result]) -> Result:
    with asyncio.Runner(loop_factory=new_event_loop) as loop:
        return loop.run(work)


def caller() -> Callable[[Callable[[], Any]], Any]:
    """Prepare a process of `Workers` whose tasks are functions."""
    return call
