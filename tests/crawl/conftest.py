import time

import pytest
import time_machine

from gleanery.runners import workers


@pytest.fixture
def inline_workers(monkeypatch):
    """Parse in the test's own process. Starting workers for each of a hundred small crawls would take minutes."""

    async def run(self, task, timeout=None):
        return self._prepare()(task)

    monkeypatch.setattr(workers.Workers, "run", run)
    monkeypatch.setattr("gleanery.runners.runner.cores", lambda: 1)


@pytest.fixture
def pass_hours(inline_workers):
    """Gives a function that moves the wall clock, either way."""
    with time_machine.travel(time.time()) as clock:
        yield lambda hours: clock.shift(hours * 3600)
