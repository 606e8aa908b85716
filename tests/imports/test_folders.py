import io
import json
import os
import signal
import subprocess
import sys

import pytest

from gleanery.errors import UsageError
from tests.imports.reading import archived, bodies, skipped
from tests.loopback import html, prose
from tests.projects import gleanery, paths

BASE = "https://example.org/manual/"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def names(project):
    return {url.removeprefix(BASE) for url in bodies(project)}


def test_every_file_is_imported_or_named(new_project, tmp_path):
    wanted = {"a b/c#1.HTML": html("Saved"), "notes.md": "# Notes", "guide/a.html": html("A"), "old/a.txt": prose(1)}
    others = {
        "style.css": "p {}",
        "robots.txt": "User-agent: *",
        ".git/config.txt": "secret",
        "empty.txt": "",
        "picture.html": b"\x89PNG\r\n",
        "large.txt": "word " * 300_000,
        "data.jsonl": "{}",
        "sources/guide/a.rst.txt": f"A\n=\n\n{prose('A')}",
    }
    folder = fill(tmp_path / "docs", wanted | others)
    (folder / "loop").symlink_to(folder)
    project = new_project(network={"max_page_mib": 1})

    result = gleanery("import", project.folder.root, folder, "--base-url", "example.org/manual", "--json")

    assert names(project) == {"a%20b/c%231.HTML", "notes.md", "guide/a.html", "old/a.txt"}
    assert f"{folder}: 4 added, 9 skipped." in result.stderr
    assert all(name.removesuffix("/config.txt") in result.stderr for name in [*others, "loop"])
    assert json.loads(result.stdout)[0]["skipped"]["empty"] == {"count": 1, "names": ["empty.txt"]}
    assert project.imports.reports()[0].summary() == "4 added, 9 skipped"


def test_importing_again_follows_the_folder_and_leaves_other_imports_alone(new_project, tmp_path):
    folder = fill(tmp_path / "docs", {f"{name}.html": html(name) for name in ("same", "edited", "emptied", "sub/gone")})
    neighbour = fill(tmp_path / "docs2", {"other.html": html("other")})
    project = new_project()
    project.imports.add([folder, neighbour], BASE)
    project.build()
    (folder / "sub/gone.html").unlink()
    (neighbour / "other.html").unlink()
    fill(folder, {"edited.html": html("Edited again"), "new.html": html("new"), "emptied.html": ""})

    [report] = project.imports.add(folder, BASE)
    project.build()

    assert report.summary() == "1 added, 1 changed, 1 unchanged, 1 deleted, 1 skipped"
    assert paths(project) == {f"/manual/{name}.html" for name in ("same", "edited", "emptied", "new", "other")}
    assert len(archived(project)) == 5 + 3
    assert project.imports.add(folder, BASE)[0].summary() == "3 unchanged, 1 skipped"


def test_an_empty_folder_deletes_nothing_unless_it_is_removed(new_project, tmp_path):
    folder, project = fill(tmp_path / "drive", {"a.html": html("a")}), new_project()
    project.imports.add(folder, BASE)
    (folder / "a.html").unlink()
    with pytest.raises(UsageError, match="Found no pages"):
        project.imports.add(folder, BASE)
    assert names(project) == {"a.html"}
    assert project.imports.remove([folder])[0].deleted == 1
    assert not names(project)


def test_a_project_does_not_import_itself(new_project):
    project = new_project()
    fill(project.folder.root, {"a.html": html("a"), "inputs/seeds.txt": "example.org"})
    for _ in range(2):
        [report] = project.imports.add(project.folder.root, BASE)
    assert (report.pages, len(archived(project))) == (1, 1)


def test_two_folders_of_one_name_do_not_replace_each_other(new_project, tmp_path):
    old, new = (fill(tmp_path / year / "docs", {"a.html": html(year)}) for year in ("2023", "2024"))
    project = new_project()
    for folder in (old, new, old, new):
        project.add(folder)
    project.add(old.parent.rename(tmp_path / "moved") / "docs")
    assert bodies(project) == {
        "http://localhost/docs/a.html": html("2023").encode(),
        "http://localhost/docs-2/a.html": html("2024").encode(),
    }


