import json

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from gleanery import traffic
from gleanery.errors import UsageError
from gleanery.traffic import LoggedSearch
from gleanery.web.server import in_background
from tests.consoles import Console, words
from tests.projects import configure


@pytest.fixture
def fresh(copy):
    for path in copy.folder.state.glob("traffic.*"):
        path.unlink()
    return copy


def ask(project, *paths, **headers):
    """A server saves its counts as it stops."""
    with in_background(project.folder.root, port=0) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        for path in paths:
            client.get(path, headers=headers)


def test_each_new_search_is_counted_until_the_log_is_switched_off(fresh, serve):
    carried_on = ["/?q=grammar&offset=10", "/?q=grammar&filter=level:Beginner", "/feed?q=grammar", "/", "/?q=+"]
    ask(fresh, "/?q=Grammar", "/api/search?q=+grammar&limit=3", "/?q=qqqqzz", "/?q=" + "long+" * 50, *carried_on)
    ask(fresh, "/api/search?q=probe", **{"User-Agent": "gleanery/0.1"})
    mine = Console(serve(fresh), fresh)

    assert fresh.traffic().searches() == [LoggedSearch("grammar", 2, 30), LoggedSearch("qqqqzz", 1, 0)]
    assert "Found nothing Search Times qqqqzz 1 Stop" in words(mine.page("searches"))

    mine.post("searches/switch", log="off")
    ask(fresh, "/?q=zebra")

    assert fresh.traffic().searches() == []


def test_new_words_are_counted_with_what_narrowed_them_but_half_typed_ones_are_not(fresh):
    narrowed = "filter=level:Beginner&since=2020"
    ask(fresh, f"/?q=zeb&typing=true&{narrowed}", f"/?q=zebra&{narrowed}", f"/?q=zebra&{narrowed}&order=newest")

    assert fresh.traffic().searches() == [LoggedSearch("zebra", 1, 0, narrowed)]


def test_the_log_keeps_the_frequent_and_the_latest_within_its_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(traffic, "KEPT", 5)
    log = traffic.Traffic(tmp_path)
    log.add([LoggedSearch("often", 3, 1)])
    for number in range(60):
        log.add([LoggedSearch(f"once {number}", 1, 1)])
        texts = [search.text for search in log.searches()]
        assert len(texts) <= 15 and texts[0] == "often" and f"once {number}" in texts


def test_metrics_need_their_token_and_have_few_labels(fresh, serve):
    ask(fresh, "/api/search", "/api/search?limit=x", "/missing/1", "/missing/2", "/static/base.css", "/console/a")
    client = serve(fresh)
    text = client.get("/metrics", headers={"Authorization": f"Bearer {fresh.token('metrics')}"}).text
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}

    assert {key[1:]: value for key, value in samples.items() if key[0] == "gleanery_requests_total"} == {
        ("/api/search", "200"): 1,
        ("/api/search", "400"): 1,
        ("other", "404"): 2,
        ("/static", "200"): 1,
        ("/console", "401"): 1,
    }
    assert samples["gleanery_request_seconds_count", "/api/search"] == 2
    assert samples["gleanery_pages_searchable",] == 40
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", params={"token": fresh.token("search")}).status_code == 401


def test_the_json_log_holds_no_address_words_or_token(fresh):
    configure(fresh, serve={"log_file": "log.jsonl"})
    ask(fresh, "/api/search?q=zebra", f"/console/?token={fresh.token('console')}")
    text = (fresh.folder.root / "log.jsonl").read_text()
    first, second = map(json.loads, text.splitlines())

    assert first.keys() == {"time", "level", "event", "method", "route", "status", "ms"}
    assert (first["route"], first["status"], second["route"]) == ("/api/search", 200, "/console")
    assert not [secret for secret in ("zebra", "127.0.0.1", fresh.token("console")) if secret in text]

    configure(fresh, serve={"log_file": "missing/log.jsonl"})
    with pytest.raises(UsageError, match=r"serve\.log_file"):
        ask(fresh)


def test_search_goes_on_when_the_log_is_damaged_and_the_log_starts_anew(fresh, caplog):
    (fresh.folder.state / "traffic.sqlite").write_text("not a database" * 100)
    ask(fresh, "/api/search?q=zebra")

    assert "not being counted" in caplog.text and "traffic.sqlite" in caplog.text

    ask(fresh, "/api/search?q=gadget")

    assert [search.text for search in fresh.traffic().searches()] == ["gadget"]
