import shutil

import pytest

from gleanery import Project
from gleanery.demo import practice_web
from tests.consoles import Console
from tests.projects import configure, make_project


@pytest.fixture(scope="session")
def web():
    with practice_web() as web:
        yield web


@pytest.fixture(scope="session")
def _crawled(web, tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("crawled"), web.seeds)
    configure(project, topics=[{"description": topic} for topic in web.topics], network={"allow_private": web.hosts})
    project.crawl()
    project.build()
    return project


@pytest.fixture
def crawled(_crawled, tmp_path):
    """The practice web, crawled and built, for a test to change."""
    return Project(shutil.copytree(_crawled.folder.root, tmp_path / "crawled"))


@pytest.fixture
def console(serve):
    return lambda project: Console(serve(project), project)
