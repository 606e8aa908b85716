import random
import re

import pytest

from gleanery.edge.cache import ReplyCache

TARGETS = [
    "/api/search?q=verbs&filter=level:Beginner&explain=true",
    "/api/search?q=iregular",
    "/api/search?since=never",
    "/api/suggest?q=gram",
    "/api/values?facet=level&find=b",
    "/api/browse?limit=3",
    "/api/browse?topic=none",
    "/api/page?url=https://example.org/lessons/7",
    "/api/page?url=https://example.org/none",
    "/?q=verbs&facet=level",
    "/browse",
    "/cached?url=https://example.org/lessons/7",
]


@pytest.fixture
def edge(origin, new_edge):
    edge = new_edge(origin.url, cache=20)
    assert edge.get("/healthz").status_code == 503
    edge.update()
    return edge


def seen(node, target):
    reply = node.get(target)
    return reply.status_code, re.sub(r"<span>A local copy.*\n", "", reply.text).replace(node.url, "/")


def test_it_serves_the_same_pages_and_api_without_a_copy(origin, edge):
    for target in TARGETS * 2:
        assert seen(edge, target) == seen(origin, target)
    assert not edge.project.folder.snapshots.exists()


def test_kept_replies_outlive_the_origin_and_a_restart(origin, edge, new_edge):
    assert [edge.search(where=True)["ran"]["search"] for _ in range(2)] == ["origin", "cache"]
    expected = origin.search()
    origin.close()
    edge.close()

    edge = new_edge(None)
    assert edge.search() == expected
    missed = edge.get("/api/search?q=nouns")
    assert (missed.status_code, "not stored here" in missed.json()["detail"]) == (503, True)


def test_a_miss_after_a_build_moves_the_whole_cache_to_the_new_snapshot(origin, edge, new_edge):
    far = new_edge(edge.url, "far", cache=5)
    far.update()
    before = far.search("grammar")
    origin.publish(500)
    assert far.search("nouns") == origin.search("nouns")
    assert far.search("grammar")["total"] == before["total"] + 1


def test_a_torn_reply_is_fetched_again(origin, edge):
    edge.search()
    [kept] = (edge.project.folder.derived / "replies").iterdir()
    kept.write_bytes(kept.read_bytes()[:100])
    assert edge.search() == origin.search()


def test_the_cache_is_bounded_and_rare_searches_do_not_push_out_popular_ones(tmp_path):
    cache = ReplyCache(tmp_path, 10)
    cache.put("1", b"popular", b"reply")
    assert (cache.get("1", b"popular"), cache.get("2", b"popular")) == (b"reply", None)
    dice = random.Random(7)
    for _ in range(100):
        cache.put("1", dice.randbytes(8), b"other")
    cache.put("1", b"long", bytes(1 << 20))
    assert (cache.get("1", b"popular"), cache.get("1", b"long")) == (b"reply", None)
    assert len(list(tmp_path.iterdir())) == 10
    ReplyCache(tmp_path, 3)
    assert len(list(tmp_path.iterdir())) == 3
