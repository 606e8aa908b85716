import json
from collections import Counter
from random import Random

import pytest
from msgspec import json as msgspec_json

from gleanery.coverage import matches
from gleanery.coverage.index import Document
from gleanery.coverage.probing import Prober
from gleanery.coverage.remote import open_remote
from gleanery.crawl.options import CrawlOptions
from gleanery.errors import GleaneryError, UsageError
from gleanery.fetch.options import NetworkOptions
from gleanery.project.coverage import local_index
from gleanery.queries import Query, Results
from gleanery.traffic import LoggedSearch
from gleanery.web.server import in_background
from tests.loopback import Reply, Site, html, prose
from tests.projects import add_documents, gleanery, harvest, make_project

COLOURS = ["crimson", "amber", "violet", "indigo", "scarlet", "olive"]


def document(host, number, footer=""):
    colours = " ".join(colour for bit, colour in enumerate(COLOURS) if number >> bit & 1)
    return {"url": f"https://{host}/{number}", "title": f"Note {number}", "text": f"{prose(number)} {colours}{footer}"}


def engine(folder, documents):
    project = make_project(folder)
    add_documents(project, documents)
    project.build()
    return project


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return engine(tmp_path_factory.mktemp("ours"), [document("a.example", number) for number in range(30)])


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    """Three times as large. It has half of our pages, on another host and with a line added."""
    pages = [document("b.example", number, " Mirrored yesterday.") for number in range(15, 105)]
    return engine(tmp_path_factory.mktemp("theirs"), pages)


def assert_a_third(estimate):
    assert estimate.ratio == pytest.approx(1 / 3, rel=0.15)
    assert estimate.low < 1 / 3 < estimate.high


def test_pages_are_matched_by_content(ours, theirs):
    estimate = ours.coverage(theirs.folder.root)
    assert_a_third(estimate)
    assert estimate.unfound_low < 5 / 6 < estimate.unfound_high
    assert estimate.topic_pages == pytest.approx(180, rel=0.15)


def test_a_changed_page_at_the_same_address_counts_and_a_namesake_does_not(ours):
    prober = Prober(local_index(ours.searcher), background=[])
    assert prober.finds(Document("https://a.example/3", "Rewritten", prose("new")))
    assert not prober.finds(Document("https://c.example/3", "Note 3", prose(3, words=30) + prose("other")))


def test_a_server_gives_the_same_estimate_as_its_folder(ours, theirs):
    with in_background(theirs.folder.root, port=0) as url:
        assert ours.coverage(url) == ours.coverage(theirs.folder.root)


def test_pages_past_the_window_are_drawn_as_often_as_the_rest(theirs, monkeypatch):
    monkeypatch.setattr(matches, "MAX_WINDOW", 20)
    everything, dice = matches.MatchSampler(local_index(theirs.searcher)), Random(0)
    drawn = Counter(url for _ in range(90 * 200) for url in everything.draw(dice))
    assert len(drawn) == 90
    assert 140 < min(drawn.values()) <= max(drawn.values()) < 260


def test_a_page_with_only_another_form_of_the_dividing_word_is_drawn_too(tmp_path, monkeypatch):
    monkeypatch.setattr(matches, "MAX_WINDOW", 20)
    texts = ["walking", "walking", "walked", "resting"] * 9
    pages = [{"url": f"https://a.example/{n}", "title": str(n), "text": text} for n, text in enumerate(texts)]
    everything, dice = matches.MatchSampler(local_index(engine(tmp_path, pages).searcher)), Random(0)
    assert len({url for _ in range(1000) for url in everything.draw(dice)}) == 36


def test_the_page_budget_widens_the_interval(ours, theirs):
    estimate = ours.coverage(theirs.folder.root, max_pages=25)
    assert estimate.ours.examined == estimate.theirs.examined == 25
    assert estimate.high / estimate.low > 2


