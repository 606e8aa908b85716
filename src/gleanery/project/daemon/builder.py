"""A daemon builds in a process of its own, which leaves the server's thread alone."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from math import inf

from gleanery.errors import GleaneryError
from gleanery.parse.config import ParseConfig
from gleanery.project.daemon.control import POLL_SECONDS
from gleanery.runners.runner import caller
from gleanery.runners.workers import WorkerLost, Workers
from gleanery.store.snapshots import Manifest

IDLE_SECONDS = 60


class Builder:
    """Starting the process takes longer than a small build, so it stays for a while. Then it gives back its memory."""

    def __init__(self, is_stopping: Callable[[], bool]) -> None:
        self._is_stopping = is_stopping
        self._process = Workers(caller, size=1)
        self._is_started = False
        self._needed_until = inf

    async def start(self, *, with_parser: bool = False) -> None:
        """Load what a build needs, so that the first one need not wait. A crawl's pages come parsed."""
        if not self._is_started:
            self._is_started = True
            with suppress(Exception):  # a build would meet the same fault, and report it
                await self._process.run(partial(_load, with_parser))

    async def build(self, publish: Callable[[], Manifest]) -> Manifest | None:
        """Run a build in the building process. Give None if the daemon stops meanwhile."""
        with suppress(WorkerLost):  # it was killed while it waited, so another takes its place
            await self._process.run(int)
        building = asyncio.create_task(self._process.run(partial(_outcome, publish)))
        try:
            while not (await asyncio.wait([building], timeout=POLL_SECONDS))[0]:
                if self._is_stopping():
                    return None
            outcome: Manifest | GleaneryError = building.result()
            if isinstance(outcome, GleaneryError):
                raise outcome
            return outcome
        except WorkerLost as error:
            raise GleaneryError("The build was killed, perhaps for lack of memory. The old snapshot stays.") from error
        finally:
            building.cancel()
            await asyncio.wait([building])
            self._needed_until = time.monotonic() + IDLE_SECONDS

    async def end_if_idle(self) -> None:
        if self._needed_until < time.monotonic():
            await self.end()

    async def end(self) -> None:
        await self._process.close()
        self._process, self._is_started, self._needed_until = Workers(caller, size=1), False, inf


def _outcome(publish: Callable[[], Manifest]) -> Manifest | GleaneryError:
    """A task that raises ends its process, and a refusal to publish is no reason for that."""
    try:
        return publish()
    except GleaneryError as error:
        return error


def _load(with_parser: bool) -> None:
    import_module("gleanery.indexer.pipeline")
    if with_parser:
        ParseConfig(max_links=0, for_topics=False).parser()
