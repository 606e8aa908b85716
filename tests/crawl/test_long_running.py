"""What months of running bring: lost files, wrong clocks, failures that pass, and sites that turn over."""

import itertools
import os
import random
import shutil
import sqlite3
import ssl
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from gleanery import Project, urls
from gleanery.crawl import budget
from gleanery.crawl.progress import Ending
from gleanery.crawl.status import crawl_status, fate, next_due, seed_fates
from gleanery.errors import GleaneryError
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.schedule import MOST_LAPSES, RevisitSchedule
from gleanery.frontier.tables import is_damage
from tests.loopback import Reply, html, prose, redirect
from tests.projects import add_documents, configure, harvest, paths

pytestmark = pytest.mark.usefixtures("inline_workers")

MONTH = 31 * 24


def edition(word, numbers=range(4)):
    pages = {f"/p{n}": html(f"Page {n}", text=f"{word} {prose(n)}") for n in numbers}
    return pages | {"/": html("Home", *pages)}


def holding(project, word):
    project.build(force=True)
    return sum(word in page.text for page in project.pages())


@pytest.mark.parametrize("parts", [("archive", "derived"), ("state",)], ids=["old archive", "old state"])
def test_a_backup_of_two_moments_is_put_right_unasked(site, new_project, tmp_path, parts):
    site.pages = edition("alpha")
    project = new_project(site.url)
    project.crawl()
    shutil.copytree(project.folder.root, tmp_path / "early")
    site.pages = edition("beta")
    project.crawl(refresh=True)
    for part in parts:
        shutil.rmtree(project.folder.root / part)
        shutil.copytree(tmp_path / "early" / part, project.folder.root / part)

    # In each case the site shows what the crawl database last saw, and the archive holds something else.
    site.pages = edition(word := "alpha" if parts == ("state",) else "beta")
    project.crawl()
    assert holding(project, word) == 4


@pytest.mark.parametrize("loss", ["deleted", "damaged"])
def test_without_its_database_a_crawl_still_revisits_pages_that_nothing_links_to(site, new_project, loss):
    site.pages = edition("alpha")
    project = new_project(site.url)
    project.crawl()
    file = project.folder.state / "frontier.sqlite"
    if loss == "deleted":
        shutil.rmtree(project.folder.state)
    else:
        file.write_bytes(file.read_bytes()[:4096] + bytes(20_000))
        with pytest.raises(GleaneryError, match="A crawl makes it again"):
            project.status()
    site.pages = edition("beta") | {"/": html("Home")}
    assert project.crawl().fetched == 5
    assert holding(project, "beta") == 4


def test_a_deleted_seed_takes_its_pages_and_their_budget_along(site, new_site, new_project):
    site.pages, other = edition("alpha", range(7)), new_site(edition("beta", range(10, 14)))
    project = new_project(other.url, crawl={"max_pages": 5})
    project.crawl()
    configure(project, seeds=[site.url])
    assert project.crawl().new_pages == 5
    assert (holding(project, "alpha"), holding(project, "beta")) == (4, 0)

    configure(project, seeds=[site.url, other.url])
    assert project.crawl().fetched == 10
    assert holding(project, "beta") == 4


def test_an_erased_page_is_not_fetched_again(site, new_project):
    site.pages = edition("alpha")
    project = new_project(site.url)
    project.crawl()
    configure(project, build={"erase": [site.url + "/p1"]})
    project.crawl(refresh=True)
    assert (site.asked.count("/p1"), site.asked.count("/p2")) == (1, 2)


