import io

import pytest

from gleanery.errors import UsageError
from gleanery.parse import compaction
from gleanery.project.indexer import Indexer
from tests.imports.reading import documents, skipped

BASE = "https://example.org/"


def upload(project, name, pages):
    """Each page's title is the upload's name and then its own."""
    rows = "".join(f"{BASE}{page},{name}{page}\n" for page in pages)
    project.imports.upload(f"{name}.csv", io.BytesIO(f"url,title\n{rows}".encode()))


def titles(project):
    return " ".join(sorted(document["title"] for document in documents(project)))


def compact(project):
    project.build(force=True)
    compaction.compact(project.folder.archive, Indexer(project.folder, project.settings).parse_cache())


def test_uploads_that_share_a_url_are_withdrawn_and_restored_in_any_order(new_project):
    imports = (project := new_project()).imports
    upload(project, "a", "12")
    upload(project, "b", "23")
    for step, name, expected in [
        (imports.withdraw, "b", "a1 a2"),
        (imports.withdraw, "b", "a1 a2"),
        (imports.restore, "b", "a1 b2 b3"),
        (imports.restore, "b", "a1 b2 b3"),
        (imports.withdraw, "a", "b2 b3"),
        (imports.restore, "a", "a1 b2 b3"),
        (imports.withdraw, "a", "b2 b3"),
        (imports.withdraw, "b", ""),
        (imports.restore, "a", "a1 a2"),
        (imports.restore, "b", "a1 b2 b3"),
    ]:
        step(f"{name}.csv")
        assert titles(project) == expected
    assert {report.name: report.pages for report in imports.reports(uploads=True)} == {"a.csv": 2, "b.csv": 2}

    upload(project, "b", "3")
    assert titles(project) == "a1 a2 b3"
    with pytest.raises(UsageError, match="Upload it again"):
        imports.restore("c.csv")


def test_restoring_an_upload_undoes_no_other_change(new_project):
    upload(project := new_project(), "a", "123")
    project.imports.delete(f"{BASE}1")
    project.imports.withdraw("a.csv")
    project.imports.add({"url": f"{BASE}2", "title": "pushed"})
    project.imports.restore("a.csv")
    assert titles(project) == "a3 pushed"


def test_an_upload_is_restored_after_compaction_has_moved_it(new_project, monkeypatch):
    monkeypatch.setattr(compaction, "SMALL_FILES", 1)
    upload(project := new_project(), "a", "1")
    upload(project, "b", "2")
    compact(project)
    assert len([*project.folder.archive.iterdir()]) == 1

    project.imports.withdraw("a.csv")
    project.imports.restore("a.csv")
    assert titles(project) == "a1 b2"


def test_restoring_says_what_compaction_has_dropped(new_project):
    upload(project := new_project(archive={"budget_mib": 1e-6}), "a", "12")
    upload(project, "b", "2")
    upload(project, "c", "3")
    project.imports.withdraw("c.csv")
    compact(project)

    with pytest.raises(UsageError, match="has dropped it to make room"):
        project.imports.restore("c.csv")
    for name in ("a.csv", "b.csv"):
        project.imports.withdraw(name)
    assert [*skipped(project.imports.restore("a.csv")).values()] == [[f"{BASE}2"]]
    assert (titles(project), [report.name for report in project.imports.reports(uploads=True)]) == ("a1", ["a.csv"])
