"""Run each stage of a search where the planner puts it, and at the edge whenever the origin lets us down."""

import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from msgspec import DecodeError
from msgspec.structs import replace

from gleanery.edge.measurement import measure, send
from gleanery.edge.origin import Server
from gleanery.edge.routes import OtherSnapshotError
from gleanery.edge.staged_search import STAGES, Stage, StagedSearch, Work
from gleanery.errors import GleaneryError
from gleanery.offload.jobs import Job, Placement, Power
from gleanery.offload.solver import solve
from gleanery.queries import Query, Results
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions

_SAMPLE = 7
_REST_FACTOR = 20
"""Measuring competes with searches, so it is followed by a rest this many times as long."""
_LONGEST_REST_SECONDS = 60
_PATIENCE_FACTOR = 2
_LATE_IN_A_ROW = 2
_FAILURES = (GleaneryError, OtherSnapshotError, DecodeError)

_log = logging.getLogger(__name__)


class Choice(NamedTuple):
    job: Job
    placement: Placement

    @property
    def remote(self) -> list[str]:
        return self.job.remote_names(self.placement)

    @property
    def patience(self) -> float:
        """How long to wait for a trip: well past its expected time, as some searches are heavier than the median."""
        return max(self.job.cost(self.job.all_local).seconds, _PATIENCE_FACTOR * self.job.cost(self.placement).seconds)


class Placer:
    """What an edge has learnt of itself, its origin and its line. It outlives each snapshot."""

    def __init__(self, origin: Server, power: Power) -> None:
        self.choice: Choice | None = None
        """With none, every stage runs here."""
        self._recent = deque[Query](maxlen=_SAMPLE)
        self._origin, self._power = origin, power
        self._has_news = False
        self._resting_until = 0.0
        self._late = 0
        self._trips = ThreadPoolExecutor(max_workers=32, thread_name_prefix="trip")

    def note(self, query: Query) -> None:
        """The latest searches are the ones that are timed."""
        self._recent.append(query)
        self._has_news = True

    def replan(self, engine: Engine) -> None:
        """Measure again, unless nobody has searched since the last time."""
        start = monotonic()
        if start < self._resting_until or not self._has_news:
            return
        self._has_news = False
        try:
            job = measure(engine, self._origin, list(self._recent), self._power)
            self.choice, self._late = job and Choice(job, solve(job).placement), 0
        except _FAILURES as error:
            self._withdraw(error)
        self._resting_until = monotonic() + min(_REST_FACTOR * (monotonic() - start), _LONGEST_REST_SECONDS)

    def try_origin(self, snapshot: str, work: Work, stages: tuple[Stage, ...], patience: float) -> Work | None:
        trip = self._trips.submit(send, self._origin, snapshot, work, stages)
        try:
            work, self._late = trip.result(patience).work, 0
            return work
        except TimeoutError as error:
            trip.cancel()
            self._late += 1
            if self._late >= _LATE_IN_A_ROW:
                self._withdraw(error)
        except _FAILURES as error:
            self._withdraw(error)
        return None

    def _withdraw(self, error: Exception) -> None:
        _log.info("Every stage runs here until the next measurement: %r", error)
        self.choice = None


class PlacedEngine(Engine):
    def __init__(self, placer: Placer, folder: Path, snapshot: str, options: SearchOptions) -> None:
        super().__init__(folder, snapshot, options)
        self._placer = placer

    @property
    def is_remote(self) -> bool:
        choice = self._placer.choice
        return choice is not None and any(choice.placement)

    def search(self, query: Query) -> Results:
        choice = self._placer.choice
        results, remote = self._placed(query, choice) if choice and choice.remote else (super().search(query), ())
        self._placer.note(query)
        if query.where:
            return replace(results, ran={stage: "origin" if stage in remote else "edge" for stage in STAGES})
        return results

    def _placed(self, query: Query, choice: Choice) -> tuple[Results, tuple[Stage, ...]]:
        """Neighbouring stages that are both remote make one trip. Also gives the stages that the origin did run."""
        trip, remote = StagedSearch(self.stages()), tuple[Stage, ...]()
        work = trip.start(query)
        for is_remote, group in groupby(STAGES, choice.remote.__contains__):
            stages = tuple(group)
            if is_remote and (done := self._placer.try_origin(self.snapshot, work, stages, choice.patience)):
                work, remote = done, remote + stages
            else:
                work = trip.advance(work, stages).work
        return trip.finish(work), remote
