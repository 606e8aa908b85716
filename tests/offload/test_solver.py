import random
from itertools import product

import pytest

from gleanery.offload.jobs import Input, Job, NetworkLink, Power, Task
from gleanery.offload.solver import solve


def diamond(round_trip=0):
    tasks = [
        Task("1", 1, 0.25, pinned=True),
        Task("2", 4, 1, (Input(0, 7),)),
        Task("3", 8, 2, (Input(0, 1),)),
        Task("4", 1, 0.25, (Input(1, 1), Input(2, 1)), pinned=True),
    ]
    return Job(tasks, NetworkLink(1, 1, round_trip), Power(cpu=1, idle=0.1, send=0.4, receive=0.4))


def random_job(dice, size, amount):
    tasks = [
        Task(
            str(place),
            amount(8),
            amount(4),
            tuple(Input(source, amount(5)) for source in dice.sample(range(place), min(place, dice.randint(0, 3)))),
            pinned=dice.random() < 0.25,
        )
        for place in range(size)
    ]
    return Job(
        tasks, NetworkLink(1 + amount(3), 1 + amount(3), amount(2)), Power(amount(3), amount(1), amount(2), amount(2))
    )


def test_the_cheapest_placement_is_passed_over_if_it_is_late():
    job = diamond()
    assert job.cost(job.all_local) == pytest.approx((14, 10))
    assert job.cost(job.all_remote) == pytest.approx((6.3, 11))
    best = solve(job)
    assert (job.remote_names(best.placement), best.cost, best.is_proven) == (["3"], pytest.approx((7, 6)), True)


def test_a_long_round_trip_keeps_everything_local():
    assert not any(solve(diamond(round_trip=5)).placement)


@pytest.mark.parametrize("has_ties", [False, True])
def test_it_agrees_with_brute_force(has_ties):
    dice, mixed = random.Random(7), 0
    for _ in range(300):
        job = random_job(dice, dice.randint(1, 9), lambda most: (dice.randint if has_ties else dice.uniform)(0, most))
        costs = map(job.cost, product(*([False] if task.pinned else [False, True] for task in job.tasks)))
        deadline = job.cost(job.all_local).seconds
        best = solve(job)
        assert best.is_proven
        assert best.cost == job.cost(best.placement) == min(cost for cost in costs if cost.seconds <= deadline + 1e-9)
        mixed += best.placement not in (job.all_local, job.all_remote)
    assert mixed > 50


def test_a_search_that_is_cut_short_says_so_and_still_meets_the_deadline():
    dice = random.Random(7)
    job = random_job(dice, 200, lambda most: dice.uniform(0, most))
    best, local = solve(job, max_nodes=2000), job.cost(job.all_local)
    assert not best.is_proven
    assert best.cost.seconds <= local.seconds
    assert best.cost.joules <= local.joules
