"""With `local_index = false`, no machine has the whole index: it lies in the bucket, and each shard fetches a share."""

import os
import shutil
import threading
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from pathlib import Path

import httpx2
import pytest

from gleanery import Project
from gleanery.demo import practice_web
from gleanery.edge.origin import Storage
from gleanery.errors import GleaneryError
from gleanery.index.layout import Share
from gleanery.indexer import pipeline
from gleanery.project.coverage import local_index
from gleanery.project.daemon.daemon import Daemon
from gleanery.project.edge import open_edge
from gleanery.project.searcher import Searcher
from gleanery.queries import Query
from gleanery.search import handover
from gleanery.search.shard import ShardError
from gleanery.store import copies
from gleanery.store.depot import FILES
from gleanery.store.shared import SharedStore
from gleanery.store.snapshots import KEPT, verify
from gleanery.web.server import in_background, running
from gleanery.web.shards import create_shard_app
from tests.indexer.archives import flip
from tests.loopback import prose
from tests.projects import add_documents, configure, gleanery, make_project
from tests.services import CREDENTIALS, Processes, Seaweed, free_port, wait_for

SITE = "https://example.org"


def lessons(numbers):
    return [{"url": f"{SITE}/{n}", "title": f"Lesson n{n}", "text": f"Verbs {prose(n)}"} for n in numbers]


def segments_in(folder):
    return folders_holding("texts", folder)


def copies_in(folder):
    return folders_holding("manifest.json", folder)


def folders_holding(name, folder):
    """Unlike `rglob`, this bears a server deleting folders meanwhile."""
    return {Path(parent).name for parent, _, names in os.walk(folder) if name in names}


def served_by(project, *shards):
    """How many pages some shard servers give, once they have all caught up."""
    configure(project, serve={"shards": [*shards]})
    reopened = Project(project.folder.root)

    def total():
        with suppress(GleaneryError):
            return not (found := reopened.search("verbs")).partial and found.total

    wait_for(total)
    return total()


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("storage")) as processes, pytest.MonkeyPatch.context() as patch:
        for name, value in CREDENTIALS.items():
            patch.setenv(name, value)
        yield Seaweed(processes).settings


@pytest.fixture
def storage(bucket, tmp_path):
    return bucket | {"url": f"{bucket['url']}/{tmp_path.name}", "local_index": False}


@pytest.fixture
def start(storage, tmp_path):
    """Starts a shard server in a folder that has only the storage's settings."""
    with ExitStack() as stack:

        def start(name, share, **changes):
            folder = make_project(tmp_path / name, settings={"storage": storage | changes}).folder.root
            return stack.enter_context(running(partial(create_shard_app, folder, Share.parse(share)), port=0))

        yield start


@pytest.fixture
def project(new_project, storage, start, monkeypatch):
    monkeypatch.setattr(pipeline, "FEW_PAGES", 0)
    monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
    shards = [[start("one", "1/2")], [start("two", "2/2")]]
    project = new_project(storage=storage, serve={"shards": shards}, build={"task_mib": 0.005})
    add_documents(project, lessons(range(60)))
    return project


def test_each_machine_has_only_its_part_and_all_follow_every_change(project, storage, start, dask, tmp_path):
    first = project.build(cluster=dask.address)
    one, two = segments_in(tmp_path / "one"), segments_in(tmp_path / "two")
    assert not segments_in(project.folder.root) and one - two and two - one and len(one & two) <= 1
    assert (project.search("verbs").total, len(list(project.pages())), project.browse().total) == (60, 60, 60)
    assert project.why(f"{SITE}/7").searchable

    project.add(lessons([60]))
    project.imports.delete(f"{SITE}/7")
    assert project.build(cluster=dask.address).updated_since
    assert [project.search(f'"{word}"').total for word in ("n60", "n7")] == [1, 0]

    with open_edge(tmp_path / "edge", origin=storage["url"], endpoint=storage["endpoint"]) as edge:
        edge.update()
        assert edge.searcher.search(Query("verbs")).facets == project.search("verbs").facets
    late = start("late", "2/2")
    wait_for(lambda: httpx2.get(f"{late}healthz", trust_env=False).is_success)
    assert segments_in(tmp_path / "late") <= segments_in(tmp_path / "two")

    project.roll_back(first.id)
    assert [project.search(f'"{word}"').total for word in ("n60", "n7")] == [0, 1]

    configure(project, storage={"local_index": True}, serve={"shards": []})
    with pytest.raises(GleaneryError, match="only in shared storage"):
        Project(project.folder.root).search("verbs")
    assert not project.build().elsewhere
    assert project.search("n60").total == 1


