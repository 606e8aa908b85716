"""Model the time and the device's energy that a job takes, given where each of its tasks runs (Xie 2021).

As in the paper, tasks that do not depend on one another run at once, and waits that overlap are each paid for. We add
the link's delay to every transfer.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

Amount = Annotated[float, Meta(ge=0, le=1e18)]


class Power(Struct, frozen=True, forbid_unknown_fields=True):
    """A device draws these watts. The defaults are round assumptions for a small board on Wi-Fi."""

    cpu: Amount = 4.0
    idle: Amount = 1.0
    send: Amount = 2.0
    receive: Amount = 1.5


class NetworkLink(NamedTuple):
    """The line between a device and its server has a speed each way, and a delay."""

    up: float
    """Bits a second, from the device."""
    down: float
    round_trip: float
    """Seconds. Each transfer pays half."""


class Input(NamedTuple):
    """A task needs this much of an earlier task's output."""

    source: int
    """The place of an earlier task."""
    bits: float


class Task(NamedTuple):
    """A task is a step of a job that can run on the device or on the server."""

    name: str
    local: float
    """Seconds on the device."""
    remote: float
    inputs: tuple[Input, ...] = ()
    pinned: bool = False
    """It must run on the device."""


class Cost(NamedTuple):
    """Costs compare by energy first, and then by time."""

    joules: float
    seconds: float


_FREE = Cost(0, 0)

Placement = tuple[bool, ...]
"""For each task, whether it runs on the server."""


class Outcome(Struct, frozen=True):
    """An outcome says which tasks a placement offloads, and what it then costs."""

    remote: list[str]
    seconds: float
    modelled_joules: float


class Job(NamedTuple):
    """A job is a graph of tasks, with the line and the device that run it."""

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
        """Give a task's energy with its inputs' transfers, and when it ends, from the same for the tasks before it."""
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
