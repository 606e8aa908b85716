"""Sites that behave in ways that are legal, or common, and that cost other crawlers pages."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from gleanery import urls
from tests.loopback import Reply, html, redirect
from tests.projects import add_documents, harvest

pytestmark = pytest.mark.usefixtures("inline_workers")

MEMBERS = [f"/members/{n}" for n in range(12)]


def sitemap(site, *paths):
    entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{entries}</urlset>", type="application/xml")


def test_a_redirect_to_another_spelling_is_no_loop(site, new_project):
    site.pages = {"/": html("Home", "/caf%c3%a9", "/%7eb"), "/caf%C3%A9": html("Cafe")}
    site.pages |= {"/caf%c3%a9": redirect("/caf%C3%A9"), "/%7eb": redirect("/~b"), "/~b": redirect("/%7eb")}
    project = new_project(site.url)
    assert harvest(project) == {"/", "/caf%C3%A9"}
    assert project.why(site.url + "/~b").reason == "redirect loop"


@pytest.mark.parametrize("earlier", [redirect("/old"), Reply(status=404)])
def test_a_page_may_move_to_a_url_that_gave_nothing_before(site, new_project, earlier):
    site.pages = {"/": html("Home", "/old", "/new"), "/old": html("Page"), "/new": earlier}
    project = new_project(site.url)
    project.crawl()
    site.pages |= {"/old": redirect("/new"), "/new": html("Page")}
    with closing(sqlite3.connect(project.folder.state / "frontier.sqlite")) as database, database:
        database.execute("update urls set due_at = 1 where url like '%/old'")
    assert harvest(project, max_pages=2) == {"/", "/new"}


@pytest.mark.parametrize("refusal", [Reply(status=403), html("Login required", text="Please log in to continue.")])
def test_a_members_area_hides_no_open_page(site, new_project, refusal):
    site.pages = {"/": html("Home", *MEMBERS, "/open"), "/open": html("Open"), "*": refusal}
    progress = new_project(site.url).crawl()
    assert (progress.fetched, len(site.asked), progress.troubles) == (2, 14, ())


def test_a_ban_is_reported_and_its_pages_are_fetched_when_it_ends(site, new_project):
    site.pages = {"/": html("Home", *MEMBERS), "*": Reply(status=403)}
    project = new_project(site.url)
    project.crawl()
    assert "403" in project.status().hosts[0].trouble
    site.pages["*"] = lambda request: html(request.path)
    assert project.crawl().fetched == 13
    assert not project.status().hosts[0].trouble


def test_a_sign_out_link_is_not_followed_with_credentials(site, new_project):
    exits = ["/logout", "/users/sign_out", "/ucp.php?mode=logout", "/Account/LogOff.aspx"]
    site.pages = {"/": html("Home", *exits, "/blog/logout-explained"), "*": html("Article")}
    project = new_project(site.url, network={"headers": {site.url: {"Cookie": "session=dummy"}}})
    project.crawl()
    assert site.asked == ["/", "/blog/logout-explained"]
    assert project.why(site.url + "/logout").reason == "sign-out link"


def test_the_entries_of_a_seed_sitemap_keep_to_the_rules(site, new_project):
    site.pages = {"/map.xml": sitemap(site, "/docs/a", "/shop/b", "/docs/c.png"), "*": html("Page")}
    new_project(site.url + "/map.xml", crawl={"include": [site.host + "/docs/"]}).crawl()
    assert site.asked == ["/map.xml", "/docs/a"]


def test_a_page_that_was_taken_for_a_sitemap_is_indexed_once_linked(site, new_project):
    site.pages = {"/a": html("A", "/b"), "/b": html("B", "/c"), "/c": html("C", "/"), "/": html("Home")}
    site.pages["/sitemap.xml"] = redirect("/", 302)
    project = new_project(site.url + "/a", crawl={"delay": 0.05})
    assert harvest(project) == {"/", "/a", "/b", "/c"}

    site.pages["/sitemap.xml"] = html("Application")
    assert [project.crawl(refresh=True).fetched for _ in range(2)] == [4, 4]


def test_an_empty_reply_replaces_no_page(site, new_project):
    site.pages = {"/": html("Home", "/a", "/blank"), "/a": html("Aardvark"), "/blank": Reply("")}
    project = new_project(site.url)
    project.crawl()
    site.pages["/a"] = Reply("<html><body></body></html>")
    assert harvest(project, refresh=True) == {"/", "/a"}
    assert project.search("aardvark").hits[0].stale
    assert project.why(site.url + "/blank").reason == "empty page"


def test_pages_that_the_crawl_never_knew_can_be_gone(site, new_project):
    site.pages = {"/": html("Home", "/a", "/b"), "/a": html("A"), "/b": Reply(status=410)}
    project = new_project(site.url)
    add_documents(project, [{"url": site.url + path, "title": "Imported " + path} for path in ("/b", "/c")])
    assert harvest(project) == {"/", "/a", "/c"}

    shutil.rmtree(project.folder.state)
    site.pages["/a"] = Reply(status=410)
    assert harvest(project) == {"/", "/c"}


def test_an_outage_makes_pages_stale_whichever_url_meets_it(site, new_project):
    site.pages = {"/": redirect("/home"), "/home": html("Home"), "/map.xml": sitemap(site, "/home")}
    project = new_project(site.url + "/map.xml", site.url)
    project.crawl()
    site.pages = {"/robots.txt": Reply(status=503)}
    harvest(project, refresh=True)
    assert [(urls.target(hit.url), hit.stale) for hit in project.search().hits] == [("/home", True)]
