"""Starting, pausing, and what the overview says when the work fails."""

import errno
import re
import threading

import pytest

from tests.consoles import words
from tests.loopback import Reply, html, prose
from tests.projects import add_documents, gleanery, harvest, paths
from tests.services import wait_for


def test_a_pause_publishes_what_came_in_and_frees_the_project(site, new_project, console):
    released = threading.Event()
    site.pages = {"/": html("Home", "/late"), "/late": lambda _: released.wait(60) and html("Late")}
    mine = console(new_project(site.url))
    assert (mine.settled(), site.log) == ("Paused", [])

    mine.post("start")
    wait_for(lambda: "/late" in site.asked)

    assert "Crawling" in mine.page("state")
    assert (mine.do("pause"), paths(mine.project)) == ("Paused", {"/"})
    with mine.project.folder.writing():
        assert mine.do("publish") == "Needs attention"
    assert "Another crawl" in mine.page("")

    released.set()

    assert (mine.do("start"), paths(mine.project)) == ("Up to date", {"/", "/late"})


def test_a_failed_start_is_explained_and_can_be_put_right(site, new_project, console):
    site.pages["/tax"] = html("Income tax", text="Taxpayers file a tax return with the revenue office.")
    mine = console(new_project(f"{site.url}/gone", topics=[{"description": "Garden birds"}]))

    assert mine.do("start") == "Needs attention"
    assert f"{site.url}/gone: HTTP 404" in mine.page("")

    mine.set_up({"seeds": f"{site.url}/tax"})

    assert mine.settled() == "Needs attention"
    assert "Nothing is on topic" in mine.page("")
    assert "Nothing is on topic" in mine.project.keeper().state().problem.message  # as after a restart

    mine.set_up({"description-0": "Income tax returns"})

    assert (mine.settled(), paths(mine.project)) == ("Up to date", {"/tax"})


@pytest.mark.parametrize("broken", ["/", "/robots.txt"])
def test_trying_again_asks_a_seed_that_has_recovered(site, new_project, console, broken):
    site.pages = {"/": html("Home"), broken: Reply("Down", 503)}
    mine = console(new_project(site.url))
    assert mine.do("start") == "Needs attention"

    site.pages = {"/": html("Home")}

    assert (mine.do("start"), paths(mine.project)) == ("Up to date", {"/"})


def test_a_refused_loss_can_be_published(site, new_project, console):
    pages = [f"/{number}" for number in range(12)]
    site.pages = {"/": html("Home", *pages)} | {page: html(page) for page in pages}
    project = new_project(site.url)
    harvest(project)
    site.pages |= dict.fromkeys(pages, Reply("Gone", 410))
    project.crawl(refresh=True)
    mine = console(project)

    assert (mine.do("publish"), len(paths(project))) == ("Needs attention", 13)
    assert "would drop 12 of the 13" in words(mine.page("")) and "--force" not in mine.page("")
    assert (mine.do("publish-anyway", problem="An earlier loss."), len(paths(project))) == ("Needs attention", 13)

    mine.press(mine.page(""), "Publish it anyway")

    assert (mine.settled(), len(paths(project))) == ("Paused", 1)


def test_a_rollback_names_its_target_and_holds_until_it_is_ended(copy, console):
    for number in range(2):
        add_documents(copy, [{"url": f"https://example.com/{number}", "title": "New", "text": prose(number)}])
        copy.build()
    mine = console(copy)
    page = mine.page("data")
    for _ in range(2):
        mine.press(page, "Roll back to this")
    mine.post("mark", page="results", url="https://example.net/markup", judgment="removed")
    wait_for(lambda: "data-live" not in mine.page("data").partition("<main")[2])
    restarted = console(copy)

    assert (restarted.settled(), len(paths(copy))) == ("Rolled back", 40)
    assert not {"/markup", "/1"} & paths(copy)
    assert "no longer kept" in restarted.post("data/roll-back", snapshot="gone").text

    restarted.press(restarted.page("data"), "End the rollback")

    assert (restarted.settled(), "/markup" in paths(copy), "/1" in paths(copy)) == ("Paused", False, True)


def test_each_seed_has_a_fate_and_a_spent_budget_is_named(site, new_project, console):
    site.pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /banned", type="text/plain"),
        "/": html("Home", "/late"),
        "/late": lambda _: site.closing.wait(60) and None,
    }
    project = new_project(*(site.url + path for path in ("/gone", "/banned", "/")))
    said = gleanery("crawl", project.folder.root, "--max-depth", 0, check=True).stderr
    assert "/gone: HTTP 404" in said and "/banned: robots.txt" in said
    project.crawl(max_time=0.3)
    told = words(console(project).page(""))

    assert "The time allowed for one stretch of crawling is spent" in told and "not published yet" in told
    assert (
        re.search(r"/gone HTTP 404 \(not found\)", told)
        and re.search(r"/banned [^/]*robots\.txt", told)
        and "Fetched." in told
    )


def test_a_seed_that_needs_scripts_is_not_blamed_on_the_topic(site, new_project, console):
    site.pages["/"] = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
    mine = console(new_project(site.url, topics=[{"description": "Garden birds"}], crawl={"render": False}))

    assert mine.do("start") == "Needs attention"
    assert "JavaScript" in mine.page("") and "Reword" not in mine.page("")


def test_a_crawl_that_fails_from_the_start_leaves_search_up(site, new_project, monkeypatch):
    site.pages["/"] = html("Home")
    project = new_project(site.url)
    harvest(project)

    def out_of_descriptors(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr("gleanery.crawl.crawler.open_crawler", out_of_descriptors)
    with (daemon := project.keeper()).in_background():
        assert "Too many open files" in wait_for(lambda: daemon.state().problem).message