def test_no_overlap_gives_no_estimate(ours, tmp_path):
    apart = engine(tmp_path, [document("c.example", number) for number in range(200, 210)])
    done = gleanery("coverage", ours.folder.root, "--against", apart.folder.root, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no overlap: 0 of 30 pages" in done.stderr


def test_random_address_draws_from_the_listed_hosts(ours, theirs, tmp_path):
    (hosts := tmp_path / "hosts.csv").write_text(
        "Host;Note\r\nwww.a.example;ours\r\nB.example;theirs\r\nc.example;\r\n"
    )
    words = ["--against", theirs.folder.root, "--sampler", "random-address", "--hosts", hosts, "--json"]
    estimate = json.loads(gleanery("coverage", ours.folder.root, *words, check=True).stdout)
    assert estimate["low"] < 1 / 3 < estimate["high"]
    with pytest.raises(UsageError, match="no page from a listed host"):
        ours.coverage(theirs.folder.root, sampler="random-address", hosts=["a.example"])


def test_random_search_sees_only_what_was_searched_for(ours, theirs):
    with pytest.raises(UsageError, match="--queries"):
        ours.coverage(theirs.folder.root, sampler="random-search")
    ours.traffic().add([LoggedSearch(f'"{prose(number).split()[1]}"', 1, 1) for number in (20, 21)])
    estimate = ours.coverage(theirs.folder.root, sampler="random-search")
    assert estimate.ratio == 1
    assert estimate.unfound_high - estimate.unfound_low > 0.3  # two searches prove little


def test_a_walk_favours_well_linked_pages_in_a_folder_and_on_a_server(new_project):
    def star(name):
        spokes = {f"/{number}": html(f"{name} {number}", "/hub") for number in range(9)}
        return Site({"/hub": html("Hub", *spokes), **spokes})

    with star("One") as one, star("Two") as two:
        ours, theirs = (
            new_project(f"{one.url}/hub", network={"allow_private": [two.host]}),
            new_project(f"{two.url}/hub"),
        )
        assert len(harvest(ours)) == len(harvest(theirs)) == 10
        with in_background(theirs.folder.root, port=0) as url:
            for other in (theirs.folder.root, url):
                estimate = ours.coverage(other, sampler="random-walk")
                assert min(estimate.ours.share, estimate.theirs.share) > 0.35  # the hub is a tenth of the pages


@pytest.mark.parametrize(
    ("against", "options", "message"),
    [
        ("missing", {}, "no folder missing"),
        pytest.param("x:" * 3000, {}, "no folder x:x", id="long"),
        (".", {"sampler": "psychic"}, "no sampler"),
        (".", {"sampler": "random-address"}, "--hosts"),
        (".", {"hosts": ["a.example"]}, "random-address"),
    ],
)
def test_wrong_calls(ours, against, options, message):
    with pytest.raises(UsageError, match=message):
        ours.coverage(against, **options)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply("<h1>Welcome</h1>"), "does not answer as a Gleanery server"),
        (Reply(status=301, headers={"Location": "/new/api/search"}), "redirects to '/new/'"),
        (Reply('{"detail": "Slow down"}', 429, {"Retry-After": "3600"}), "Slow down"),
    ],
)
def test_a_server_that_will_not_do(ours, new_site, reply, message):
    site = new_site({"*": reply})
    with pytest.raises(GleaneryError, match=message):
        ours.coverage(site.url)
    assert len(site.log) == 1


def test_a_rate_limit_is_waited_out(ours, site):
    replies = [Reply(status=429, headers={"Retry-After": "1"}), Reply(msgspec_json.encode(Results(0, [], {}, "s")))]
    site.pages["*"] = lambda _: replies.pop(0)
    with pytest.raises(GleaneryError, match="no searchable pages"):
        ours.coverage(site.url)
    assert site.log[1].at - site.log[0].at >= 1


def test_a_server_that_is_too_slow_is_named(site):
    site.pages["*"] = lambda _: site.closing.wait(60) and None
    with (
        open_remote(site.url, "", (), CrawlOptions(), NetworkOptions(read_timeout=0.05)) as slow,
        pytest.raises(GleaneryError, match=r"Cannot search .*timed out"),
    ):
        slow.search(Query())


def test_a_private_server_wants_its_token(ours, site, new_project):
    site.pages["/"] = html("Note 3", text=document("a.example", 3)["text"])
    private = new_project(site.url, network={"headers": {site.url: {"Cookie": "member=1"}}})
    harvest(private)
    with in_background(private.folder.root, port=0) as url:
        with pytest.raises(UsageError, match="wants a token"):
            ours.coverage(url)
        with pytest.raises(UsageError, match="refuses this token"):
            ours.coverage(url, token="wrong")
        assert ours.coverage(f"{url}?token={private.token()}").ratio == pytest.approx(30, rel=0.15)
