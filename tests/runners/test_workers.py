import asyncio
import os
import time

import pytest

from gleanery.runners.batches import Lazy
from gleanery.runners.runner import open_runner
from gleanery.runners.workers import WorkerLost, Workers


def prepare():
    return obey


def obey(order):
    print("noise")
    match order:
        case "crash":
            os._exit(1)
        case "hang":
            time.sleep(600)
        case "fail":
            raise KeyError("a bug")
    return os.getpid()


@pytest.mark.parametrize(("order", "error"), [("crash", WorkerLost), ("hang", WorkerLost), ("fail", KeyError)])
def test_a_bad_task_costs_only_itself(order, error):
    async def story():
        async with Workers(prepare, size=1) as workers:
            first = await workers.run("work")
            assert await workers.run("work") == first
            with pytest.raises(error):
                await workers.run(order, timeout=1 if order == "hang" else None)
            return first, await workers.run("work")

    first, second = asyncio.run(story())
    assert first != second
    for process in (first, second):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_a_pool_takes_each_task_only_when_a_process_is_free():
    made, ahead = [], []
    jobs = Lazy(lambda number: made.append(number) or -number, range(20))
    with open_runner(processes=2) as runner:
        assert runner.map(abs, jobs, tick=lambda: ahead.append(len(made) - len(ahead))) == list(range(20))
    assert max(ahead) == 2
