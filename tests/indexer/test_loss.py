import pytest

from gleanery import Project
from gleanery.errors import GleaneryError
from gleanery.indexer.loss_guard import LossError
from gleanery.project.indexer import Indexer
from gleanery.store.snapshots import HeldError
from tests.indexer.archives import SITE, crawled, flip, pages
from tests.loopback import Reply, html
from tests.projects import add_documents, configure, gleanery, paths
from tests.topic import subjects

NOINDEX = '<meta name="robots" content="noindex">'


def test_a_loss_in_slices_is_stopped_and_a_whole_snapshot_is_kept(new_project):
    project = new_project(SITE)
    crawled(project, pages(40))
    whole = project.build()
    for number in range(0, 8, 2):
        crawled(project, {f"/p{n}": html(f"Page {n}", head=NOINDEX) for n in (number, number + 1)})
        project.build()
    crawled(project, {"/p8": Reply(status=410), "/p9": Reply(status=410)})
    with pytest.raises(LossError, match="10 short of the 40"):
        project.build()
    assert whole in project.history()
    assert project.build(force=True).shortfall == ()


def test_pages_that_lose_their_text_are_lost_until_it_is_back(new_project):
    project = new_project(SITE)
    crawled(project, pages(20))
    project.build()
    shells = {target: f"<title>{target}</title><div id=app></div>" for target in pages(12)}
    crawled(project, dict(list(shells.items())[:6]))
    assert project.build().shortfall
    crawled(project, shells)
    with pytest.raises(LossError, match="6 now empty"):
        project.build()
    crawled(project, pages(20))
    assert project.build().shortfall == ()


def test_a_damaged_snapshot_does_not_switch_the_guard_off_and_removals_get_past_it(new_project):
    project = new_project(SITE)
    crawled(project, pages(20))
    project.build()
    crawled(project, pages(15, head=NOINDEX))
    flip(project.snapshot().folder / "report/verdicts.sqlite")
    with pytest.raises(LossError):
        project.build()
    assert len(paths(project)) == 20
    project.erase(f"{SITE}/p0")
    assert paths(project) == set(pages(20)) - {"/p0"}


def test_a_rollback_brings_back_no_removed_page(new_project):
    project = new_project(SITE)
    crawled(project, pages(3))
    project.build()
    crawled(project, pages(5))
    configure(project, build={"remove": [f"{SITE}/p0"]})
    newest = project.build()
    assert (project.roll_back().id < newest.id, paths(project)) == (True, {"/p1", "/p2"})
    project.erase(f"{SITE}/p1")
    assert (project.searcher.snapshots.is_held, paths(project), len(project.history())) == (True, {"/p2"}, 1)
    with pytest.raises(GleaneryError, match="Nothing is held"):
        project.erase(f"{SITE}/typo")


def test_a_rollback_undoes_earlier_deletions_and_obeys_later_ones(new_project):
    project = new_project()
    project.add([{"url": f"{SITE}/{name}", "title": name} for name in "abc"])
    project.build()
    project.add({"url": f"{SITE}/a", "deleted": True})
    project.build()
    project.roll_back()
    for name, left in (("b", {"/a", "/c"}), ("a", {"/c"}), ("c", set())):
        project.add([{"url": f"{SITE}/{name}", "deleted": True}, {"url": f"{SITE}/new-{name}", "title": "New"}])
        indexer = Indexer(project.folder, project.settings)
        with indexer.locked() as cache, pytest.raises(HeldError):
            indexer.publish(cache)
        assert paths(project) == left
    assert project.build().pages == 3


def test_deletions_get_past_the_loss_guard(new_project):
    project = new_project(SITE)
    crawled(project, pages(30))
    project.add([{"url": f"{SITE}/{name}", "title": name} for name in "ab"])
    project.build()
    crawled(project, {f"/p{number}": Reply(status=410) for number in range(20)})
    for name in "ab":
        project.add({"url": f"{SITE}/{name}", "deleted": True})
        with pytest.raises(LossError):
            project.build()
        assert f"/{name}" not in paths(project)
    assert paths(project) == pages(30).keys()


def test_a_site_that_turns_over_and_chosen_deletions_are_no_loss(new_project):
    project = new_project(SITE)
    crawled(project, pages(40))
    project.build()
    for numbers in (range(4), range(4, 16)):
        crawled(project, {f"/p{n}": Reply(status=410) for n in numbers} | {f"/n{n}": html(f"N {n}") for n in numbers})
        assert project.build().pages == 40
    crawled(project, {f"/p{n}": ("deleted",) for n in range(16, 40)})
    assert project.build().pages == 16


def test_unchanged_pages_that_go_off_topic_are_reported(new_project, caplog):
    project, collection = new_project(), subjects.pages(bread=30, football=30)
    add_documents(project, [{"url": page.url, "title": page.title, "text": page.text} for page in collection])
    before = project.build().pages
    configure(project, topics=[{"description": "baking bread"}])
    lost = before - project.build().pages
    assert f"{lost} of the {before} pages that were served are now judged off topic" in caplog.text


def test_a_rollback_names_its_target_and_holds_until_it_is_ended(new_project):
    project = new_project(SITE)
    ids = []
    for count in (1, 2, 3):
        crawled(project, pages(count))
        ids.append(project.build().id)
    indexer = Indexer(project.folder, project.settings)
    assert [indexer.roll_back(ids[1]).pages for _ in range(2)] == [2, 2]
    with pytest.raises(GleaneryError, match="no snapshot 'other'"):
        indexer.roll_back("other")
    with indexer.locked() as cache, pytest.raises(HeldError):
        indexer.publish(cache)
    assert Project(project.folder.root).snapshot().id == ids[1]
    assert "Rolled back" in gleanery("status", project.folder.root).stdout
    indexer.end_rollback()
    assert (project.snapshot().id, project.status().is_rolled_back) == (ids[2], False)
    project.roll_back()
    assert (project.build().id, False) == (project.snapshot().id, project.searcher.snapshots.is_held)


@pytest.mark.parametrize("folder", ["/a", "/z"])
def test_pages_that_turn_into_unchanged_ones_are_lost_whichever_come_first(new_project, folder):
    project, copies = new_project(SITE), {f"{folder}/deep/{target[1:]}": page for target, page in pages(10).items()}
    crawled(project, pages(10) | {target: html(target) for target in copies})
    project.build()
    crawled(project, copies)
    with pytest.raises(LossError, match="10 now one and the same page"):
        project.build()
