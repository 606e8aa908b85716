import shutil
import threading
import time

import pytest

from gleanery import urls
from gleanery.crawl.status import fate
from gleanery.indexer.loss_guard import LossError
from gleanery.store.folder import size
from tests.loopback import Reply, html, prose, redirect
from tests.projects import configure, harvest, paths

pytestmark = pytest.mark.usefixtures("inline_workers")


def plain_site(count):
    pages = {f"/p{n}": html(f"Page {n}") for n in range(count)}
    return pages | {"/": html("Home", *pages)}


def rebuilt(project):
    shutil.rmtree(project.folder.derived)
    shutil.rmtree(project.folder.snapshots)
    project.build()
    return list(project.pages())


def test_no_outage_removes_a_page(site, new_project):
    site.pages = healthy = plain_site(30)
    project = new_project(site.url, network={"read_timeout": 0.2})
    before = harvest(project)
    outages = [
        {"*": Reply(status=503)},
        {"*": Reply(status=403)},
        {"*": lambda request: request.server.closing.wait(1) and None},
        {"*": redirect("/maintenance", 302), "/maintenance": html("Our shop is having a rest")},
        {"/robots.txt": Reply(status=500)},
    ]
    for site.pages in outages:
        assert harvest(project, refresh=True, per_host=8) >= before
        hits = project.search(limit=50).hits
        assert {urls.target(hit.url) for hit in hits if hit.stale} >= before

    site.pages = healthy
    assert harvest(project, refresh=True) >= before
    assert not {urls.target(hit.url) for hit in project.search(limit=50).hits if hit.stale} & before


def test_an_unchanged_parent_hides_no_change(site, new_project):
    def home(request):
        if request.headers["If-None-Match"] == '"1"':
            return Reply(status=304)
        return Reply(html("Home", "/child"), headers={"ETag": '"1"'})

    site.pages = {"/": home, "/child": html("Child", text="An aardvark.")}
    project = new_project(site.url)
    harvest(project, max_pages=2)
    site.pages["/child"] = html("Child", text="A zebra.")

    assert harvest(project, refresh=True, max_pages=2) == {"/", "/child"}
    assert [seen.headers["If-None-Match"] for seen in site.log if seen.target == "/"] == [None, '"1"']
    assert (project.search("aardvark").total, project.search("zebra").total) == (0, 1)
    intervals = [fate(project.folder.state, site.url + path)[0].interval / 3600 for path in ("/", "/child")]
    assert intervals == [36, 12]

    shutil.rmtree(project.folder.archive)
    assert harvest(project) == {"/", "/child"}


def test_removed_pages_leave_and_stay_away(site, new_project):
    site.pages = plain_site(7)
    project = new_project(site.url)
    harvest(project)
    site.pages |= {
        "/p0": Reply(status=410),
        "/p1": Reply(status=404),
        "/p2": Reply(site.pages["/p2"], headers={"X-Robots-Tag": "noindex"}),
        "/robots.txt": "User-agent: *\nDisallow: /p3",
        "/p4": redirect("/new4"),
        "/new4": site.pages["/p4"],
        "/p5": redirect("/new5", 302),
        "/new5": site.pages["/p5"],
    }
    assert harvest(project, refresh=True, max_pages=8) == {"/", "/p1", "/new4", "/new5", "/p6"}
    assert harvest(project, refresh=True) == {"/", "/new4", "/new5", "/p6"}
    assert list(project.pages()) == rebuilt(project)

    site.pages = plain_site(7)
    assert harvest(project, refresh=True) >= set(site.pages)


def test_a_copy_takes_over_when_the_kept_page_goes(site, new_project):
    article = html("Article", text=prose("article", 300))
    site.pages = {"/": html("Home", "/article?print=1", "/article"), "/article": article, "/article?print=1": article}
    project = new_project(site.url)
    assert harvest(project) == {"/", "/article"}
    assert project.search("article").hits[0].copies == (site.url + "/article?print=1",)
    assert site.url + "/article" in project.why(site.url + "/article?print=1").detail
    site.pages["/article"] = Reply(status=410)
    assert harvest(project, refresh=True) == {"/", "/article?print=1"}


@pytest.mark.parametrize("disaster", [Reply(status=410), html("Under new management"), redirect("/")])
def test_a_bad_crawl_does_not_replace_a_good_index(site, new_project, disaster):
    site.pages = plain_site(30)
    project = new_project(site.url)
    before = harvest(project)
    site.pages = {"/": site.pages["/"], "*": disaster}
    with pytest.raises(LossError, match="of the 31 being served"):
        harvest(project, refresh=True)
    assert paths(project) == before
    assert project.build(force=True).pages <= 2
    project.roll_back()
    assert paths(project) == before


def test_losses_that_the_operator_chose_are_published(site, new_project):
    site.pages = plain_site(30)
    project = new_project(site.url)
    harvest(project)
    configure(project, crawl={"exclude": ["/p1*"]}, build={"remove": [f"{site.url}/p{n}" for n in range(20, 30)]})
    assert project.build().pages == 10


def test_the_budget_drops_only_superseded_captures(site, new_project):
    site.pages = plain_site(20)
    project = new_project(site.url)
    project.crawl()
    budget = 1.5 * size(project.folder.archive)
    configure(project, archive={"budget_mib": budget / 2**20})
    for edition in range(3):
        site.pages |= {f"/p{n}": html(f"Page {n}", text=prose((n, edition))) for n in range(1, 15)}
        site.pages["/p0"] = Reply(status=410)
        project.crawl(refresh=True)
    assert size(project.folder.archive) <= budget

    configure(project, archive={"budget_mib": 0.001})
    assert len(harvest(project)) == 20
    assert prose((7, 2)) in {page.url: page.text for page in project.pages()}[site.url + "/p7"]
    assert list(project.pages()) == rebuilt(project)


def test_a_page_whose_record_was_torn_is_fetched_again(site, new_project):
    site.pages = plain_site(5)
    project = new_project(site.url)
    before = harvest(project)
    [file] = project.folder.archive.iterdir()
    file.write_bytes(torn := file.read_bytes()[:-100])
    site.log.clear()
    assert harvest(project) == before
    assert len(site.asked) == 1
    assert file.read_bytes() == torn


def test_a_kept_engine_follows_the_site_without_attention(site, new_project):
    def wait_for(word):
        deadline = time.monotonic() + 60
        while not (keeper.published and project.search(word).total):
            assert time.monotonic() < deadline and thread.is_alive()
            time.sleep(0.05)

    site.pages = {"/": html("Home", text="An aardvark.")}
    project = new_project(site.url, crawl={"min_revisit_hours": 1e-4, "max_revisit_hours": 1e-4})
    keeper = project.keeper()
    thread = threading.Thread(target=keeper.keep)
    thread.start()
    try:
        wait_for("aardvark")
        site.pages = {"/": html("Home", "/new"), "/new": html("New", text="A zebra.")}
        wait_for("zebra")
    finally:
        keeper.stop()
        thread.join()
    assert project.search("aardvark").total == 0
