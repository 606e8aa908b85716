import json
import shutil
from pathlib import Path

import pytest

from gleanery import Project
from tests.releases.make import changes, contents

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/gleanery.toml"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_project_from_any_release_opens_whole(release, tmp_path):
    project = Project(shutil.copytree(release, tmp_path / "project"))
    expected = json.loads((release / "contents.json").read_text())
    assert contents(project) == {"searches": []} | expected
    assert project.search("grammar").sponsored
    assert project.why(expected["pages"][0][0]).searchable

    shutil.rmtree(project.folder.snapshots)
    project.build()
    assert all(project.why(url).relevance for url, _, _ in expected["pages"])
    assert "https://example.org/articles" in {hit.url for hit in project.search("articles").hits}


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_what_was_deleted_in_a_release_stays_deleted_and_is_exported_as_a_change(release, tmp_path):
    project = Project(shutil.copytree(release, tmp_path / "project"))
    expected = json.loads((release / "changes.json").read_text())
    assert ["https://example.org/tenses", True] in expected["changes"]
    assert changes(project, expected["since"]) == expected["changes"]

    shutil.rmtree(project.folder.snapshots)
    project.build()
    assert "https://example.org/tenses" not in {page.url for page in project.pages()}
