"""The words that only one page's links gave to others go when it is taken down."""

import gzip

import pytest

from gleanery import urls
from gleanery.indexer import corpus, pipeline
from gleanery.runners import runner
from tests.indexer.archives import SITE, as_if_large, crawled, pages
from tests.loopback import Reply, html, prose
from tests.projects import configure, paths

OTHER = "https://example.net"


def linking(title, **targets):
    links = " ".join(f'<a href="{SITE}{target}">{word}</a>' for word, target in targets.items())
    return html(title, text=f"{prose(title)} {links}")


def found(project, word):
    """The pages that have it only from links."""
    return {urls.target(hit.url) for hit in project.search(f'"{word}"').hits if hit.title.startswith("Page")}


def delete(project, url):
    project.imports.delete(url)
    return project.build()


@pytest.fixture(params=["small", "large"])
def project(request, new_project, workloads, monkeypatch):
    project = new_project(SITE, OTHER, build={"max_drift": 1})
    if request.param == "large":
        as_if_large(monkeypatch)
        monkeypatch.setattr(runner, "cores", lambda: 1)
        monkeypatch.setattr(corpus, "MOST_PAGES", 20)
        monkeypatch.setattr("gleanery.index.plan._SMALL_BYTES", 0)
        configure(project, build={"task_mib": 0.03})
    crawled(project, pages(60) | {"/gossip": linking("Gossip", zebulon="/p1", quagga="/p50")})
    crawled(project, {"/list": linking("List", aardvark="/p1", quagga="/p50")}, site=OTHER)
    project.build()
    assert (found(project, "zebulon"), found(project, "quagga")) == ({"/p1"}, {"/p50"})
    return project


def test_a_deletion_takes_only_the_words_that_no_other_page_gives(project, workloads):
    assert not delete(project, f"{SITE}/gossip").is_interim
    assert [found(project, word) for word in ("zebulon", "aardvark", "quagga")] == [set(), {"/p1"}, {"/p50"}]
    assert workloads[1:] == [0, 1], "the page comes down first, and then only its target is read"

    crawled(project, {"/p1": html("Page one")})
    project.build()
    delete(project, f"{OTHER}/list")
    assert not any(found(project, word) for word in ("zebulon", "aardvark", "quagga"))
    assert None not in workloads[1:]


@pytest.mark.parametrize("fate", [html("Gossip"), Reply(status=410)], ids=["changed", "gone"])
def test_a_deletion_takes_the_words_of_an_earlier_edition(project, workloads, fate):
    project.add([{"url": f"{SITE}/gossip", "title": "Mine", "text": prose("mine")}])
    project.build()
    crawled(project, {"/gossip": fate})
    project.build()
    assert found(project, "zebulon") == {"/p1"}
    delete(project, f"{SITE}/gossip")
    assert (found(project, "zebulon"), None in workloads[1:]) == (set(), False)


def test_words_that_came_in_an_update_go_too(project, workloads):
    crawled(project, {"/rumour": linking("Rumour", wombat="/new"), "/new": html("Page new")})
    project.build()
    assert found(project, "wombat") == {"/new"}
    delete(project, f"{SITE}/rumour")
    assert (found(project, "wombat"), None in workloads[1:]) == (set(), False)


def test_a_page_that_was_away_does_not_bring_the_words_back(project):
    crawled(project, {"/p1": Reply(status=410)})
    project.build()
    delete(project, f"{SITE}/gossip")
    crawled(project, {"/p1": html("Page 1")})
    assert project.build().updated_since
    assert (found(project, "zebulon"), found(project, "aardvark")) == (set(), {"/p1"})


def test_one_rollback_undoes_a_deletion(project):
    delete(project, f"{SITE}/gossip")
    project.roll_back()
    assert ("/gossip" in paths(project), found(project, "zebulon")) == (True, {"/p1"})


def test_the_next_build_takes_the_words_if_this_one_is_cut_short(project, monkeypatch):
    update_workload = pipeline.update_workload

    def killed(cache, previous, baseline, *more):
        if len(baseline.anchors.owed):
            raise RuntimeError
        return update_workload(cache, previous, baseline, *more)

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(pipeline, "update_workload", killed)
        delete(project, f"{SITE}/gossip")
    assert "/gossip" not in paths(project) and project.snapshot().manifest.is_interim
    assert project.build().updated_since
    assert not found(project, "zebulon")


def test_an_erased_page_leaves_its_words_in_no_file(project):
    crawled(project, {"/p1": html("Page one")})
    project.build()
    project.erase(f"{SITE}/gossip")
    assert not found(project, "zebulon")
    for path in filter(lambda path: path.is_file(), project.folder.root.rglob("*")):
        assert b"zebulon" not in (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()), path
