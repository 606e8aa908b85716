"""An update must decide about pages as a full build would, but for what only a full build weighs."""

import os
import random
import shutil
import time
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from gleanery.errors import OriginError
from gleanery.indexer import corpus, pipeline
from gleanery.indexer.loss_guard import LossError
from gleanery.parse import compaction
from gleanery.project.daemon.daemon import Daemon
from gleanery.project.edge import open_edge
from gleanery.runners import runner
from tests.edge.conftest import Node, create_origin_app
from tests.indexer.archives import SITE, as_if_large, crawled, flip, pages
from tests.loopback import Reply, html, prose, redirect
from tests.projects import add_documents, configure, paths
from tests.services import wait_for

OTHER = "https://example.net"
NOINDEX = "<meta name=robots content=noindex>"


@pytest.fixture
def project(new_project, workloads):
    project = new_project(SITE, OTHER, build={"max_drift": 1})
    crawled(project, pages(120))
    project.build()
    return project


def segments(project):
    return {path.name for path in (project.snapshot().folder / "catalog/segments").iterdir()}


def outcome(project, targets):
    entries = [replace(entry, authority=0, digest=0) for entry, _ in project.snapshot().engine.pages()]
    reasons = [project.why(site + target).reason for site in (SITE, OTHER) for target in targets]
    return entries, list(project.pages()), reasons, project.browse().total, project.status().skipped


@pytest.mark.parametrize(("seed", "most_pages"), [(0, 50), (22, corpus.MOST_PAGES)])
def test_updates_leave_what_a_full_build_gives(project, workloads, monkeypatch, seed, most_pages):
    monkeypatch.setattr(corpus, "MOST_PAGES", most_pages)
    monkeypatch.setattr(runner, "cores", lambda: 1)
    if not seed:
        as_if_large(monkeypatch)
    dice, targets = random.Random(seed), [*pages(6), "/new", "/new?print=1", "/"]
    configure(project, build={"remove": [f"{SITE}/p5"], "max_loss": 1})
    project.build()

    def reply():
        page = html(f"Page {dice.randrange(7)}")
        hidden = html("Hidden", head='<meta name="robots" content="noindex">')
        moves = [redirect(dice.choice(targets), status) for status in (301, 302)]
        notes = [(event,) for event in ("unchanged", "failed", "deleted")]
        fresh = html("Fresh", text=prose(dice.random()))
        return dice.choice([page, page, page, fresh, hidden, Reply(status=404), Reply(status=410), *moves, *notes])

    for _ in range(8):
        crawled(project, {target: reply() for target in dice.sample(targets, 3)}, site=dice.choice([SITE, SITE, OTHER]))
        project.build()
    updated = outcome(project, targets)
    project.build()
    assert None not in workloads[2:-1] and workloads[-1] is None
    assert updated == outcome(project, targets)


def test_one_new_page_costs_a_few_and_is_found_by_its_anchor(project, workloads):
    before = project.snapshot().manifest
    crawled(project, {"/p1": html("Page 1", text=f'{prose(1)} <a href="/new">aardvark</a>')})
    crawled(project, {"/new": html("New")}, via=f"{SITE}/p1")
    after = project.build()
    assert (workloads[-1], after.pages) == (2, 121)
    assert "New" in [hit.title for hit in project.search("aardvark").hits]
    assert project.why(f"{SITE}/new").path == (f"{SITE}/p1", f"{SITE}/new")
    assert max(before.files.values(), key=lambda file: file.size) in after.files.values()
    crawled(project, {"/p1": Reply(status=410)})
    project.build()
    assert (project.structure().shape.links, project.browse(limit=200).total) == (0, 120)


def test_a_removal_from_a_large_index_is_served_before_the_full_build(project, workloads, monkeypatch):
    monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
    monkeypatch.setattr("gleanery.indexer.workload.WORTH_A_STOPGAP", 0)
    gossip = html("Moved", text=f'{prose("moved")} <a href="/p2">zebulon</a>')
    crawled(project, {"/copy": html("Page 1"), "/p1": html("Rewritten"), "/twin": html("Rewritten")})
    crawled(project, {"/alias": redirect("/alias/"), "/alias/": gossip})
    project.build()
    project.build()
    before, served = paths(project), []
    assert {"/copy", "/p1", "/alias/"} <= before and project.search("zebulon").total == 2
    configure(project, build={"remove": [f"{SITE}/p1", f"{SITE}/alias"]})
    project.build(watch=lambda step: step == "Checking the last snapshot" and served.append(paths(project)))
    assert (workloads[-2:], served) == ([4, None], [paths(project)])
    assert (before ^ paths(project), project.search("zebulon").total) == ({"/copy", "/p1", "/alias/"}, 0)


