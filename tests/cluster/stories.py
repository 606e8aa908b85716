"""What the cluster's tests compare."""

import shutil
import threading
from contextlib import contextmanager

from tests.services import wait_for

QUERIES = ["", "past simple", "oil painting on canvas", '"present perfect"', "light -watercolour"]
SMALL_TASKS = {"build": {"task_mib": 0.02}, "archive": {"file_mib": 0.03}}


def answers(project):
    """Every page with its facets, and the order, scores and counts of some searches."""
    searches = [project.search(query, limit=30) for query in QUERIES]
    rankings = [
        ([(hit.url, round(hit.score, 4)) for hit in found.hits], found.total, found.facets) for found in searches
    ]
    return list(project.pages()), rankings


def forget_builds(project):
    for folder in (project.folder.derived, project.folder.snapshots):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def meanwhile(condition, action):
    """Do something while the block runs, as soon as the condition holds."""
    done = threading.Event()
    threading.Thread(target=lambda: (wait_for(condition), action(), done.set()), daemon=True).start()
    yield
    assert done.is_set()
