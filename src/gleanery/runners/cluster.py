"""Run tasks on a stock Dask cluster. It schedules, balances and retries; we only hand it functions."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from distributed import Client, KilledWorker, as_completed, secede

from gleanery import __version__
from gleanery.errors import GleaneryError, UsageError
from gleanery.progress import Tick, silent
from gleanery.runners.workers import WorkerLost

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 5
_LEAST_AHEAD = 64
"""The scheduler holds the data of the tasks that it has been given. Workers may join, and must find some."""
_RELEASES = """{"Python": "%d.%d" % __import__("sys").version_info[:2]} | {
    name: __import__(name).__version__ if __import__("importlib.util").util.find_spec(name) else None
    for name in ("gleanery", "distributed")
}"""


class Cluster:
    """This runner hands tasks to a Dask scheduler's workers."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def map(self, function: Callable[[Task], Result], tasks: Sequence[Task], tick: Tick = silent) -> list[Result]:
        waiting, results = enumerate(tasks), dict[int, Result]()
        running, ending = dict[Any, int](), as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            for number, task in islice(waiting, count):
                running[future := self._submit(_Call(function, task))] = number
                ending.add(future)

        try:
            submit(max(_LEAST_AHEAD, 2 * sum(self._client.nthreads().values())))
            for future in ending:
                results[running[future]] = future.result()
                del running[future]
                tick()
                submit(1)
            return [results[number] for number in range(len(tasks))]
        except KilledWorker as error:
            raise GleaneryError("One task killed several workers, perhaps for lack of memory. Build again.") from error
        except CancelledError as error:
            raise GleaneryError("The scheduler went away. Build again: finished tasks are not repeated.") from error
        finally:
            self._client.cancel([*running])

    async def lend(self, function: Callable[[Task], Result], task: Task, seconds: float) -> Result:
        """Run a task that mostly waits, without using up a worker's thread. A late result is never seen."""
        future = self._submit(_Call(function, task, waits=True))
        loop, finished = asyncio.get_running_loop(), asyncio.Event()
        future.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(finished.set))
        try:
            while not await _within(seconds, finished):
                # With no worker at all, the task is only waiting for one to join.
                if await asyncio.to_thread(self._dismiss_holder, future.key):
                    raise WorkerLost(f"its worker gave no answer in {seconds:.0f} s")
            result: Result = await asyncio.to_thread(future.result)
            return result
        except KilledWorker as error:
            raise WorkerLost("it killed several workers") from error
        except CancelledError as error:
            raise GleaneryError("The scheduler went away. The same command carries on from here.") from error
        finally:
            future.release()

    def _submit(self, call: "_Call") -> Any:
        return self._client.submit(call, key=f"gleanery-{call.name}-{secrets.token_hex(8)}")

    def _dismiss_holder(self, key: str) -> bool:
        """A frozen worker would otherwise go on being given tasks."""
        holders = [worker for worker, keys in self._client.processing().items() if key in keys]
        for worker in holders:
            self._client.sync(self._client.scheduler.remove_worker, address=worker, stimulus_id=f"late-{key}")
        return bool(holders)


class _Call:
    """Opaque to Dask, which would otherwise search every task's data for keys."""

    def __init__(self, function: Callable[[Any], Any], task: object, *, waits: bool = False) -> None:
        self.name = getattr(function, "func", function).__name__.strip("_")
        self._call = function, task
        self._waits = waits
        self._release = __version__

    def __call__(self) -> Any:
        if self._release != __version__:  # a worker that joined after the check
            raise GleaneryError(f"A worker has Gleanery {__version__}, and this is {self._release}. Install the same.")
        if self._waits:
            secede()
        return self._call[0](self._call[1])


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    if not address.startswith(("tcp://", "tls://")):
        raise UsageError(f"{address!r} is not a scheduler's address. Write it like tcp://10.0.0.1:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, ImportError) as error:
        raise GleaneryError(
            f"No Dask scheduler answers at {address} ({error}). Start `dask scheduler` there."
        ) from error
    with client:
        _check_releases(client)
        yield Cluster(client)


def _check_releases(client: Any) -> None:
    """The question travels as source text, since a function of ours might not load on the very machine that differs."""
    ours = eval(_RELEASES)
    workers = client.run(eval, _RELEASES)
    for machine, theirs in ({"the scheduler": client.run_on_scheduler(eval, _RELEASES)} | workers).items():
        for name, release in theirs.items():
            if release != ours[name]:
                has = f"{name} {release}" if release else f"no {name}"
                raise GleaneryError(
                    f"{machine} has {has}, and this machine has {ours[name]}. Install the same everywhere."
                )
    if not workers:
        log.warning("The scheduler has no workers yet. Waiting for `dask worker %s`.", client.scheduler.address)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