def test_an_update_copies_few_parts_of_the_report_and_never_a_damaged_one(project, workloads, monkeypatch):
    monkeypatch.setattr("gleanery.indexer.report_files.PART_VERDICTS", 10)
    project.build()
    crawled(project, {"/new": html("New")})
    project.build()
    parts = sorted((project.snapshot().folder / "report").glob("verdicts*"))
    copied = [part for part in parts if part.stat().st_nlink == 1]
    assert (len(parts), 0 < len(copied) <= 2) == (12, True)

    monkeypatch.setattr("gleanery.store.snapshots._QUICK_BYTES", 0)
    for part in copied:
        flip(part)
        os.utime(part, (0, 0))  # so that only a thorough check sees it
    crawled(project, {"/new": html("Newer")})
    project.build()
    assert (workloads[-1], project.why(f"{SITE}/new").searchable) == (None, True)


def test_small_files_are_joined_without_a_full_build(project, workloads, monkeypatch):
    monkeypatch.setattr(compaction, "SMALL_FILES", 2)
    for number in range(4):
        add_documents(project, [{"url": f"{OTHER}/{number % 3}", "title": "Pushed", "text": prose(number)}])
        project.build()
    assert (None in workloads[1:], len(list(project.folder.archive.glob("*.gz")))) == (False, 2)
    shutil.rmtree(project.folder.derived)
    project.build()
    assert [page.text for page in project.pages() if page.title == "Pushed"] == [prose(3), prose(1), prose(2)]


def test_new_pages_are_judged_by_the_last_fit_of_the_topic(project, workloads):
    birds = "Owls are birds of prey. These birds hunt at night, nest in trees and have soft feathers."
    crawled(project, {"/owls": html("Owls", text=birds)})
    configure(project, topics=[{"description": "birds"}])
    project.build()
    before = paths(project)
    texts = {
        "Gulls": "Gulls are sea birds. These birds nest on cliffs, lay three eggs and have grey feathers.",
        "Taxes": "Income tax is paid on wages. Taxpayers file a tax return with the revenue office.",
    }
    crawled(project, {f"/{title}": html(title, text=text) for title, text in texts.items()}, site=OTHER)
    project.build()
    assert (workloads[-1], paths(project)) == (2, before | {"/Gulls"})
    crawled(project, {f"/{title}": ("deleted",) for title in texts}, site=OTHER)
    project.build()
    assert (workloads[-1], paths(project)) == (0, before)


def test_an_outage_marks_its_whole_host_as_stale(project, workloads):
    crawled(project, {"/": ("host down", "timed out")})
    project.build()
    assert workloads[-1] == 120
    assert all(entry.stale for entry, _ in project.snapshot().engine.pages())


def test_the_loss_guard_holds_in_an_update(project):
    crawled(project, dict.fromkeys(pages(20), Reply(status=410)))
    with pytest.raises(LossError, match="20 of the 120"):
        project.build()


@pytest.mark.parametrize("cause", ["drift", "settings", "damage", "rollback"])
def test_a_full_build_is_made_when_the_last_is_no_base(project, workloads, cause):
    configure(project, build={"max_drift": 0.02})
    project.build()
    crawled(project, {f"/new{number}": html(f"New {number}") for number in range(3 if cause == "drift" else 1)})
    if cause == "settings":
        configure(project, facets={"hide": ["year"]})
    elif cause == "damage":
        flip(project.folder.derived / "baseline")
    elif cause == "rollback":
        project.roll_back()
    project.build()
    assert (workloads[-1], "/new0" in paths(project)) == (None, True)


