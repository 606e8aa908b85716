"""Find the placement of least energy that is no slower than running all on the device, by branch and bound."""

from math import inf
from typing import NamedTuple

from gleanery.offload.jobs import Cost, Job, Placement, Task

MAX_NODES = 500_000
_ROUNDING = 1 + 1e-12
"""Sums taken in another order differ in their last digits."""


class Solution(NamedTuple):
    """A solution is the best placement found, and says whether it is proven to be the best."""

    placement: Placement
    cost: Cost
    is_proven: bool
    """False if the search reached its limit. The placement then meets the deadline, but a better one may exist."""


class _Partial(NamedTuple):
    """A partial solution has placed the first few tasks."""

    joules: float
    placement: Placement
    finishes: tuple[float, ...]


def solve(job: Job, max_nodes: int = MAX_NODES) -> Solution:
    """Place the tasks. The worst case is exponential in their number, hence `max_nodes`."""
    deadline = job.cost(job.all_local).seconds * _ROUNDING
    fixed = ((job.cost(placement), placement) for placement in (job.all_local, job.all_remote))
    best_cost, best = min(each for each in fixed if each[0].seconds <= deadline)
    least_joules_after, least_seconds_after = _least_joules_after(job), _least_seconds_after(job)

    stack = [_Partial(0, (), ())]
    for _ in range(max_nodes):
        if not stack:
            break
        joules, placement, finishes = stack.pop()
        place = len(placement)
        if place == len(job.tasks):
            if (cost := Cost(joules, max(finishes))) < best_cost:
                best_cost, best = cost, placement
            continue
        task, branches = job.tasks[place], []
        for is_remote in _sides(task):
            step = job.step(task, is_remote, placement, finishes)
            can_be_cheaper = joules + step.joules + least_joules_after[place] <= best_cost.joules * _ROUNDING
            if can_be_cheaper and step.seconds + least_seconds_after[place] <= deadline:
                branches.append(_Partial(joules + step.joules, (*placement, is_remote), (*finishes, step.seconds)))
        stack += sorted(branches, reverse=True)  # the cheaper branch is followed first
    return Solution(best, best_cost, is_proven=not stack)


def _sides(task: Task) -> tuple[bool, ...]:
    return (False,) if task.pinned else (False, True)


def _least_joules_after(job: Job) -> list[float]:
    """Give, for each task, a bound on the energy of all those after it.

    Each task answers for the transfer from its last input alone. What is left of the graph is then a forest, whose
    least energy dynamic programming gives exactly. This prunes far more than the sum of each task's cheaper side.
    """
    below = [{is_remote: job.work(task, is_remote).joules for is_remote in _sides(task)} for task in job.tasks]
    bounds = [0.0] * len(job.tasks)
    for place, task in reversed(list(enumerate(job.tasks))):
        parent, bits = max(task.inputs, default=(-1, 0))
        # Until its parent is placed, this task's subtree is counted as part of the parent's.
        for earlier in range(max(parent, 0), place):
            bounds[earlier] += min(below[place].values())
        for side in below[parent] if task.inputs else ():
            crossing = below[place].get(not side, inf) + job.transfer(bits, is_up=not side).joules
            below[parent][side] += min(below[place].get(side, inf), crossing)
    return bounds


def _least_seconds_after(job: Job) -> list[float]:
    """Give, for each task, the longest path after it, with every task at its fastest and transfers free."""
    bounds = [0.0] * len(job.tasks)
    for place, task in reversed(list(enumerate(job.tasks))):
        fastest = min(job.work(task, is_remote).seconds for is_remote in _sides(task))
        for source, _ in task.inputs:
            bounds[source] = max(bounds[source], fastest + bounds[place])
    return bounds