def test_a_daemon_waits_for_the_shards_too(project):
    daemon = Daemon(project.folder, lambda: project.settings)
    daemon.pause()
    with daemon.in_background():
        project.add(lessons([60]))
        wait_for(lambda: daemon.published and daemon.published.pages == 61)
        assert project.search("verbs").total == 61


def test_a_local_index_moves_to_the_bucket_in_one_build(project, storage):
    configure(project, storage=storage | {"local_index": True})
    first = project.build()
    project.build()
    wrong = os.environ | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    assert gleanery("rollback", project.folder.root, env=wrong).returncode == 1
    assert project.snapshot().id == first.id, "a local index is switched whatever the storage does"

    store = SharedStore(project.settings.storage)
    store.delete([*store.sizes(FILES)])
    configure(project, storage=storage)
    assert project.build().elsewhere
    assert project.search("verbs").total == 60


@pytest.mark.parametrize(("fate", "is_update"), [("lost", True), ("damaged", True), ("damaged", False)])
def test_a_segment_that_the_storage_spoils_is_made_again(project, start, fate, is_update):
    store, manifest = SharedStore(project.settings.storage), project.build()
    texts = {f"{FILES}/{file.sha256}": file.size for name, file in manifest.elsewhere.items() if name.endswith("texts")}
    for name, size in texts.items():
        store.delete([name]) if fate == "lost" else store.write(name, bytes(size))
    if is_update:
        project.imports.delete(f"{SITE}/7")
        with suppress(ShardError):  # if a shard is the first to meet the damage
            project.build()
    project.build()
    assert served_by(project, [start("new", "1/1")]) == 60 - is_update


def test_a_server_mends_its_copy_as_it_starts_and_keeps_no_erased_page_of_an_earlier_share(project, start, tmp_path):
    project.build()
    for path in (tmp_path / "one").rglob("term"):
        flip(path)
    assert served_by(project, [start("one", "1/2")], project.settings.serve.shards[1]) == 60
    assert verify(next((tmp_path / "one").glob("derived/shards/1-of-2/2*/")), thorough=True)

    served_by(project, [start("one", "1/1")])
    project.erase(f"{SITE}/7")
    assert [path.parent.name for path in (tmp_path / "one").glob("derived/shards/*/2*/")] == ["1-of-1"]


def test_a_shard_that_is_down_holds_up_no_build_and_one_that_cannot_fetch_does(project, start, caplog):
    one, two = project.settings.serve.shards
    configure(project, serve={"shards": [one, [f"http://127.0.0.1:{free_port()}"]]})
    first = project.build()
    assert "has not got the new snapshot" in caplog.text
    assert Project(project.folder.root).browse(limit=1).hits
    assert served_by(project, one, two) == 60

    unable = start("unable", "2/2", local_index=True)
    configure(project, serve={"shards": [one, [unable]]})
    with pytest.raises(GleaneryError, match="No server has shard 2/2"):
        project.build()
    assert project.snapshot().id == first.id and "storage.local_index is on" in caplog.text
    configure(project, serve={"shards": [one, [unable, *two]]})
    assert project.build().id != first.id


def test_an_export_outlasts_builds_and_a_replica_but_no_erasure(project, start, tmp_path, monkeypatch):
    [one], two = project.settings.serve.shards
    configure(project, serve={"shards": [[one, start("replica", "1/2")], two]})
    first = project.build()
    whole, cut_short = project.pages(), project.pages()
    next(whole), next(cut_short)
    for number in range(KEPT + 2):
        project.add(lessons([60 + number]))
        project.build()
    shutil.rmtree(tmp_path / "one" / "derived")
    assert len([*whole]) == 59
    assert len(copies_in(tmp_path / "replica")) == KEPT + 1

    project.erase(f"{SITE}/50")
    assert first.id not in copies_in(tmp_path)
    with pytest.raises(ShardError):
        list(cut_short)


def test_a_lease_lasts_while_it_is_renewed_and_only_so_many_are_kept(tmp_path):
    kept = copies.Copies(tmp_path)

    def publish():
        with kept.draft() as draft:
            (draft / "manifest.json").touch()
            kept.add(draft, manifest := kept.describe(draft, {}, 0, (), private=False))
        kept.settle(manifest.id, is_served=True)
        return tmp_path / manifest.id

    for snapshot in (lapsed := publish(), renewed := publish()):
        copies.lease(snapshot)
        os.utime(snapshot / ".lease", (1, 1))
    copies.renew_lease(renewed)
    for _ in range(KEPT + 1):
        copies.renew_lease(publish())
    assert (lapsed.exists(), renewed.exists(), len(kept.published())) == (False, True, KEPT + 1)
    for _ in range(20):
        copies.lease(publish())
    assert len(kept.published()) < 10


