import gzip
import stat

import pytest
from msgspec.structs import replace

from gleanery import urls
from gleanery.parse.history import editions
from gleanery.project.indexer import Indexer
from tests.indexer.archives import SITE, crawled, pages
from tests.loopback import Reply, html, prose, redirect
from tests.projects import add_documents, configure, gleanery, paths

HOME = {"/": html("Home")}


def built(project):
    project.build()
    return paths(project)


@pytest.mark.parametrize("removed", ["/story", "/story?print=1"])
def test_a_removal_takes_the_copies_even_after_the_page_has_gone(new_project, removed):
    project = new_project(SITE, build={"remove": [SITE + removed]})
    crawled(project, HOME | {"/story": html("Story"), "/story?print=1": html("Story")})
    assert built(project) == {"/"}
    for fate in (html("Withdrawn"), Reply(status=410)):
        crawled(project, {removed: fate})
        configure(project, archive={"budget_mib": 0.001})
        assert built(project) == {"/"}


def test_a_removed_address_that_comes_to_show_another_page_does_not_take_it(new_project):
    project = new_project(SITE, build={"remove": [f"{SITE}/news/story", f"{SITE}/junk"]})
    crawled(project, HOME | {"/news": html("News"), "/news/story": html("Story"), "/junk": HOME["/"]})
    crawled(project, {"/news/story": html("News")})
    assert built(project) == {"/", "/news"}


@pytest.mark.parametrize("ruling", ["remove", "spam"])
def test_a_ruling_follows_its_page_and_not_what_takes_its_place(new_project, ruling):
    named = ["/dead", "/merged", "/moved", "/folder", "/never/was"]
    project = new_project(SITE, build={ruling: [SITE + target for target in named]})
    crawled(project, HOME | {target: html(target) for target in ("/dead", "/merged", "/moved", "/other", "/never")})
    moves = {"/dead": "/", "/merged": "/other", "/moved": "/new", "/folder": "/folder/", "/never/was": "/never"}
    crawled(
        project, {old: redirect(new) for old, new in moves.items()} | {"/new": html("/moved"), "/folder/": html("F")}
    )
    assert built(project) == {"/", "/other", "/never"}


def test_the_last_page_can_be_removed(new_project):
    project = new_project(SITE)
    crawled(project, HOME)
    project.build()
    configure(project, build={"remove": [SITE]})
    assert built(project) == set()


def test_the_pages_of_a_deleted_seed_leave_and_imports_stay(new_project):
    other = "https://example.net"
    project = new_project(SITE, other)
    crawled(project, HOME)
    crawled(project, pages(12), site=other)
    add_documents(project, [{"url": f"{other}/imported", "title": "Imported", "text": prose(1)}])
    assert len(built(project)) == 14
    assert Indexer(project.folder, replace(project.settings, seeds=(SITE,))).pages_leaving() == 12
    configure(project, seeds=[SITE])
    assert built(project) == {"/", "/imported"}
    assert "out of scope" in project.why(f"{other}/p1").detail


def test_erased_text_is_in_no_file(new_project):
    project = new_project(SITE)
    for edition in ("first", "second"):
        story = html("Slander", text=f"{prose(0)} {edition} zanzibar")
        crawled(project, pages(3) | {"/story": story, "/story?print=1": story})
        project.build()
    crawled(project, {"/old": story})
    crawled(project, {"/old": redirect("/story")})
    before = set(project.folder.root.rglob("*.parts")) | set(project.searcher.snapshots.published())

    done = gleanery("erase", project.folder.root, f"{SITE}/story")

    assert (done.returncode, f"{SITE}/story?print=1" in done.stderr) == (0, True)
    assert paths(project) == set(pages(3))
    assert not [path for path in before if path.exists()]
    assert not [path for path in project.folder.archive.iterdir() if b"zanzibar" in gzip.decompress(path.read_bytes())]
    cache = Indexer(project.folder, project.settings).parse_cache()
    assert {item.summary.facts.title for source in cache.ready() for item in cache.summaries(source)} == {
        f"Page {number}" for number in range(3)
    }
    crawled(project, {"/story": story, "/reposted": story})
    assert built(project) == set(pages(3))
    assert not editions(cache, [urls.key(f"{SITE}/story")])


def test_a_page_can_be_erased_while_a_crawl_holds_the_project(new_project):
    project = new_project(SITE)
    crawled(project, pages(2))
    with project.folder.writing():
        assert project.erase(f"{SITE}/p0") == [f"{SITE}/p0"]
    assert paths(project) == {"/p1"}


def test_a_page_can_be_erased_before_its_crawl_has_stored_it(site, new_project):
    site.pages.update({"/": html("Home", "/story"), "/story": html("Slander")})
    project = new_project(site.url)
    project.add([{"url": f"{SITE}/record", "text": prose(1)}])
    project.crawl()
    [sealed] = project.folder.archive.glob("*.crawl.warc.gz")
    sealed.rename(f"{sealed}.open")
    with project.folder.writing():
        assert project.erase(f"{site.url}/story") == [f"{site.url}/story"]
    assert built(project) == {"/", "/record"}
    assert not [path for path in project.folder.archive.iterdir() if b"Slander" in gzip.decompress(path.read_bytes())]


def test_private_pages_are_for_the_owner_alone(new_project):
    project = new_project(SITE)
    crawled(project, pages(2), private=True)
    project.build()
    crawled(project, HOME, private=True)
    folder = project.folder
    closed = [
        folder.settings,
        folder.archive,
        *folder.archive.iterdir(),
        folder.derived,
        folder.snapshots,
        folder.state,
    ]
    assert [path for path in closed if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
