"""With `local_index = false`, no machine has the whole index: it lies in the bucket, and each shard fetches a share."""

from contextlib import ExitStack
from functools import partial

import httpx2
import pytest

from gleanery import Project
from gleanery.errors import GleaneryError
from gleanery.index.layout import Share
from gleanery.indexer import pipeline
from gleanery.project.edge import open_edge
from gleanery.queries import Query
from gleanery.store.depot import FILES
from gleanery.store.shared import SharedStore
from gleanery.web.server import running
from gleanery.web.shards import create_shard_app
from tests.loopback import prose
from tests.projects import add_documents, configure, make_project
from tests.services import Seaweed, free_port, wait_for

SITE = "https://example.org"


def lessons(numbers):
    return [{"url": f"{SITE}/{n}", "title": f"Lesson n{n}", "text": f"Verbs {prose(n)}"} for n in numbers]


def segments_in(folder):
    return {path.parent.name for path in folder.rglob("texts")}


@pytest.fixture
def storage(processes):
    return Seaweed(processes).settings | {"local_index": False}


@pytest.fixture
def start(storage, tmp_path):
    """Starts a shard server in a folder that has only the storage's settings."""
    with ExitStack() as stack:

        def start(name, share):
            folder = make_project(tmp_path / name, settings={"storage": storage}).folder.root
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


@pytest.mark.parametrize("fate", ["lost", "damaged"])
def test_a_segment_that_the_storage_spoils_is_made_again(project, tmp_path, fate):
    store, manifest = SharedStore(project.settings.storage), project.build()
    texts = {f"{FILES}/{file.sha256}": file.size for name, file in manifest.elsewhere.items() if name.endswith("texts")}
    for name, size in texts.items():
        store.delete([name]) if fate == "lost" else store.write(name, bytes(size))
    project.imports.delete(f"{SITE}/7")
    project.build()
    assert project.search("verbs").total == 59


def test_a_shard_that_is_down_holds_up_no_build_and_catches_up_when_asked(project, start, caplog):
    (one,), _ = project.settings.serve.shards
    late = start("late", "2/2")
    configure(project, serve={"shards": [[one], [f"http://127.0.0.1:{free_port()}"]]})
    project.build()
    assert "has not got the new snapshot" in caplog.text
    configure(project, serve={"shards": [[one], [late]]})
    reopened = Project(project.folder.root)
    wait_for(lambda: reopened.search("verbs").total == 60)
