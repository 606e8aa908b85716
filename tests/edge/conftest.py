import shutil
from contextlib import ExitStack
from functools import partial

import httpx2
import pytest

from gleanery.project import Project
from gleanery.project.edge import open_edge
from gleanery.web.app import create_app
from gleanery.web.edge import create_edge_app
from gleanery.web.server import running
from tests.loopback import prose
from tests.projects import add_documents, make_project


def lesson(number):
    return {
        "url": f"https://example.org/lessons/{number}",
        "title": "A grammar lesson",
        "text": f"It teaches {'irregular verbs' if number % 2 else 'plural nouns'}. {prose(number)}",
        "facets": {"level": [("Beginner", "Intermediate", "Advanced")[number % 3]]},
    }


def create_origin_app(project, loopback_host):
    return create_app(project.searcher, loopback_host)


class Node(ExitStack):
    """A project or an edge, served on loopback until it is closed."""

    def serve(self, project, make_app):
        self.project = project
        self.url = self.enter_context(running(partial(make_app, project), port=0))
        self.client = self.enter_context(httpx2.Client(base_url=self.url, timeout=60, trust_env=False))
        self.get = self.client.get
        return self

    def search(self, words="verbs", **parameters):
        return self.get("/api/search", params={"q": words, **parameters}).raise_for_status().json()

    def publish(self, *numbers):
        add_documents(self.project, map(lesson, numbers))
        return self.project.build()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Its index has two segments."""
    project = make_project(tmp_path_factory.mktemp("built"))
    for numbers in (range(150), range(150, 180)):
        add_documents(project, map(lesson, numbers))
        project.build()
    return project


@pytest.fixture
def new_origin():
    with ExitStack() as stack:
        yield lambda project, make_app=create_origin_app: stack.enter_context(Node()).serve(project, make_app)


@pytest.fixture
def origin(new_origin, built, tmp_path):
    return new_origin(Project(shutil.copytree(built.folder.root, tmp_path / "origin")))


@pytest.fixture
def new_edge(tmp_path):
    """An edge that updates only when a test says so."""

    def start(origin_url, name="edge", **options):
        node = stack.enter_context(Node())
        node.serve(node.enter_context(open_edge(tmp_path / name, origin=origin_url, **options)), create_edge_app)
        node.update = node.project.update
        return node

    with ExitStack() as stack:
        yield start
