"""Starting, pausing, and what the overview says when the work fails."""

import errno
import threading

import pytest

from tests.consoles import wait_for, words
from tests.loopback import Reply, html
from tests.projects import harvest, paths


def test_a_pause_publishes_what_came_in_and_frees_the_project(site, new_project, console):
    released = threading.Event()
    site.pages = {"/": html("Home", "/late"), "/late": lambda _: released.wait(60) and html("Late")}
    mine = console(new_project(site.url))
    assert (mine.settled(), site.log) == ("Paused", [])

    mine.post("start")
    wait_for(lambda: "/late" in site.asked)

    assert "Crawling" in mine.page("standing")
    assert mine.post("data/roll-back").status_code == 409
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

    mine.set_up({"description-0": "Income tax returns"})

    assert (mine.settled(), paths(mine.project)) == ("Up to date", {"/tax"})


@pytest.mark.parametrize("broken", ["/", "/robots.txt"])
def test_trying_again_asks_a_seed_that_has_recovered(site, new_project, console, broken):
    site.pages = {"/": html("Home"), broken: Reply("Down", 503)}
    mine = console(new_project(site.url))
    assert mine.do("start") == "Needs attention"

    site.pages = {"/": html("Home")}

    assert (mine.do("start"), paths(mine.project)) == ("Up to date", {"/"})


def test_a_refused_loss_can_be_published_and_rolled_back(site, new_project, console):
    pages = [f"/{number}" for number in range(12)]
    site.pages = {"/": html("Home", *pages)} | {page: html(page) for page in pages}
    project = new_project(site.url)
    harvest(project)
    site.pages |= dict.fromkeys(pages, Reply("Gone", 410))
    project.crawl(refresh=True)
    mine = console(project)

    assert (mine.do("publish"), len(paths(project))) == ("Needs attention", 13)
    assert "would drop 12 of the 13" in words(mine.page("")) and "--force" not in mine.page("")
    assert (mine.do("publish-anyway"), len(paths(project))) == ("Paused", 1)
    assert (mine.do("data/roll-back"), len(paths(project))) == ("Paused", 13)
    assert "no earlier snapshot" in mine.post("data/roll-back").text


def test_a_crawl_that_fails_from_the_start_leaves_search_up(site, new_project, monkeypatch):
    site.pages["/"] = html("Home")
    project = new_project(site.url)
    harvest(project)

    def out_of_descriptors(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr("gleanery.project.daemon.rounds.open_crawler", out_of_descriptors)
    with (daemon := project.keeper()).in_background():
        assert "Too many open files" in wait_for(lambda: daemon.state().problem).message
