import asyncio
import shutil
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gleanery.demo import practice_web
from gleanery.errors import NothingToIndexError
from gleanery.indexer.dedup import _join
from gleanery.store.folder import size
from tests.loopback import html, prose
from tests.projects import add_documents, configure, harvest


def documents(numbers, edition=0):
    return [{"url": f"https://example.org/{n}", "title": f"Page {n}", "text": prose((n, edition))} for n in numbers]


def found(project, query):
    return [hit.title for hit in project.search(query).hits]


def test_a_page_is_found_by_what_others_call_it_or_its_copies(site, new_project):
    links = """
        <a href="/plain">aardvark</a> <a href="/plain?print=1">zebra</a> <a href="/paid" rel=sponsored>quagga</a>
    """
    site.pages = {"/": html("Home", text=prose("home") + links), "/paid": html("Paid")}
    site.pages["/plain"] = site.pages["/plain?print=1"] = html("Plain")
    project = new_project(site.url)
    harvest(project)
    assert ["Plain" in found(project, word) for word in ("aardvark", "zebra")] == [True, True]
    assert found(project, "quagga") == ["Home"]

    site.pages["/"] = site.pages["/"].replace("aardvark", "wombat")
    harvest(project, refresh=True)
    assert (found(project, "aardvark"), sorted(found(project, "wombat"))) == ([], ["Home", "Plain"])


def test_a_small_change_writes_little_and_answers_like_a_fresh_build(new_project):
    project = new_project()
    add_documents(project, documents(range(300)))
    before = project.build()
    add_documents(project, documents([1, 2, 300], edition=1))
    after = project.build()

    rewritten = sum(file.size for file in set(after.files.values()) - set(before.files.values()))
    assert rewritten < 0.15 * sum(file.size for file in after.files.values())
    query = " ".join(prose((1, edition)).split()[0] for edition in (0, 1))
    incremental = project.search(query).hits, project.search(f"{query} page").total
    shutil.rmtree(project.folder.snapshots)
    project.build()
    assert (project.search(query).hits, project.search(f"{query} page").total) == incremental


def test_disk_use_levels_off(new_project):
    project = new_project()
    sizes = []
    for edition in range(6):
        add_documents(project, documents(range(40), edition))
        project.build()
        sizes.append(size(project.folder.snapshots))
    assert sizes[-1] < 1.1 * sizes[2]


def test_a_changed_topic_needs_only_a_build(new_project):
    texts = {
        "Owls": "Owls are birds of prey. These birds hunt at night, nest in trees and have soft feathers.",
        "Taxes": "Income tax is paid on wages. Taxpayers file a tax return with the revenue office.",
    }
    project = new_project(topics=[{"description": "birds"}])
    add_documents(project, [{"url": f"example.org/{name}", "title": name, "text": texts[name]} for name in texts])
    project.build()
    assert found(project, "") == ["Owls"]
    configure(project, topics=[{"description": "income tax"}])
    project.build()
    assert found(project, "") == ["Taxes"]

    configure(project, topics=[{"description": "diesel engines"}])
    with pytest.raises(NothingToIndexError, match="Nothing is on topic"):
        project.build()
    project.corrections.mark("example.org/Owls", "on-topic")
    project.build()
    assert "Owls" in found(project, "")


def test_it_works_where_an_event_loop_is_running(site, new_project):
    async def notebook_cell():
        return harvest(new_project(site.url))

    site.pages["/"] = html("Home")
    assert asyncio.run(notebook_cell()) == {"/"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.integers(0, 29), min_size=30, max_size=30), min_size=1, max_size=2), st.integers(1, 5))
def test_families_are_the_connected_components(pointers, sparsity):
    pages = np.arange(30, dtype=np.int32)
    pointers = [np.where(pages % sparsity, pages, named).astype(np.int32) for named in pointers]
    edges = np.tile(pages, len(pointers)), np.concatenate(pointers)
    labels = connected_components(coo_array((np.ones(len(edges[0])), edges), shape=(30, 30)), directed=False)[1]
    leaders = reduce(lambda leaders, named: _join(leaders, pages, named), pointers, pages.copy())
    assert leaders.tolist() == [np.flatnonzero(labels == label)[0] for label in labels]


def test_a_site_that_is_all_about_the_topic_keeps_the_pages_that_never_name_it(new_project):
    with practice_web() as web:
        project = new_project(
            web.seeds[0], topics=[{"description": "English grammar lessons"}], crawl={"scope": "site"}
        )
        project.crawl()
    tax = "Income tax is paid on wages. Taxpayers file a tax return with the revenue office."
    add_documents(project, [{"url": web.seeds[0] + "tax", "title": "Income tax", "text": tax}])
    project.build()
    titles = {page.title for page in project.pages()}
    assert {"Relative clauses", "Reported speech", "The past simple", "The present perfect"} <= titles
    assert "Income tax" not in titles
