"""An import that has been acknowledged is published, whatever goes wrong next."""

import gzip
import shutil
from contextlib import contextmanager

import pytest

from gleanery.errors import GleaneryError
from gleanery.indexer import pipeline
from gleanery.project.daemon.daemon import Daemon
from gleanery.store.files import DRAFTS, LocalStore
from tests.loopback import prose
from tests.projects import paths
from tests.services import wait_for

BASE = "https://example.org"


def record(path, word=""):
    return {"url": BASE + path, "title": path, "text": f"{word} {prose(path)}"}


@pytest.fixture
def project(new_project):
    project = new_project()
    project.add([record("/old"), record("/other")])
    project.build()
    return project


def server_daemon(project):
    daemon = Daemon(project.folder, lambda: project.settings)
    daemon.pause()
    return daemon


@contextmanager
def outage():
    def fail(*_):
        raise GleaneryError("The storage is away.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalStore, "keep", fail)
        yield


def test_one_that_came_during_the_last_build_is_published_after_a_restart(project, monkeypatch):
    assert not server_daemon(project).state().is_behind
    write_index = pipeline.write_index

    def import_meanwhile(*arguments):
        project.add([record("/late"), {"url": f"{BASE}/old", "deleted": True}])
        return write_index(*arguments)

    monkeypatch.setattr(pipeline, "write_index", import_meanwhile)
    project.build()
    assert paths(project) == {"/old", "/other"}

    with (daemon := server_daemon(project)).in_background():
        wait_for(lambda: daemon.published)
    assert paths(project) == {"/late", "/other"}
    assert not server_daemon(project).state().is_behind


def test_a_build_that_fails_is_tried_again(project, monkeypatch):
    monkeypatch.setattr("gleanery.project.daemon.imports.FIRST_WAIT", 0.3)
    project.add([record("/new")])
    shutil.rmtree(obstacle := project.folder.root / DRAFTS, ignore_errors=True)
    obstacle.touch()
    with (daemon := server_daemon(project)).in_background():
        wait_for(lambda: daemon.state().problem)
        obstacle.unlink()
        wait_for(lambda: daemon.published)
    assert "/new" in paths(project)


@pytest.mark.parametrize("builder", ["command", "daemon"])
def test_one_that_an_outage_kept_from_the_archive_is_in_the_next_build(project, caplog, builder):
    with outage():
        assert project.add([record("/new")]) == 1
    assert "The storage is away" in caplog.text
    if builder == "command":
        project.build()
    else:
        with (daemon := server_daemon(project)).in_background():
            wait_for(lambda: daemon.published)
    assert "/new" in paths(project)


def test_erasing_reaches_one_that_an_outage_kept_from_the_archive(project):
    with outage():
        project.add([record("/old", "zanzibar")])
    with project.folder.writing():
        project.erase(f"{BASE}/old")
    files = [path for path in project.folder.archive.rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"zanzibar" in gzip.decompress(path.read_bytes())]


@pytest.mark.parametrize("word", [True, "TRUE", 1, "yes "])
def test_a_deletion_is_known_however_a_table_spells_it(project, word):
    project.add([{"url": f"{BASE}/old", "title": "", "deleted": word}])
    project.build()
    assert paths(project) == {"/other"}
