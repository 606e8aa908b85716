import threading
import time
from itertools import product

import pytest

from gleanery.edge import measurement, placement
from gleanery.edge.origin import Server
from gleanery.edge.placement import Choice
from gleanery.edge.staged_search import STAGES
from gleanery.offload.jobs import Job, NetworkLink, Power, Task

SEARCHES = [
    {"words": "irregular verbs", "filter": "level:Beginner", "explain": True},
    {"words": '"plural nouns" -verbs', "offset": 20},
    {"words": "", "like": "https://example.org/lessons/7"},
    {"words": "语法", "limit": 0},
]
ALL_HERE = dict.fromkeys(STAGES, "edge")


@pytest.fixture
def edge(origin, new_edge, monkeypatch):
    monkeypatch.setattr(placement, "_REST_FACTOR", 0)
    edge = new_edge(origin.url)
    edge.update()
    return edge


def delay_embedding(node, wait):
    engine = node.project.searcher.snapshot().engine

    def stages():
        made = type(engine).stages(engine)
        made.embed = lambda plan, embed=made.embed: (wait(), embed(plan))[1]
        return made

    engine.stages = stages


def place(edge, sides, seconds=10):
    tasks = [Task(stage, seconds, seconds) for stage in STAGES]
    edge.project._placer.choice = Choice(Job(tasks, NetworkLink(1, 1, 0), Power()), tuple(sides))


def ran(edge):
    return edge.search(where=True)["ran"]


def test_results_are_equal_wherever_the_stages_run(origin, edge):
    expected = [origin.search(**search) for search in SEARCHES]
    for sides in product([False, True], repeat=len(STAGES)):
        place(edge, sides)
        replies = [edge.search(**search, where=True) for search in SEARCHES]
        for reply in replies:
            assert [side == "origin" for side in reply.pop("ran").values()] == list(sides)
        assert replies == expected


def test_a_quick_edge_sends_no_search_to_its_origin(origin, edge, monkeypatch):
    monkeypatch.setattr(measurement, "_NOT_WORTH_SENDING_SECONDS", 10)
    delay_embedding(origin, lambda: asked.append(True))
    asked = []
    edge.search()
    edge.update()
    assert (ran(edge), asked, edge.get("/api/edge").json()["placements"]) == (ALL_HERE, [], {})


def test_a_slow_stage_moves_to_the_origin_and_back_when_the_line_gets_slow(edge, monkeypatch):
    delay_embedding(edge, lambda: time.sleep(0.4))
    assert ran(edge) == ALL_HERE
    edge.update()
    assert ran(edge)["embed"] == "origin"
    placements = edge.get("/api/edge").json()["placements"]
    assert placements["chosen"]["modelled_joules"] < placements["all_local"]["modelled_joules"]

    monkeypatch.setattr(Server, "echo", lambda *_, **__: 60)
    edge.update()
    assert edge.project.choice is None


@pytest.mark.parametrize("mishap", [lambda origin: origin.close(), lambda origin: origin.publish(501)])
def test_stages_come_home_when_the_origin_is_gone_or_on_another_snapshot(origin, edge, mishap):
    expected = edge.search()
    place(edge, [True] * 4)
    mishap(origin)
    assert edge.search(where=True) == expected | {"ran": ALL_HERE}
    assert edge.project.choice is None


def test_a_stalled_origin_is_not_waited_for(origin, edge):
    expected, release = edge.search(), threading.Event()
    delay_embedding(origin, release.wait)
    place(edge, [True] * 4, seconds=0.01)
    try:
        assert [edge.search(), edge.search()] == [expected, expected]
    finally:
        release.set()
    assert edge.project.choice is None


def test_the_origin_refuses_calls_that_it_cannot_take(origin):
    def status(name, body, snapshot=None, **headers):
        target = f"/snapshots/calls/{snapshot or origin.project.snapshot().id}/{name}"
        return origin.client.post(target, content=body, headers=headers).status_code

    assert status("suggest", b"\x91\xa1g") == 200
    assert status("suggest", b"\x91\xa1g", snapshot="1") == 409
    assert status("suggest", b"nonsense") == 422
    assert status("suggest", bytes(5_000_000)) == 413
    assert status("pages", b"\x90") == status("advance", b"\x90", **{"Gleanery-Release": "0.0.1"}) == 404
