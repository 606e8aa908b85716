"""An update lets pages into a site or folder that is wholly on topic only for as long as a full build would."""

from random import Random

import pytest

from gleanery import urls
from gleanery.indexer import corpus
from gleanery.runners import runner
from tests.projects import add_documents
from tests.topic.subjects import hut, pages

NOTICES = """
    The village hall opens at dawn for the spring fair. Volunteers painted the wooden fence beside the path.
    The garden has tall trees and a small lake. Walkers follow the level path south in autumn.
    Tea and cake are served in the yellow tent. The car park is free at night. Children plant seeds in June.
    The ferry crosses the lake each morning. Bring boots as the meadow is wet
"""
ELSEWHERE = pages("b.example", linux=400)


def documents(collection):
    return [{"url": page.url, "title": page.title, "text": f"{page.text}. {urls.key(page.url)}"} for page in collection]


def notices(numbers):
    chosen = {number: Random(number).sample(NOTICES.split("."), 5) for number in numbers}
    return [
        {"url": f"https://a.example/birds/notice{number}", "title": title.strip(), "text": f"{'.'.join(text)} {number}"}
        for number, (title, *text) in chosen.items()
    ]


def relevance(project):
    return {page.url: page.relevance for page in project.pages() if urls.host(page.url) == "a.example"}


@pytest.fixture
def built(new_project, workloads, monkeypatch):
    def build(site, **topic):
        project = new_project(topics=[{"description": "birds", **topic}], build={"max_drift": 1})
        add_documents(project, documents([*site, *ELSEWHERE, *pages("c.example", birds=2, football=5)]))
        project.build()
        return project

    monkeypatch.setattr(runner, "cores", lambda: 1)
    return build


@pytest.mark.parametrize(
    ("site", "most_pages"),
    [
        pytest.param(pages(birds=50), 20_000, id="site"),
        pytest.param(pages(birds=20), 20_000, id="small site"),
        pytest.param(pages(birds=50), 300, id="site in a group of its own"),
        pytest.param(pages(birds=100), 60, id="giant site"),
    ],
)
def test_unrelated_pages_are_judged_as_in_a_full_build(built, workloads, monkeypatch, site, most_pages):
    monkeypatch.setattr(corpus, "MOST_PAGES", most_pages)
    project = built(site, examples=["https://c.example/birds/0"])
    project.add(notices(range(200)))
    project.build()
    updated = relevance(project)
    project.build()
    assert (workloads[-2] < 350, workloads[-1]) == (True, None)
    assert updated == relevance(project)


def test_changes_to_a_folder_add_up_and_what_is_learnt_lasts(built, workloads):
    project = built([hut("birds"), *pages(birds=49, linux=200, football=200)])
    assert "its folder" in str(project.why(hut("birds").url))

    for start in (1, 5, 9, 13):
        project.add(notices(range(start, start + 4)))
        project.build()
    assert [size > 250 for size in workloads[-4:]] == [False, False, True, False]

    project.add(notices(range(17, 250)))
    project.build()
    project.add(notices(range(250, 270)))
    project.build()
    assert workloads[-1] < 250 and sum("notice" in url for url in relevance(project)) < 20
    assert not any("its folder" in str(project.why(notice["url"])) for notice in notices(range(250, 270)))


def test_a_small_site_that_is_learnt_again_is_still_known_to_be_wholly_on_topic(built, workloads):
    project = built(pages(birds=16))
    for count in (21, 26):
        project.add(documents(pages(birds=count)[-5:]))
        project.build()
    assert workloads[-2:] == [21, 26]
