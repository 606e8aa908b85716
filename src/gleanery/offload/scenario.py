"""Describe a graph of components, the devices that run it, and the base station that they can hand parts to."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from gleanery.errors import UsageError
from gleanery.offload.jobs import Amount, Input, Job, NetworkLink, Outcome, Power, Task
from gleanery.offload.solver import solve

Name = Annotated[str, Meta(min_length=1, max_length=40)]
Rate = Annotated[float, Meta(ge=1e-6, le=1e18)]


class Component(Struct, frozen=True, forbid_unknown_fields=True):
    """A component is one step of the application that every device runs."""

    name: Name
    cycles: Amount
    inputs: dict[str, Amount] = {}
    """The bits that it takes from each other component."""
    pinned: bool = False


class Device(Struct, frozen=True, forbid_unknown_fields=True):
    """A device runs the application, and may hand components to the station."""

    name: Name
    speed: Rate
    """Cycles a second."""
    up: Rate
    """Bits a second."""
    down: Rate
    round_trip: Amount = 0
    power: Power = Power()


class Station(Struct, frozen=True, forbid_unknown_fields=True):
    """The base station's server is shared among the devices."""

    speed: Rate
    shared: bool = False
    """The devices get equal parts of the speed. Otherwise each gets it all."""


class Scenario(Struct, frozen=True, forbid_unknown_fields=True):
    """A scenario is the content of the file that `gleanery offload` reads."""

    station: Station
    components: Annotated[list[Component], Meta(min_length=1, max_length=500)] = field(name="component")
    devices: Annotated[list[Device], Meta(min_length=1, max_length=100)] = field(name="device")
    format: Literal[1] = 1


class DevicePlan(Struct, frozen=True):
    """A device's plan is its best placement, beside running everything on one side."""

    device: str
    planned: Outcome
    all_local: Outcome
    all_remote: Outcome
    is_proven: bool

    def outcomes(self) -> dict[str, Outcome]:
        return {"planned": self.planned, "all local": self.all_local, "all remote": self.all_remote}


def plan(scenario: Scenario) -> list[DevicePlan]:
    """Plan each device by itself, as no choice of one changes what another gets of the station."""
    components, station = _in_order(scenario.components), scenario.station
    station_speed = station.speed / (len(scenario.devices) if station.shared else 1)
    return [_plan(device.name, _job(components, device, station_speed)) for device in scenario.devices]


def _plan(device: str, job: Job) -> DevicePlan:
    best = solve(job)
    planned, all_local, all_remote = map(job.outcome, (best.placement, job.all_local, job.all_remote))
    return DevicePlan(device, planned, all_local, all_remote, best.is_proven)


def _job(components: list[Component], device: Device, station_speed: float) -> Job:
    places = {component.name: place for place, component in enumerate(components)}
    tasks = [
        Task(
            component.name,
            component.cycles / device.speed,
            component.cycles / station_speed,
            tuple(Input(places[source], bits) for source, bits in component.inputs.items()),
            component.pinned,
        )
        for component in components
    ]
    return Job(tasks, NetworkLink(device.up, device.down, device.round_trip), device.power)


def _in_order(components: list[Component]) -> list[Component]:
    by_name = {component.name: component for component in components}
    [(name, count)] = Counter(component.name for component in components).most_common(1)
    if count > 1:
        raise UsageError(f"{count} components are named {name!r}. Rename all but one.")
    for component in components:
        if unknown := sorted(component.inputs.keys() - by_name.keys()):
            raise UsageError(f"{component.name!r} has the input {unknown[0]!r}, which is no component. Correct it.")
    try:
        order = TopologicalSorter({component.name: component.inputs for component in components}).static_order()
        return [by_name[name] for name in order]
    except CycleError as error:
        raise UsageError(f"These inputs go round in a circle: {' -> '.join(error.args[1])}. Remove one.") from error
