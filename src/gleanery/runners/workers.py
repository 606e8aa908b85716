"""Run tasks in worker processes, from an event loop.

Parsers are C code fed by strangers. The standard pools break as a whole when one process dies, cannot stop a
single task, and import the caller's main module again; this one does none of that. Workers start on demand, and
end with their parent.
"""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, Self, TypeVar

from gleanery.runners.worker import SIZE_BYTES

Task = TypeVar("Task")
Result = TypeVar("Result")

START_SECONDS = 120
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}


class WorkerLost(Exception):
    """The task crashed its process, or ran out of time."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(Generic[Task, Result]):
    """This pool of processes survives a task that crashes or hangs."""

    def __init__(self, prepare: Callable[[], Callable[[Task], Result]], size: int | None = None) -> None:
        """`prepare` runs once in each process, and gives the function that does the tasks."""
        self.size = size or cores()
        self._prepare = prepare
        self._vacancies = asyncio.Semaphore(self.size)
        self._idle: list[Process] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.gather(*map(_stop, self._idle))

    async def run(self, task: Task, timeout: float | None = None) -> Result:
        async with self._vacancies:
            process = self._idle.pop() if self._idle else await self._start()
            result: Result = await _ask(process, task, timeout)
            self._idle.append(process)
            return result

    async def _start(self) -> Process:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "gleanery.runners.worker"),
            stdin=PIPE,
            stdout=PIPE,
            limit=1 << 22,
            env=ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        try:
            await _ask(process, self._prepare, START_SECONDS)
        except WorkerLost as error:
            raise RuntimeError("a worker process did not start") from error
        return process


async def _ask(process: Process, message: object, timeout: float | None) -> Any:
    """One exchange. If it fails in any way, the process is stopped."""
    assert process.stdin and process.stdout
    try:
        packed = pickle.dumps(message)
        process.stdin.write(len(packed).to_bytes(SIZE_BYTES) + packed)
        async with asyncio.timeout(timeout):
            size = int.from_bytes(await process.stdout.readexactly(SIZE_BYTES))
            succeeded, value = pickle.loads(await process.stdout.readexactly(size))
    except BaseException as error:
        await _stop(process)
        if isinstance(error, TimeoutError):
            raise WorkerLost(f"it took over {timeout:g} s") from None
        if isinstance(error, asyncio.IncompleteReadError):
            raise WorkerLost("it crashed the worker process") from None
        raise
    if not succeeded:
        await _stop(process)
        raise value
    return value


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