@pytest.mark.parametrize("tag", ["noindex", ["noarchive", "noindex"]], ids=["one header", "a second header"])
def test_noindex_counts_on_a_304_and_so_does_its_withdrawal(site, new_project, tag):
    headers = {"ETag": '"1"'}
    site.pages = {"/": html("Home", "/a")}
    site.pages["/a"] = lambda asked: Reply(*("", 304) if asked.headers["If-None-Match"] else (html("A"), 200), headers)
    project = new_project(site.url)
    project.crawl()
    headers["X-Robots-Tag"] = tag
    assert [harvest(project, refresh=True) for _ in range(2)] == [{"/"}] * 2
    del headers["X-Robots-Tag"]
    assert harvest(project, refresh=True) == {"/", "/a"}


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Two servers' contexts, and the file that vouches for the first."""
    folder, contexts = tmp_path_factory.mktemp("tls"), []
    request = "openssl req -x509 -newkey ed25519 -nodes -days 900 -addext subjectAltName=IP:127.0.0.1 -subj"
    for name in ("good", "bad"):
        files = folder / f"{name}.pem", folder / f"{name}.key"
        command = [*request.split(), f"/CN={name}", "-out", files[0], "-keyout", files[1]]
        subprocess.run(command, capture_output=True, check=True)
        contexts.append(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        contexts[-1].load_cert_chain(*files)
    return *contexts, folder / "good.pem"


def test_a_bad_certificate_sets_its_host_aside_and_fails_no_page(site, new_project, certificates, monkeypatch):
    good, bad, authority = certificates
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", ssl.create_default_context(cafile=authority))
    site.pages, site.tls = edition("alpha"), good
    project = new_project(f"https://{site.host}")
    project.crawl(max_pages=2)
    site.tls = bad
    [(_, trouble)] = project.crawl().troubles
    assert (trouble.reason, project.status().skipped) == ("bad certificate", {})
    site.tls = good
    assert project.crawl().fetched == 5


def test_robots_that_lead_to_a_bad_certificate_allow_nothing(site, new_site, new_project, certificates):
    elsewhere = new_site()
    elsewhere.tls = certificates[1]
    site.pages = edition("alpha") | {"/robots.txt": redirect(f"https://{elsewhere.host}/robots.txt")}
    with pytest.raises(GleaneryError, match="bad certificate"):
        new_project(site.url, network={"allow_private": [elsewhere.host]}).crawl()
    assert site.asked == []


def test_a_link_to_a_scheme_that_the_host_lacks_stops_no_other(site, new_project):
    site.pages = edition("alpha") | {"/": html("Home", *(f"https://{site.host}/{n}" for n in range(9)), "/p1")}
    progress = new_project(site.url, network={"connect_timeout": 2}).crawl()
    assert (progress.fetched, progress.troubles) == (2, ())


def test_a_proxy_that_wants_a_password_fails_no_page(new_site, new_project):
    pages = {f"http://example.org{path}": page for path, page in edition("alpha").items()}
    proxy = new_site(pages)
    project = new_project("http://example.org/", network={"proxy": proxy.url})
    project.crawl(max_pages=2)
    proxy.pages = {"*": Reply(status=407)}
    assert project.crawl().troubles[0][1].reason == "proxy refused"
    proxy.pages = pages
    assert project.crawl().fetched == 5


def test_no_failure_is_final(site, new_project, pass_hours):
    failures = [Reply(status=404), Reply(status=410), Reply(status=403), Reply(type="image/png"), redirect("/p4")]
    site.pages = edition("alpha", range(5)) | {f"/p{n}": failure for n, failure in enumerate(failures)}
    project = new_project(site.url)
    assert project.crawl().fetched == 1
    site.pages = edition("alpha", range(5))
    assert project.crawl().fetched == 1
    pass_hours(25)
    assert project.crawl(max_pages=4).fetched == 4
    assert project.crawl().fetched == 6


def test_a_host_that_is_down_makes_nothing_due(site, new_site, new_project):
    site.pages, down = edition("alpha"), new_site({"/robots.txt": Reply(status=503)})
    project = new_project(site.url, down.url)
    project.crawl()
    assert next_due(project.folder.state) > time.time() + 20 * 3600


def test_a_far_off_retry_after_holds_a_host_for_a_day(site, new_project, pass_hours):
    site.pages = edition("alpha") | {"/p0": Reply(status=429, headers={"Retry-After": "Fri, 31 Dec 2099 23:59:59 GMT"})}
    project = new_project(site.url)
    held = project.crawl().fetched
    site.pages = edition("alpha")
    assert project.crawl().fetched == held < 5
    pass_hours(25)
    assert project.crawl().fetched == 5


def test_a_crawled_page_that_an_import_deleted_is_fetched_again(site, new_project):
    site.pages = edition("alpha")
    project = new_project(site.url)
    project.crawl()
    add_documents(project, [{"url": site.url + "/p1", "title": "Ours", "text": prose("ours")}])
    add_documents(project, [{"url": site.url + "/p1", "deleted": True}])
    assert holding(project, "alpha") == 3
    project.crawl()
    assert holding(project, "alpha") == 4


def test_a_long_dead_url_is_forgotten_unless_it_is_still_linked(site, new_project, pass_hours):
    site.pages = edition("alpha") | {"/p0": Reply(status=404)}
    project = new_project(site.url)
    project.crawl()
    site.pages |= {"/": html("Home", "/p0", "/p2"), "/p1": Reply(status=410)}
    for _ in range(MOST_LAPSES + 2):
        pass_hours(MONTH)
        project.crawl()
    assert site.asked.count("/p1") == 1 + MOST_LAPSES
    assert fate(project.folder.state, site.url + "/p1")[0] is None
    assert fate(project.folder.state, site.url + "/p0")[0].reason == "HTTP 404"


def test_a_change_is_one_of_text_or_links(site, new_project):
    numbers = itertools.count()

    def with_token(_):
        token = next(numbers)
        return (
            html("Form", f"/?_={token}", head=f'<meta name="csrf" content="{token}">')
            + f'<a rel=nofollow href="/x?t={token}">x</a>'
        )

    site.pages = {"/": html("Home", "/form", "/list"), "/form": with_token}
    site.pages["/list"] = lambda _: html("List", f"/item{next(numbers)}")
    project = new_project(site.url)
    project.crawl()
    first = fate(project.folder.state, site.url + "/form")[0]
    project.crawl(refresh=True)
    form, listing = (fate(project.folder.state, site.url + path)[0] for path in ("/form", "/list"))
    assert (form.interval / 3600, listing.interval / 3600) == (36, 12)
    assert form.captured_at == first.captured_at < form.fetched_at


def test_new_pages_take_turns_with_revisits(site, new_project):
    site.pages = edition("alpha", range(40))
    project = new_project(site.url)
    project.crawl(max_pages=21)
    old = set(site.asked)
    site.log.clear()
    project.crawl(refresh=True)
    assert 8 <= sum(target in old for target in site.asked[:20]) <= 12


def test_a_clock_that_was_a_year_ahead_freezes_nothing(site, new_project, pass_hours):
    site.pages = edition("alpha") | {"/p0": Reply(status=503)}
    project = new_project(site.url)
    pass_hours(12 * MONTH)
    project.crawl()
    pass_hours(-12 * MONTH)
    site.pages = edition("beta") | {"/p3": Reply(status=410)}
    project.crawl()
    assert (holding(project, "alpha"), holding(project, "beta")) == (0, 3)


def test_a_shorter_longest_interval_holds_at_once(site, new_project):
    site.pages = edition("alpha")
    project = new_project(site.url)
    project.crawl()
    before = next_due(project.folder.state)
    configure(project, crawl={"max_revisit_hours": 2})
    project.crawl()
    assert next_due(project.folder.state) < before - 20 * 3600


EXPIRED = html("Expired", head='<meta name="robots" content="noindex">')


@pytest.mark.parametrize(
    "end", [*(Reply(status=n) for n in (410, 404, 403, 500)), redirect("/"), redirect("/", 302), EXPIRED]
)
def test_dead_pages_give_their_budget_back(site, new_project, end):
    site.pages = edition("alpha")
    project = new_project(site.url, crawl={"max_pages": 5})
    project.crawl()
    site.pages = edition("beta", range(4, 10)) | dict.fromkeys(["/p0", "/p1", "/p2", "/p3"], end)
    progress = [project.crawl(refresh=True) for _ in range(2)][-1]
    assert (progress.fetched, progress.ending, holding(project, "beta")) == (5, Ending.PAGE_BUDGET, 4)


def test_pages_that_always_were_noindex_keep_counting(site, new_project):
    site.pages = edition("alpha", range(9)) | {f"/p{n}": EXPIRED for n in range(9)}
    project = new_project(site.url, crawl={"max_pages": 4})
    assert [project.crawl(refresh=True).new_pages for _ in range(3)] == [4, 0, 0]


def test_a_web_crawl_rests_when_it_stops_paying(site, new_project, monkeypatch):
    def endless(request):
        text = "A diesel engine drives the gearbox, the axle and the wheels of the lorry. " + request.path
        return html("Car engines", *(f"{request.path}{n}" for n in range(9)), text=text)

    monkeypatch.setattr(budget, "TRIAL_PAGES", 30)
    bread = "Sourdough bread rises with a starter of flour and water. Knead the dough, proof the loaf and bake it hot."
    site.pages = {"/": html("Baking bread", "/a", text=bread), "*": endless}
    project = new_project(site.url, topics=[{"description": "baking bread"}], crawl={"min_harvest": 0.5})
    assert project.crawl().ending is Ending.LOW_HARVEST
    site.log.clear()
    site.pages["/"] = html("Baking bread", "/a", "/b", text=bread)
    project.crawl(refresh=True)
    status = project.status()
    assert (status.ending, status.waiting, status.skipped["unpromising"] > 30) == (Ending.LOW_HARVEST, 0, True)
    assert "/b" in site.asked and status.fetched < 35
    assert project.crawl(max_pages=50).fetched == 50


def test_each_seed_has_a_fate(site, new_site, new_project):
    app = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    site.pages = {
        "/": html("Home"),
        "/old": redirect("/lost"),
        "/app": app,
        "/robots.txt": "User-agent: *\nDisallow: /x",
    }
    down = new_site({"/robots.txt": Reply(status=503)})
    seeds = [*(site.url + path for path in ("/", "/old", "/x", "/app")), down.url + "/"]
    project = new_project(*seeds, crawl={"render": False})
    assert {fate.state for fate in seed_fates(project.folder.state, seeds)} == {"waiting"}
    project.crawl()
    assert [
        (fate.state, fate.reason, urls.target(fate.final_url)) for fate in seed_fates(project.folder.state, seeds)
    ] == [
        ("fetched", "", "/"),
        ("failed", "HTTP 404", "/lost"),
        ("failed", "robots.txt", "/x"),
        ("fetched", "needs JavaScript", "/app"),
        ("failed", "HTTP 503", "/"),
    ]


def test_a_database_of_format_1_is_read_as_it_is_and_upgraded_by_a_crawl(site, tmp_path):
    project = Project(shutil.copytree(Path(__file__).parents[1] / "releases/0.1.0", tmp_path / "project"))
    file = project.folder.state / "frontier.sqlite"
    stored, before = file.read_bytes(), crawl_status(project.folder.state).hosts
    assert sum(host.fetched for host in before.values()) and file.read_bytes() == stored

    # Everything goes through a proxy of the test's own, which says that the old site is down.
    site.pages = {"*": Reply(status=503)}
    configure(project, network={"proxy": site.url}, crawl={"delay": 0, "backoff": 0}, archive={"min_free_mib": 1})
    project.build()
    served = paths(project)
    assert project.crawl().fetched == sum(host.fetched for host in before.values())
    assert harvest(project) == served
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("pragma user_version").fetchone() == (2,)
        assert database.execute("select count(*) from urls where fetched_at and not captured_at").fetchone() == (0,)


def test_a_flipped_bit_in_the_database_is_named_as_damage_or_does_no_harm(site, new_project, pass_hours):
    site.pages = edition("alpha") | {"/p0": Reply(status=404)}
    project = new_project(site.url)
    project.crawl()
    state = project.folder.state
    whole = (state / "frontier.sqlite").read_bytes()
    dice, noticed = random.Random(0), 0
    # The numbers of formats are left alone, as a later format looks just the same.
    places = [place for place, byte in enumerate(whole) if byte and place not in (18, 63)]
    for place in dice.sample(places, int(os.environ.get("GLEANERY_FLIPS", 200))):
        flipped = bytes([whole[place] ^ 1 << dice.randrange(8)])
        (state / "frontier.sqlite").write_bytes(whole[:place] + flipped + whole[place + 1 :])
        try:
            crawl_status(state)
            with closing(CrawlDb(state, RevisitSchedule())) as crawldb:
                crawldb.check()
                for record in crawldb.scan(crawldb.tables.visited()):
                    assert record.url.startswith(site.url)
                    crawldb.fall_due(record)
                crawldb.tables.files()
        except Exception as error:
            assert is_damage(error), place
            noticed += 1
    assert noticed > 50
