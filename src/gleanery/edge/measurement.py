"""Time real searches here and at the origin, and the line between, to give the planner its job."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from gleanery.edge.origin import Server
from gleanery.edge.staged_search import STAGES, Done, Stage, StagedSearch, Work
from gleanery.offload.jobs import Input, Job, NetworkLink, Power, Task
from gleanery.queries import Query
from gleanery.search import wire
from gleanery.search.engine import Engine

_NOT_WORTH_SENDING_SECONDS = 0.005
_CAUTION = 1.5
"""The far side's times are raised by this, so that noise in them does not send a stage away for nothing."""
_PINGS = 3
_PROBE_BYTES = 1 << 14
_LEAST_PROBE_SECONDS = 1e-5


class _Replay(NamedTuple):
    start: Work
    seconds: list[float]
    bits: list[float]
    """The size of the work before each stage, and after the last."""


def send(origin: Server, snapshot: str, work: Work, stages: tuple[Stage, ...]) -> Done:
    reply = origin.call(snapshot, StagedSearch.advance.__name__, wire.encode((work, stages)))
    done: Done = wire.decode_reply(StagedSearch.advance, reply)
    return done


def measure(engine: Engine, origin: Server, queries: Sequence[Query], power: Power) -> Job | None:
    """The stages as a chain from the question to the reply, or None if they take less time than any trip could.

    In that usual case, no search leaves the edge even to be timed.
    """
    replays = [_replay(StagedSearch(engine.stages()), query) for query in queries]
    here = _medians(replay.seconds for replay in replays)
    if sum(here) < _NOT_WORTH_SENDING_SECONDS:
        return None
    round_trip = median(origin.echo() for _ in range(_PINGS))
    if sum(here) < round_trip:
        return None

    there = _medians(send(origin, engine.snapshot, replay.start, STAGES).seconds for replay in replays)
    up, down = (
        8 * _PROBE_BYTES / max(seconds - round_trip, _LEAST_PROBE_SECONDS)
        for seconds in (origin.echo(up=_PROBE_BYTES), origin.echo(down=_PROBE_BYTES))
    )
    inputs = [(Input(place, bits),) for place, bits in enumerate(_medians(replay.bits for replay in replays))]
    tasks = [
        Task("question", 0, 0, pinned=True),
        *(Task(stage, here[place], there[place] * _CAUTION, inputs[place]) for place, stage in enumerate(STAGES)),
        Task("reply", 0, 0, inputs[-1], pinned=True),
    ]
    return Job(tasks, NetworkLink(up / _CAUTION, down / _CAUTION, round_trip * _CAUTION), power)


def _replay(trip: StagedSearch, query: Query) -> _Replay:
    works, seconds = [trip.start(query)], []
    for stage in STAGES:
        done = trip.advance(works[-1], (stage,))
        works.append(done.work)
        seconds += done.seconds
    return _Replay(works[0], seconds, [8 * len(wire.encode(work)) for work in works])


def _medians(rows: Iterable[list[float]]) -> list[float]:
    return list(map(median, zip(*rows, strict=True)))
