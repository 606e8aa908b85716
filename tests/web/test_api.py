import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from xml.etree import ElementTree

import feedparser
import pytest

from gleanery.search.engine import Engine
from gleanery.store.snapshots import MANIFEST, Snapshots
from tests.loopback import prose
from tests.projects import add_documents

MARKUP = '<b>x</b> & "y"'


def publish(project, documents):
    add_documents(project, documents)
    project.build()


def search(client, q="", **parameters):
    reply = client.get("/api/search", params={"q": q, **parameters})
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_a_search_gives_hits_snippets_and_facet_counts(client):
    reply = search(client, "irregular verbs", filter="level:Beginner", limit=3)

    assert reply["total"] == 5
    assert len(reply["hits"]) == 3
    assert "<mark>irregular</mark>" in reply["hits"][0]["snippet"]
    assert reply["hits"][0]["section"] == []
    assert {"value": "Beginner", "count": 5} in reply["facets"]["level"]
    assert (reply["intent"], reply["sponsored"]) == ("informational", [])
    assert reply["snapshot"] == client.get("/healthz").json()["snapshot"]


def test_filters_on_one_name_widen_and_on_different_names_narrow(client):
    levels = ["level:Beginner", "level:Advanced"]

    assert search(client, filter=levels)["total"] == 20
    assert search(client, filter=[*levels, "unit:Unit 0", "unit:Unit 1"])["total"] == 3