def test_a_real_address_replaces_the_local_one(new_project, tmp_path):
    folder, project = fill(tmp_path / "docs", {"a.html": html("a")}), new_project()
    project.imports.add(folder)
    assert names(project) == {"http://localhost/docs/a.html"}
    project.imports.add(folder, BASE)
    assert names(project) == {"a.html"}


def test_importing_again_mends_what_the_archive_lost(new_project, tmp_path):
    folder, project = fill(tmp_path / "docs", {"a.html": html("a")}), new_project()
    project.imports.add(folder, BASE)
    [file] = project.folder.archive.glob("*.gz")
    file.write_bytes(file.read_bytes()[:-50] + bytes(50))
    assert not names(project)
    project.imports.add(folder, BASE)
    assert names(project) == {"a.html"}


def test_a_name_that_is_not_unicode_stops_nothing(new_project, tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    folder = fill(tmp_path / odd, {f"{odd}.html": html("a"), f"{odd}.css": ""})
    [report] = (project := new_project()).imports.add(folder, BASE)
    assert (names(project), list(skipped(report).values())) == ({"caf%E9.html"}, [["caf?.css"]])


@pytest.mark.parametrize(("step", "survivors"), [("Inventory.commit", set()), ("ArchiveFile.seal", {"a.txt", "b.txt"})])
def test_a_killed_import_counts_wholly_or_not_at_all(new_project, tmp_path, step, survivors):
    folder = fill(tmp_path / "docs", {"a.txt": prose("a"), "b.txt": prose("b")})
    project = new_project(archive={"file_mib": 1e-6})
    script = f"""
import os, gleanery.cli
from gleanery.imports.spool import ArchiveFile, Inventory
{step} = lambda self: os.kill(os.getpid(), 9)
gleanery.cli.main()"""
    words = ["import", project.folder.root, folder, "--base-url", BASE]
    assert subprocess.run([sys.executable, "-c", script, *words], timeout=60).returncode == -signal.SIGKILL

    project.imports.add({"url": f"{BASE}next", "title": "Next"})
    assert names(project) == {"next", *survivors}
    assert all(path.name.endswith(".warc.gz") for path in project.folder.archive.iterdir())


def test_an_upload_is_replaced_by_name_and_can_be_withdrawn(new_project):
    def upload(name, text):
        return project.imports.upload(name, io.BytesIO(text.encode()))

    project = new_project()
    upload("..\\..\\my notes/a.txt", "Notes")
    upload("list.csv", f"url,title\n{BASE}1,One\n{BASE}2,Two")
    assert upload("list.csv", f"url,title\n{BASE}2,Two").summary() == "1 unchanged, 1 deleted"
    assert upload("list.csv", "url,title\nnowhere,Two").refused == "list.csv, line 2: 'nowhere' is not a web address."
    assert "not read" in upload("run.exe", "MZ").refused
    assert names(project) == {"http://localhost/uploads/my%20notes/a.txt", "2"}

    assert project.imports.withdraw("my notes/a.txt").deleted == 1
    assert names(project) == {"2"}
    listed = {report.name: report.pages for report in project.imports.reports(uploads=True)}
    assert listed == {"list.csv": 1}


def test_an_upload_says_why_it_was_refused_and_what_it_took_over(new_project):
    def upload(name, text):
        return project.imports.upload(name, io.BytesIO(text.encode()))

    project = new_project(network={"max_page_mib": 0.5})
    assert upload("big.txt", "word " * 200_000).refused == "It is over the 0.5 MiB allowed for one document."
    assert upload("blank.txt", "").refused == "Nothing in it could be used: empty."
    assert not upload("books.csv", f"url,title\n{BASE}1,One").noted
    [remark] = upload("reviews.csv", f"url,title\n{BASE}1,On one").remarks()
    assert remark == f"{BASE}1 came from another file, and is replaced by this one."
