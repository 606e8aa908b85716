import shutil
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from gleanery.project import Project
from gleanery.web.server import in_background
from tests.projects import add_documents, make_project

MARKUP = '<b>x</b> & "y"'
AWKWARD_VALUES = ["R&D", "TCP/IP", "a, b", '12" disc', "x:y", "v1.0.5", "v1.5.0", "C++ #1 100%", MARKUP]
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def documents():
    for number in range(30):
        yield {
            "url": f"https://example.org/lessons/{number}",
            "title": f"Grammar lesson {number}",
            "text": f"It teaches grammar with {'irregular verbs' if number % 2 else 'plural nouns'}. n{number}",
            "facets": {
                "level": [("Beginner", "Intermediate", "Advanced")[number % 3]],
                "unit": [f"Unit {number // 2}"],
            },
        }
    for number, value in enumerate(AWKWARD_VALUES):
        url = f"https://example.net/gadgets?id={number}&view=full"
        yield {"url": url, "title": f"Gadget {number}", "text": f"A gadget. g{number}", "facets": {"kind": [value]}}
    yield {"url": "https://example.net/markup", "title": f"Zebra {MARKUP}", "text": f"A zebra \x02 says {MARKUP}."}


@contextmanager
def serving(project):
    with (
        in_background(project.folder.root, port=0) as url,
        httpx2.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(serving(project))


@pytest.fixture(scope="session")
def stocked(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("stocked"))
    add_documents(project, documents())
    project.build()
    return project


@pytest.fixture
def copy(stocked, tmp_path):
    """A stocked project whose settings a test may change."""
    return Project(shutil.copytree(stocked.folder.root, tmp_path / "copy"))


@pytest.fixture(scope="module")
def client(stocked):
    with serving(stocked) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
