import json
import shutil

from gleanery import Project
from tests.projects import configure
from tests.releases.test_releases import RELEASES
from tests.services import Seaweed


def test_an_old_project_that_is_given_shared_storage_opens_with_no_step(processes, tmp_path):
    project = Project(shutil.copytree(RELEASES[0], tmp_path / "project"))
    configure(project, storage=Seaweed(processes).settings)
    expected = json.loads((RELEASES[0] / "contents.json").read_text())["pages"]
    assert [page.url for page in project.pages()] == [url for url, _, _ in expected]
