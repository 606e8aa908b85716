"""The time and the device's energy that a job takes, given where each of its tasks runs (Xie 2021).

As in the paper, tasks that do not depend on one another run at once, and waits that overlap are each paid for. We add
the link's delay to every transfer.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

Amount = Annotated[float, Meta(ge=0, le=1e18)]


class Power(Struct, frozen=True, forbid_unknown_fields=True):
    """Watts that the device draws. The defaults are round assumptions for a small board on Wi-Fi."""

    cpu: Amount = 4.0
    idle: Amount = 1.0
    send: Amount = 2.0
    receive: Amount = 1.5


class NetworkLink(NamedTuple):
    up: float
    """Bits a second, from the device."""
    down: float
    round_trip: float
    """Seconds. Each transfer pays half."""


class Input(NamedTuple):
    source: int
    """The place of an earlier task."""
    bits: float


class Task(NamedTuple):
    name: str
    local: float
    """Seconds on the device."""
    remote: float
    inputs: tuple[Input, ...] = ()
    pinned: bool = False
    """It must run on the device."""


class Cost(NamedTuple):
    """The lesser of two is the one with less energy, or else with less time."""

    joules: float
    seconds: float


_FREE = Cost(0, 0)

Placement = tuple[bool, ...]
"""For each task, whether it runs on the server."""


class Outcome(Struct, frozen=True):
    """A placement as it is shown."""

    remote: list[str]
    seconds: float
    modelled_joules: float


class Job(NamedTuple):
    tasks: Sequence[Task]
    """Each comes after its inputs."""
    link: NetworkLink
    power: Power

    @property
    def all_local(self) -> Placement:
        return (False,) * len(self.tasks)

    @property
    def all_remote(self) -> Placement:
        return tuple(not task.pinned for task in self.tasks)

    def remote_names(self, placement: Placement) -> list[str]:
        return [task.name for task, is_remote in zip(self.tasks, placement, strict=True) if is_remote]

    def outcome(self, placement: Placement) -> Outcome:
        joules, seconds = self.cost(placement)
        return Outcome(self.remote_names(placement), seconds, joules)

    def cost(self, placement: Placement) -> Cost:
        joules, finishes = 0.0, list[float]()
        for task, is_remote in zip(self.tasks, placement, strict=True):
            step = self.step(task, is_remote, placement, finishes)
            joules += step.joules
            finishes.append(step.seconds)
        return Cost(joules, max(finishes))

    def step(self, task: Task, is_remote: bool, placement: Placement, finishes: Sequence[float]) -> Cost:
        """The energy of a task with its inputs' transfers, and when it ends, given the same of the tasks before it."""
        joules, seconds = self.work(task, is_remote)
        start = 0.0
        for source, bits in task.inputs:
            transfer = _FREE if placement[source] == is_remote else self.transfer(bits, is_up=is_remote)
            joules += transfer.joules
            start = max(start, finishes[source] + transfer.seconds)
        return Cost(joules, start + seconds)

    def transfer(self, bits: float, is_up: bool) -> Cost:
        rate, watts = (self.link.up, self.power.send) if is_up else (self.link.down, self.power.receive)
        seconds = bits / rate + self.link.round_trip / 2
        return Cost(watts * seconds, seconds)

    def work(self, task: Task, is_remote: bool) -> Cost:
        seconds, watts = (task.remote, self.power.idle) if is_remote else (task.local, self.power.cpu)
        return Cost(watts * seconds, seconds)
