"""A kill or a full disk at any moment loses no committed page, and the same command carries on."""

import errno
import gc
import itertools
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from gleanery import Project
from gleanery.errors import GleaneryError
from gleanery.frontier import tables
from gleanery.store import database
from tests.loopback import html
from tests.projects import COMMAND, configure, gleanery, harvest, paths


def tree_site(count, pause=0.0):
    def answer(request):
        time.sleep(pause)
        number = int(request.path[1:])
        return html(
            f"Page {number}", *(f"/{child}" for child in range(number * 4 + 1, number * 4 + 5) if child < count)
        )

    return {"*": answer}


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.002)


def test_kills_at_random_moments_end_like_an_unbroken_run(site, new_project):
    site.pages = tree_site(200, pause=0.02)
    unbroken, broken = new_project(site.url + "/0"), new_project(site.url + "/0")
    harvest(unbroken, per_host=8)
    site.log.clear()

    dice = random.Random(1)
    for _ in range(4):
        target = len(site.log) + dice.randint(1, 45)
        with subprocess.Popen([*COMMAND, "crawl", broken.folder.root], stderr=subprocess.DEVNULL) as process:
            wait_until(lambda target=target: len(site.log) >= target, process)
            time.sleep(dice.random() / 30)
            process.kill()
    broken.build()
    served = paths(broken)
    broken.crawl(per_host=8)
    for stage in ("catalog", "repository", "manifest.json"):
        with subprocess.Popen([*COMMAND, "build", broken.folder.root], stderr=subprocess.DEVNULL) as process:
            wait_until(lambda stage=stage: any(broken.folder.snapshots.glob(f".draft-*/{stage}")), process)
            process.kill()
        assert paths(broken) in (served, paths(unbroken))
    broken.build()

    assert list(broken.pages()) == list(unbroken.pages())
    assert len(site.asked) < 200 + 4 * 20
    assert not list(broken.folder.snapshots.glob(".draft-*"))


def test_an_interrupt_stops_the_crawl_and_keeps_what_came_in(site, new_project):
    site.pages = tree_site(50) | {"/20": lambda request: request.server.closing.wait(100) and None}
    project = new_project(site.url + "/0")
    with subprocess.Popen([*COMMAND, "crawl", project.folder.root], stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: "/20" in site.asked, process)
        second = gleanery("build", project.folder.root)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=20)

    assert (second.returncode, "Another crawl" in second.stderr) == (1, True)
    assert (process.returncode, "Traceback" in errors) == (130, False)
    del site.pages["/20"]
    assert len(harvest(project)) == 50
    assert [target for target, count in Counter(site.asked).items() if count > 1] == ["/20"]


class FullDisk:
    """From its Nth write onwards, every write in a folder fails. A file gets half of what it was given."""

    def __init__(self, patch, folder, writes):
        self.is_full = False
        self._left = writes
        disk, real_open, real_connect = self, Path.open, sqlite3.connect

        class File:
            def __init__(self, file):
                self._file = file

            def __getattr__(self, name):
                return getattr(self._file, name)

            def __enter__(self):
                return self

            def __exit__(self, *_):
                self._file.close()

            def write(self, data):
                if disk.fails():
                    self._file.write(bytes(data)[: len(data) // 2])
                    self._file.close()
                    raise OSError(errno.ENOSPC, "No space left on device")
                return self._file.write(data)

        class Connection(sqlite3.Connection):
            def commit(self):
                if self.in_transaction and disk.fails():
                    raise sqlite3.OperationalError("database or disk is full")
                super().commit()

        def open_path(path, mode="r", *others, **options):
            file = real_open(path, mode, *others, **options)
            return File(file) if mode in ("wb", "xb") and path.is_relative_to(folder) else file

        def sync(descriptor):
            if disk.fails():
                raise OSError(errno.ENOSPC, "No space left on device")

        patch.setattr(Path, "open", open_path)
        patch.setattr(os, "fsync", sync)
        patch.setattr(sqlite3, "connect", lambda *args, **options: real_connect(*args, factory=Connection, **options))

    def fails(self):
        self._left -= 1
        self.is_full = self._left < 0
        return self.is_full


def test_a_disk_that_fills_at_any_write_loses_nothing(site, new_project, tmp_path, inline_workers):
    site.pages = tree_site(6)
    start = new_project(site.url + "/0")
    served = harvest(start, max_pages=2)
    unbroken = Project(shutil.copytree(start.folder.root, tmp_path / "unbroken"))
    harvest(unbroken)

    for writes in itertools.count():
        project = Project(shutil.copytree(start.folder.root, tmp_path / str(writes)))
        with pytest.MonkeyPatch.context() as patch:
            disk = FullDisk(patch, project.folder.root, writes)
            try:
                harvest(project)
            except GleaneryError as error:
                assert str(project.folder.root) in str(error) and "Make room" in str(error)
            else:
                assert not disk.is_full
                break
        assert paths(project) in (served, paths(unbroken))
        harvest(project)
        assert list(project.pages()) == list(unbroken.pages()), writes
    assert writes > 30


def test_a_write_that_fails_during_a_visit_logs_no_traceback(site, new_project, monkeypatch, caplog):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("gleanery.store.archive.ArchiveFile.append", fail)
    site.pages = {"/": html("Home")}
    with pytest.raises(GleaneryError, match="Make room"):
        new_project(site.url).crawl()
    gc.collect()
    assert not caplog.text


def test_writing_stops_before_the_disk_is_full(site, new_project):
    project = new_project(site.url)
    configure(project, archive={"min_free_mib": 1e12})
    with pytest.raises(GleaneryError, match="min_free_mib"):
        project.crawl()


def test_a_frontier_from_a_later_release_is_left_alone(site, new_project):
    project = new_project(site.url)
    database.connect(project.folder.state / tables.FILE, "create table later (a)", tables.VERSION + 1).close()
    with pytest.raises(GleaneryError, match="Upgrade"):
        project.crawl()
