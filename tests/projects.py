"""Short ways to make a project, and to see what it holds."""

import json
import subprocess
import sys

from gleanery import Project, urls
from gleanery.settings.file import edit

QUICK = {"crawl": {"delay": 0, "backoff": 0.01}, "archive": {"min_free_mib": 1}}
COMMAND = [sys.executable, "-m", "gleanery"]


def make_project(folder, seeds=(), settings=None):
    project = Project.init(folder, seeds=seeds)
    configure(project, **QUICK)
    configure(project, **settings or {})
    return project


def configure(project, **settings):
    with edit(project.folder.settings) as document:
        for name, value in settings.items():
            if isinstance(value, dict) and name in document:
                document[name].update(value)
            else:
                document[name] = value


def paths(project):
    """The request targets of the searchable pages."""
    return {urls.target(page.url) for page in project.pages()}


def harvest(project, **options):
    project.crawl(**options)
    project.build()
    return paths(project)


def add_documents(project, documents):
    path = project.folder.root / "documents.jsonl"
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return project.add([path])


def gleanery(*words, **options):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=120, **options)
