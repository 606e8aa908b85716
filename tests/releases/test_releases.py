import json
import shutil
from pathlib import Path

import pytest

from gleanery import Project
from tests.releases.make import contents

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/gleanery.toml"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_project_from_any_release_opens_whole(release, tmp_path):
    project = Project(shutil.copytree(release, tmp_path / "project"))
    expected = json.loads((release / "contents.json").read_text())
    assert contents(project) == expected
    assert project.search("grammar").sponsored
    assert project.why(expected["pages"][0][0]).searchable

    shutil.rmtree(project.folder.snapshots)
    project.build()
    assert all(project.why(url).relevance for url, _, _ in expected["pages"])
    assert "https://example.org/articles" in {hit.url for hit in project.search("articles").hits}
