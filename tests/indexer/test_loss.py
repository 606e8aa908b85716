import pytest

from gleanery import Project
from gleanery.errors import GleaneryError
from gleanery.indexer.loss_guard import LossError
from gleanery.project.indexer import Indexer
from gleanery.store.snapshots import HeldError
from tests.indexer.archives import SITE, crawled, pages
from tests.loopback import Reply, html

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


def test_a_site_that_turns_over_and_chosen_deletions_are_no_loss(new_project):
    project = new_project(SITE)
    crawled(project, pages(40))
    project.build()
    for start in range(0, 16, 4):
        numbers = range(start, start + 4)
        crawled(project, {f"/p{n}": Reply(status=410) for n in numbers} | {f"/n{n}": html(f"N {n}") for n in numbers})
        assert project.build().pages == 40
    crawled(project, {f"/p{n}": ("deleted",) for n in range(16, 40)})
    assert project.build().pages == 16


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
    indexer.end_rollback()
    assert project.snapshot().id == ids[2]
    project.roll_back()
    assert (project.build().id, False) == (project.snapshot().id, project.searcher.snapshots.is_held)
