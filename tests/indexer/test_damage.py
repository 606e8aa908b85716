import json
import shutil
import time
import tracemalloc
from datetime import datetime, timedelta

import numpy as np
import pytest

from gleanery import Project
from gleanery.duplicates.groups import Groups
from gleanery.errors import FormatError
from gleanery.indexer.loss_guard import LossError
from gleanery.parse.backlog import catch_up
from gleanery.parse.compaction import compact
from gleanery.parse.history import UrlHistories
from gleanery.project.indexer import Indexer
from gleanery.runners.runner import run
from gleanery.store.folder import size
from tests.indexer.archives import SITE, crawled, flip, pages
from tests.loopback import Reply, html, prose
from tests.projects import configure, paths


@pytest.fixture
def project(new_project):
    project = new_project(SITE)
    crawled(project, pages(20))
    project.build()
    return project


def cache_of(project):
    return Indexer(project.folder, project.settings).parse_cache()


def texts(project):
    return {page.url: page.text for page in project.pages()}


def test_a_snapshot_with_any_file_damaged_is_made_again_when_it_is_opened(project, tmp_path):
    good, root = texts(project), project.folder.root
    files = [path for path in project.folder.snapshots.rglob("*") if path.is_file() and path.stat().st_size]
    kinds = {(path.parent.name, path.suffix or path.name): path for path in files}
    assert len(kinds) > 6
    for number, path in enumerate(kinds.values()):
        copy = shutil.copytree(root, tmp_path / str(number))
        flip(copy / path.relative_to(root))
        assert texts(Project(copy)) == good
        assert Project(copy).why(f"{SITE}/p1").searchable


@pytest.mark.parametrize("lost", ["CURRENT", "*/report"])
def test_a_half_restored_backup_builds_with_its_guard_on(project, lost):
    [path] = project.folder.snapshots.glob(lost)
    path.rename(project.folder.root / "elsewhere")
    crawled(project, dict.fromkeys(pages(15), Reply(status=410)))
    with pytest.raises(LossError):
        project.build()
    assert len(paths(project)) == 20


def test_a_repair_does_not_publish_what_was_being_held_back(project):
    crawled(project, dict.fromkeys(pages(20), Reply(status=410)))
    flip(project.snapshot().folder / "search.json")
    assert len(paths(Project(project.folder.root))) == 20


def test_a_snapshot_that_is_kept_beside_its_repair_is_no_step_back(project):
    for path in ("/second", "/third"):
        crawled(project, {path: html(path)})
        project.build()
    min(project.folder.archive.iterdir()).unlink()
    flip(project.snapshot().folder / "search.json")
    project = Project(project.folder.root)
    assert paths(project) == {"/second", "/third"}
    assert len(project.history()) == 4

    project.roll_back()
    assert paths(project) == {*pages(20), "/second"}
    project.roll_back()
    assert paths(project) == {*pages(20)}


@pytest.mark.parametrize("shown", [{"/story", "/story-again"}, {"/story"}, {"/story-again"}])
def test_a_repair_shows_the_same_pages_though_copies_are_now_told_differently(project, monkeypatch, shown):
    def as_an_earlier_release(corpus, *_):
        kept = np.arange(len(corpus), dtype=np.int32)
        for path in stories.keys() - shown:
            kept[corpus.number(SITE + path)] = corpus.number(SITE + min(shown))
        return Groups(kept, np.ones(len(corpus)))

    crawled(project, stories := dict.fromkeys(["/story", "/story-again"], html("Story")))
    with monkeypatch.context() as patch:
        patch.setattr("gleanery.indexer.selection.find_copies", as_an_earlier_release)
        project.build()
    flip(project.snapshot().folder / "search.json")
    assert paths(Project(project.folder.root)) == {*pages(20), *shown}


def test_a_snapshot_from_a_later_release_is_left_alone(project):
    manifest = project.snapshot().folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    (manifest.parent / "report/checksums.json").unlink()
    with pytest.raises(FormatError, match="Upgrade"):
        Project(project.folder.root).search("page")
    assert manifest.exists()


@pytest.mark.parametrize("kind", ["summaries", "parts"])
def test_a_damaged_cache_is_parsed_again(project, kind):
    good = texts(project)
    flip(next(project.folder.derived.rglob(f"*.{kind}")))
    shutil.rmtree(project.folder.snapshots)
    project.build()
    assert texts(project) == good


def test_a_bad_bit_in_the_archive_costs_one_page_and_the_file_stays(project, caplog):
    [file] = project.folder.archive.iterdir()
    flip(file, 0.2)
    crawled(project, {"/p19": html("Newer")})
    configure(project, archive={"budget_mib": 0.001})
    compact(project.folder.archive, cache_of(project))
    assert (file.exists(), project.build().pages) == (True, 20)

    shutil.rmtree(project.folder.derived)
    assert project.build().pages == 19
    assert (project.status().skipped, "damaged" in caplog.text) == ({"damaged in the archive": 1}, True)


def test_a_clock_that_was_a_year_ahead_freezes_nothing(project, monkeypatch):
    class NextYear(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(365)

    with monkeypatch.context() as patch:
        patch.setattr("gleanery.store.folder.datetime", NextYear)
        crawled(project, pages(2, text="Frozen."), at=time.time() + 365 * 86400)
        ahead = project.build()
    crawled(project, {"/p0": html("Thawed"), "/p1": Reply(status=410)})
    configure(project, archive={"budget_mib": 0.001})
    for _ in range(2):
        assert project.build().id > ahead.id
        assert (project.search("frozen").total, project.search("thawed").total) == (0, 1)
        compact(project.folder.archive, cache_of(project))


def test_revisits_leave_memory_flat_and_a_full_disk_compacts_them(project):
    def held():
        tracemalloc.start()
        histories = UrlHistories(cache_of(project))
        memory = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return memory / len(histories.by_url)

    memory, disk = held(), size(project.folder.archive) + size(project.folder.derived)
    for edition in range(8):
        crawled(project, {f"/p{n}": html(f"Page {n}", text=prose((n, edition))) for n in range(20)})
    assert held() < 1.5 * memory
    compact(project.folder.archive, cache_of(project), reserve=1 << 60)
    assert size(project.folder.archive) + size(project.folder.derived) < 1.2 * disk


def test_a_first_topic_does_not_parse_the_archive_again(project):
    def facts():
        cache = cache_of(project)
        run(catch_up(cache, cache.unread()))
        return [item.summary.facts for source in cache.ready() for item in cache.summaries(source)]

    [parts] = project.folder.derived.rglob("*.parts")
    made, plain = parts.stat().st_ino, facts()
    configure(project, topics=[{"description": "birds"}])
    analysed = facts()
    assert parts.stat().st_ino == made
    shutil.rmtree(project.folder.derived)
    assert plain != analysed == facts()