def test_any_facet_value_survives_the_url(client):
    values = [count["value"] for count in client.get("/api/values?facet=kind").json()]

    assert {"x:y", "R&D", MARKUP} < set(values)
    for value in values:
        assert [hit["facets"]["kind"] for hit in search(client, filter=f"kind:{value}")["hits"]] == [[value]]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("search?limit=-1", "limit"),
        ("search?limit=abc", "limit"),
        ("search?limit=1000000", "limit"),
        ("search?offset=1000000000", "offset"),
        ("search?offset=9999&limit=10", "10,000"),
        ("search?order=sideways", "order"),
        ("search?filter=Beginner", "NAME:VALUE"),
        ("search?since=yesterday", "yesterday"),
        ("search?q=" + "a" * 5000, "1,024"),
        ("search?" + "filter=a:b&" * 2000, "bytes"),
        ("suggest?q=" + "a" * 5000, "1,024"),
        ("browse?min=nan", "min"),
        ("browse?topic=astrology", "astrology"),
        ("page", "url"),
        ("search?q=a&srot=date", "'srot'. Did you mean 'sort'?"),
        ("values?facet=level&colour=red", "'colour'"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_request_is_refused_with_its_cause(client, path, named):
    reply = client.get(f"/api/{path}")

    assert reply.status_code == 400
    assert named in reply.json()["detail"]


@pytest.mark.parametrize("query_string", ["q=%ff%fe", "q=%00", "q=%ED%A0%80", "limit=&since=", "utm_source=x", "&&="])
def test_odd_query_strings_are_answered(client, query_string):
    assert client.get(f"/api/search?{query_string}").status_code == 200
    assert client.get(f"/?{query_string}").status_code == 200


def test_counting_only_and_paging_past_the_end_keep_the_total(client):
    for reply in search(client, "grammar", limit=0), search(client, "grammar", offset=30):
        assert (reply["total"], reply["hits"]) == (30, [])


def test_suggest_browse_and_page(client):
    assert any(words.startswith("irregular") for words in client.get("/api/suggest?q=irreg").json()["suggestions"])
    assert client.get("/api/browse?min=0.5&limit=2").json()["total"] == 40
    assert "plural nouns" in client.get("/api/page?url=https://example.org/lessons/0").json()["text"]
    assert client.get("/api/page?url=https://example.org/absent").status_code == 404


def test_the_specification_covers_every_parameter_and_resolves_every_reference(client):
    reply = client.get("/openapi.json")
    specification = reply.json()
    names = {parameter["name"] for parameter in specification["paths"]["/api/search"]["get"]["parameters"]}
    references = {part.partition('"')[0] for part in reply.text.split("#/components/schemas/")[1:]}

    assert names >= {"q", "filter", "limit", "offset"}
    assert "Hit" in references
    assert references <= specification["components"]["schemas"].keys()


def test_a_feed_is_well_formed_whatever_the_pages_hold(client):
    reply = client.get("/feed?q=zebra")
    feed = feedparser.parse(reply.content)

    assert reply.headers["content-type"].startswith("application/atom+xml")
    assert not feed.bozo
    assert feed.entries[0].title == f"Zebra {MARKUP}"
    assert "&lt;b&gt;x" in feed.entries[0].summary


def test_a_new_match_comes_first_in_its_feed(new_project, serve):
    project = new_project()
    publish(project, [{"url": "https://example.org/old", "title": "Owls", "text": "Owls, owls and more owls."}])
    client = serve(project)
    publish(project, [{"url": "https://example.org/new", "title": "Birds", "text": "Wrens, rooks and two owls."}])

    entries = feedparser.parse(client.get("/feed?q=owls").content).entries

    assert [entry.link for entry in entries] == ["https://example.org/new", "https://example.org/old"]


def test_a_reader_finds_the_newest_on_the_first_page_of_a_feed_and_every_match_on_one(new_project, serve):
    days = [f"{2020 - number % 27}-01-{1 + number // 27:02}" for number in range(130)]
    owls = [
        {"url": f"https://example.org/{day}", "title": "Owl", "text": prose(day), "date": day, "facets": {"by": ["Jo"]}}
        for day in days
    ]
    publish(project := new_project(), owls)
    client, pages = serve(project), []
    following = ["/feed?q=owl&filter=by:Jo&since=1990&token=any"]
    while following:
        pages.append(feedparser.parse(client.get(*following).content))
        following = [link.href for link in pages[-1].feed.links if link.rel == "next"]
        assert all("token=any" in link for link in following)

    assert [len(page.entries) for page in pages] == [50, 50, 30]
    assert sorted(entry.id for page in pages for entry in page.entries) == sorted(owl["url"] for owl in owls)
    assert {entry.published[:10] for entry in pages[0].entries} >= set(sorted(days)[-10:])
    assert {(page.feed.title, page.feed.id) for page in pages} == {
        ("Gleanery: owl (By: Jo, Since: 1990)", f"{client.base_url}feed?q=owl&filter=by:Jo&since=1990")
    }


def test_every_opensearch_template_answers_in_its_own_type(client):
    urls = ElementTree.fromstring(client.get("/opensearch.xml").content).findall("{*}Url")
    replies = {url.get("type"): client.get(url.get("template").format(searchTerms="irreg")) for url in urls}

    assert {reply.status_code for reply in replies.values()} == {200}
    assert replies["application/x-suggestions+json"].json()[0] == "irreg"


def test_before_the_first_snapshot_the_server_says_so_and_then_follows(new_project, serve):
    project = new_project()
    client = serve(project)

    assert client.get("/healthz").status_code == client.get("/api/search").status_code == 503
    assert "on their way" in client.get("/").text

    publish(project, [{"url": "https://example.org/", "title": "Owls", "text": "Owls hunt at night."}])

    assert client.get("/healthz").status_code == 200
    assert search(client, "owls")["total"] == 1


def test_twenty_swaps_under_load_give_whole_replies_from_one_snapshot(new_project, serve, tmp_path):
    project = new_project()
    snapshots, generations = Snapshots(project.folder.snapshots), []
    for size in (1, 2):
        owl = {"title": f"Owl {size}", "facets": {"of": [str(size)]}}
        publish(project, [{"url": f"https://example.org/{n}", "text": f"n{n}", **owl} for n in range(size)])
        without_checks = shutil.ignore_patterns(MANIFEST, "checksums.json")
        generations.append(shutil.copytree(snapshots.current(), tmp_path / str(size), ignore=without_checks))
    client, done = serve(project), Event()

    def ask_until_done(limit):
        while not done.wait(0.01):
            reply = search(client, "owl", limit=limit)
            size = reply["total"]
            assert [hit["title"] for hit in reply["hits"]] == [f"Owl {size}"] * size
            assert reply["facets"]["of"] == [{"value": str(size), "count": size}]

    with ThreadPoolExecutor(8) as pool:
        # The larger limit sends a search to a thread, so that swaps also fall in the middle of requests.
        askers = [pool.submit(ask_until_done, limit) for limit in (10, 100) * 4]
        try:
            for size in (1, 2) * 10:
                with snapshots.draft() as draft:
                    shutil.copytree(generations[size - 1], draft, dirs_exist_ok=True)
                    snapshots.publish(draft, snapshots.describe(draft, {}, size, topics=(), private=False))
                assert search(client, "owl")["total"] == size
        finally:
            done.set()

    for asker in askers:
        asker.result()


def test_a_slow_search_does_not_hold_up_other_visitors(client, monkeypatch):
    started, released, quick_search = Event(), Event(), Engine.search

    def stall_on_long_queries(self, query):
        if len(query.text) > 500:
            started.set()
            assert released.wait(30)
        return quick_search(self, query)

    monkeypatch.setattr(Engine, "search", stall_on_long_queries)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(search, client, "grammar " * 100)
        assert started.wait(30)
        assert search(client, "zebra")["total"] == 1
        released.set()

    assert slow.result()["total"] == 30