def days_pass(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def test_the_day_until_a_full_build_counts_from_the_first_update(project, workloads, monkeypatch):
    for number, days in enumerate((3, 0.6, 0.6)):
        days_pass(monkeypatch, days)
        crawled(project, {f"/new{number}": html(f"New {number}")})
        project.build()
    assert [size is None for size in workloads[-3:]] == [False, False, True]


def test_a_daemon_makes_the_overdue_full_build_by_itself(new_project, monkeypatch):
    project = new_project()
    add_documents(project, ({"url": f"{SITE}/{n}", "title": f"Page {n}", "text": prose(n)} for n in range(1000)))
    project.build()
    monkeypatch.setattr("gleanery.project.daemon.daemon.LONGEST_REST", 0.2)
    daemon = Daemon(project.folder, lambda: project.settings)
    daemon.pause()
    with daemon.in_background():
        project.add([{"url": f"{SITE}/new", "title": "New", "text": prose("new")}])
        wait_for(lambda: daemon.published)
        assert daemon.published.updated_since
        monkeypatch.setattr("gleanery.store.snapshots._LONGEST_ON_UPDATES", 0)
        wait_for(lambda: not daemon.published.updated_since)
    assert project.snapshot().manifest.pages == 1001


@pytest.mark.parametrize(("fate", "lingers"), [("gone", True), ("deleted", False), ("noindex", False)])
def test_an_update_writes_a_large_segment_again_only_for_a_page_that_was_taken_down(
    project, monkeypatch, fate, lingers
):
    monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
    before, path = segments(project), sorted(paths(project))[7]
    if fate == "deleted":
        project.imports.delete(SITE + path)
    else:
        crawled(project, {path: Reply("Gone", 410) if fate == "gone" else html("Hush", head=NOINDEX)})
    project.build()
    assert (path in paths(project), segments(project) == before) == (False, lingers)
    assert not any(manifest.is_interim for manifest in project.history())
    crawled(project, {"/new": html("New")})
    assert project.build().updated_since
    project.build()
    assert segments(project).isdisjoint(before)


def test_a_page_that_lingers_is_purged_when_it_is_deleted_later(project, monkeypatch):
    monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
    before, path = segments(project), sorted(paths(project))[7]
    project.add([{"url": SITE + path, "title": "Mine", "text": prose("mine")}])
    project.build()
    crawled(project, {path: Reply("Gone", 410)})
    project.build()
    assert path not in paths(project) and before <= segments(project)
    project.imports.delete(SITE + path)
    assert project.build().updated_since
    assert segments(project).isdisjoint(before)


def delete_but_die_before_the_purge(project, monkeypatch, path):
    def killed(*_):
        raise RuntimeError

    monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
    project.imports.delete(SITE + path)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "write_purged", killed)
        with pytest.raises(RuntimeError):
            project.build()
    return project.snapshot().manifest


def test_a_deletion_is_served_before_it_is_purged_and_no_replica_gets_it_meanwhile(project, monkeypatch, tmp_path):
    path = sorted(paths(project))[7]
    with Node().serve(project, create_origin_app) as origin, ExitStack() as edges:
        copying, caching, new = (
            edges.enter_context(open_edge(tmp_path / name, origin=origin.url, cache=cache))
            for name, cache in (("copying", 0), ("caching", 20), ("new", 0))
        )
        known = copying.update()
        assert caching.update() == known and caching.searcher.served().engine.page(SITE + path)
        interim = delete_but_die_before_the_purge(project, monkeypatch, path)
        assert path not in paths(project)
        assert (copying.update(), caching.update()) == (known, interim)
        assert caching.searcher.served().engine.page(SITE + path) is None
        with pytest.raises(OriginError, match="purging"):
            new.update()
        assert {origin.get(f"/snapshots/files/{file.sha256}").status_code for file in interim.files.values()} == {404}

        final = project.build()
        assert [edge.update() for edge in (copying, caching, new)] == [final] * 3
        assert not {name for name in final.files if name.endswith("/texts")} & interim.files.keys()
        assert interim.id not in [each.id for each in project.history()]


@pytest.mark.parametrize("debt", ["purge", "full build"])
def test_a_daemon_takes_over_the_build_that_was_owed_before_it_started(project, monkeypatch, debt):
    if debt == "purge":
        delete_but_die_before_the_purge(project, monkeypatch, sorted(paths(project))[7])
        (project.folder.state / "imported").unlink()  # as when a crawl finds `noindex`
    else:
        crawled(project, {"/new": html("New")})
        assert project.build().updated_since
        project.searcher.token("write")
        monkeypatch.setattr("gleanery.store.snapshots._LONGEST_ON_UPDATES", 0)
    daemon = Daemon(project.folder, lambda: project.settings)
    daemon.pause()
    with daemon.in_background():
        wait_for(lambda: daemon.published)
    assert project.snapshot().manifest.updated_since is None


def test_a_pin_or_a_weight_decides_about_no_page(project, workloads):
    before, url = segments(project), f"{SITE}/p7"
    project.corrections.pin("anything", url)
    assert project.build().pages == 120
    assert [hit.url for hit in project.search("anything").hits] == [url]
    project.corrections.pin("anything", url, pinned=False)
    project.build()
    assert (project.search("anything").total, segments(project), workloads) == (0, before, [None, 0, 0])
    project.build()
    assert workloads[-1] is None
