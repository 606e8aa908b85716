import json

import pytest

from tests.loopback import html
from tests.projects import configure, harvest, paths
from tests.topic.subjects import page


def article(subject, number, *links):
    source = page(subject, number)
    return html(source.title, *links, text=f"{source.text}. {subject} note {number}")


@pytest.mark.parametrize(("tolerance", "found"), [(2, {"/bread"}), (1, set())])
def test_the_tolerance_limit_decides_how_many_dull_pages_are_crossed(site, new_project, tolerance, found):
    site.pages |= {
        "/": article("bread", 0, "/one"),
        "/one": article("linux", 1, "/two"),
        "/two": article("football", 2, "/bread"),
        "/bread": article("bread", 3),
    }
    project = new_project(site.url, topics=[{"description": "baking bread"}], crawl={"tolerance": tolerance})
    assert harvest(project) == {"/", *found}


def test_a_changed_topic_needs_only_a_rebuild(site, new_project):
    articles = {f"/{subject}/{n}": article(subject, n) for subject in ("bread", "birds", "茶") for n in range(2)}
    site.pages |= {path.replace("茶", "tea"): body for path, body in articles.items()}
    site.pages["/"] = html("Index", *site.pages, text="Links")
    project = new_project(site.url, topics=[{"description": "baking bread"}])
    assert harvest(project) - {"/"} == {"/bread/0", "/bread/1"}
    asked = len(site.asked)
    configure(project, topics=[{"description": "茶叶，泡茶"}, {"terms": ["bird", "nest", "feather", "wing"]}])
    project.build()
    assert paths(project) - {"/"} == {"/tea/0", "/tea/1", "/birds/0", "/birds/1"}
    assert len(site.asked) == asked


def test_imports_can_be_kept_whole_while_the_crawl_is_filtered(site, new_project, tmp_path):
    site.pages |= {"/": article("bread", 0, "/linux"), "/linux": article("linux", 1)}
    project = new_project(site.url, topics=[{"description": "baking bread", "keep": ["imports"]}])
    ours = {"url": "https://ours.example/match", "title": "Match report", "text": page("football", 0).text}
    (tmp_path / "ours.jsonl").write_text(json.dumps(ours))
    project.add([tmp_path / "ours.jsonl"])
    assert harvest(project) == {"/", "/match"}