def test_builds_and_erasures_that_are_refused_leave_the_served_snapshot_whole(project, start, tmp_path):
    first, (one, two) = project.build(), project.settings.serve.shards
    configure(project, serve={"shards": [one, [start("unable", "2/2", local_index=True)]]})
    for attempt in (partial(project.erase, f"{SITE}/7"), *[project.build] * KEPT):
        with pytest.raises(GleaneryError, match="the one being served stays"):
            attempt()
        assert first.id in copies_in(tmp_path / "one")
    assert served_by(project, [start("one", "1/2")], two) == 60
    project.build()
    assert first.id not in copies_in(tmp_path)


def test_fetching_shards_follow_a_front_that_has_a_local_index_again(project, tmp_path):
    first = project.build()
    configure(project, storage={"local_index": True})
    project.build()
    front = Searcher(project.folder, is_front=True)
    assert front.search(Query("verbs")).total == 60
    project.erase(f"{SITE}/7")
    assert first.id not in copies_in(tmp_path) and front.search(Query("verbs")).total == 59


def test_a_shard_that_changes_its_way_keeps_no_erased_page_from_the_other(project, start, tmp_path, caplog):
    project.build()
    two = project.settings.serve.shards[1]
    configure(project, storage={"local_index": True}, serve={"shards": [[start("one", "1/1", local_index=True)]]})
    wait_for(lambda: not (tmp_path / "one/derived/shards").exists())
    copied = project.build()
    assert "Shard" not in caplog.text

    shutil.copytree(project.folder.snapshots, tmp_path / "one" / "snapshots", dirs_exist_ok=True)
    configure(project, storage={"local_index": False}, serve={"shards": [[start("one", "1/2")], two]})
    project.erase(f"{SITE}/7")
    assert copied.id not in copies_in(tmp_path / "one")


def test_private_pages_are_not_published_to_shards_that_lack_the_token(project, tmp_path, caplog):
    first = project.build()
    with practice_web() as web:
        configure(project, seeds=[web.seeds[0]], network={"headers": {web.origins["lessons"]: {"Cookie": "a=dummy"}}})
        project.crawl(max_pages=3)
    with pytest.raises(ShardError, match="the one being served stays"):
        project.build()
    assert "Copy state/snapshots.token" in caplog.text and project.snapshot().id == first.id
    for name in ("one", "two"):
        shutil.copy(project.folder.state / "snapshots.token", tmp_path / name / "state")
    assert project.build().private and not project.search("verbs").partial


def test_while_a_share_is_down_each_reply_says_so_or_is_refused(project):
    project.build()
    configure(project, serve={"shards": [project.settings.serve.shards[0], [f"http://127.0.0.1:{free_port()}"]]})
    with in_background(project.folder.root, port=0) as front, httpx2.Client(base_url=front, trust_env=False) as client:
        for path in ("api/values?facet=site", "feed", "api/suggest?q=ver", "opensearch/suggest?q=ver"):
            assert client.get(path).status_code == 503, path
        assert "may be missing" in client.get("?filter=site:example.org&facet=site").text
    assert "may be missing" in gleanery("search", project.folder.root, "verbs").stderr
    with pytest.raises(ShardError):
        local_index(Project(project.folder.root).searcher).search(Query("verbs"))


@pytest.mark.parametrize("stalls", [False, True])
def test_a_build_waits_for_a_slow_shard_and_gives_up_on_one_that_stalls(project, start, monkeypatch, caplog, stalls):
    """The build's clock gains two minutes with each file that comes, or with each look at a stalled server."""
    server, lines, files, has_ended = start("slow", "1/1").rstrip("/"), [], [], threading.Event()
    configure(project, serve={"shards": [[server]]})
    first, chunks = project.build(), Storage.chunks

    def trickle(storage, file, offset):
        looks = len(lines)
        has_ended.wait() if stalls else wait_for(lambda: len(lines) > looks)
        yield from chunks(storage, file, offset)
        files.append(file)

    monkeypatch.setattr(Storage, "chunks", trickle)
    monkeypatch.setattr(handover, "monotonic", lambda: 120 * len(lines if stalls else files))
    project.add(lessons([60]))
    try:
        with pytest.raises(ShardError, match="No server has shard 1/1") if stalls else nullcontext():
            project.build(watch=lambda line: server in line and lines.append(line))
    finally:
        has_ended.set()
    assert handover.monotonic() > 600 and (project.snapshot().id == first.id) == stalls
    if stalls:
        assert "nothing for 10 min" in lines[-1] and "fetched nothing for 10 minutes" in caplog.text
