import json
import os
import subprocess
import sys

import pytest
from distributed import Client

from gleanery import Project
from gleanery.demo import practice_web
from gleanery.errors import GleaneryError
from gleanery.runners import cluster, runner
from gleanery.store.shared import SharedStore
from tests.cluster.stories import SMALL_TASKS, answers, forget_builds, meanwhile
from tests.projects import configure, gleanery, make_project
from tests.services import Dask, Seaweed, free_port, kill

READER = {"accessKey": "reader", "secretKey": "made-up-for-this-test"}


@pytest.fixture
def crawled(tmp_path):
    """The practice web in many small archive files, and its answers when it is built in one piece."""
    with practice_web() as web:
        topics = [{"description": topic} for topic in web.topics]
        settings = {"topics": topics, "network": {"allow_private": list(web.hosts)}, "archive": SMALL_TASKS["archive"]}
        project = make_project(tmp_path / "project", web.seeds, settings)
        project.crawl()
    project.build()
    expected = answers(project)
    assert any(page.facets for page in expected[0]) and project.status().skipped["copy"]
    configure(project, **SMALL_TASKS)
    return project, expected


def test_every_runner_gives_the_same_engine(crawled, dask, monkeypatch):
    project, expected = crawled
    for cores in (1, 2):
        for snapshot in project.folder.snapshots.glob("*/"):
            (snapshot / "manifest.json").unlink(missing_ok=True)
        monkeypatch.setattr(runner, "cores", lambda cores=cores: cores)
        project.build()
        assert answers(project) == expected

    forget_builds(project)
    with meanwhile(lambda: any(project.folder.derived.rglob("*.summaries")), lambda: kill(dask.workers[0])):
        project.build(cluster=dask.address)
    assert answers(project) == expected


def test_a_failed_build_resumes_from_its_finished_tasks(crawled, monkeypatch):
    project, expected = crawled
    ran = []

    def count_then_fail(self, function, tasks, tick=None):
        name = function
        while hasattr(name, "args"):
            name = name.args[0]
        if getattr(name, "__name__", "") == "_write_segments" and not ran.count("failed"):
            function(tasks[0])
            ran.extend(["failed", len(tasks)])
            raise GleaneryError("the power went")
        if hasattr(name, "__name__") and name is not function and "failed" in ran:
            ran.append((name.__name__, len(tasks)))
        return [function(task) for task in tasks]

    monkeypatch.setattr(runner, "cores", lambda: 1)
    monkeypatch.setattr(runner.Inline, "map", count_then_fail)
    for snapshot in project.folder.snapshots.glob("*/"):
        (snapshot / "manifest.json").unlink()
    with pytest.raises(GleaneryError, match="power"):
        project.build()
    project.build()

    assert [step for step in ran[2:] if step[1]] == [("_write_segments", ran[1] - 1)]
    assert answers(project) == expected


def test_shared_storage_outlives_a_volume_server_and_a_restart(crawled, dask, processes, tmp_path):
    project, expected = crawled
    storage = Seaweed(processes, racks=3)
    forget_builds(project)
    configure(project, storage=storage.settings)
    store = SharedStore(project.settings.storage)

    with meanwhile(lambda: store.sizes("derived/parsed"), lambda: kill(storage.volumes[0])):
        project.build(cluster=dask.address)
    assert answers(project) == expected
    assert not any(project.folder.archive.iterdir())

    storage.metadata_server.terminate()
    storage.metadata_server.wait()
    access = json.loads((tmp_path / "s3.json").read_text())
    actions = ["Read:engines/test/*", "List:engines/test/*"]
    access["identities"].append({"name": "reader", "credentials": [READER], "actions": actions})
    (tmp_path / "s3.json").write_text(json.dumps(access))
    storage.start_metadata_server()
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "gleanery.toml").write_bytes(project.folder.settings.read_bytes())
    assert store.read("snapshots/manifest.json") == (project.snapshot().folder / "manifest.json").read_bytes()
    Project(elsewhere).build(cluster=dask.address)
    assert answers(Project(elsewhere)) == expected

    reader = os.environ | {"AWS_ACCESS_KEY_ID": READER["accessKey"], "AWS_SECRET_ACCESS_KEY": READER["secretKey"]}
    assert gleanery("status", elsewhere, env=reader).returncode == 0
    store.write("derived/parsed/leftover", b"x")
    undeleted = gleanery("build", elsewhere, env=reader)
    assert (undeleted.returncode, "PermissionError" in undeleted.stderr) == (1, True)

    refused = gleanery("build", elsewhere, env=os.environ | {"AWS_SECRET_ACCESS_KEY": "wrong"})
    assert (refused.returncode, "credentials" in refused.stderr, "Traceback" in refused.stderr) == (1, True, False)


def test_a_missing_scheduler_is_named(new_project):
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(GleaneryError, match=f"No Dask scheduler answers at {address}"):
        new_project().build(cluster=address)


def test_a_worker_with_another_release_is_named(new_project, processes, tmp_path):
    (tmp_path / "other" / "gleanery").mkdir(parents=True)
    (tmp_path / "other" / "gleanery" / "__init__.py").write_text('__version__ = "0.0.1"')
    dask = Dask(processes)
    dask.add_worker(env=os.environ | {"PYTHONPATH": str(tmp_path / "other")})
    with pytest.raises(GleaneryError, match=r"has gleanery 0\.0\.1"):
        new_project().build(cluster=dask.address)

    # This machine stands in for one with another Python.
    with Client(dask.address, set_as_default=False) as client, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 99, 0))
        with pytest.raises(GleaneryError, match=r"has Python 3\.\d+, and this machine has 3\.99"):
            cluster._check_releases(client)


def test_one_machine_never_imports_dask(site, new_project):
    site.pages["/"] = "<title>Home</title>"
    script = "import sys, gleanery; p = gleanery.Project(sys.argv[1]); p.crawl(); p.build(); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, new_project(site.url).folder.root], text=True
    ).split()
    assert "gleanery.indexer.pipeline" in loaded
    assert not {"dask", "distributed", "fsspec"} & set(loaded)
