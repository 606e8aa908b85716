import re
from html import unescape

import pytest

from gleanery import Project
from gleanery.topic.options import Term
from gleanery.web.console.forms import MAX_UPLOAD_BYTES
from gleanery.web.console.setup_form import topic_key
from tests.consoles import errors, words
from tests.loopback import Reply, html, redirect
from tests.projects import harvest, paths

WRITTEN = """\
# Our library's engine.
seeds = [
  "example.org/birds",  # the club
  "https://example.net/",
]

[[topics]]
description = "Owls"

[[topics]]
description = "Garden birds"  # agreed in May
terms = [{ term = "robin", weight = 0.5 }, "wren"]
veto = ["page"]

[crawl]
max_pages = 50  # for now
max_time = 100
tries = 7
"""


@pytest.fixture
def mine(tmp_path, console):
    (tmp_path / "gleanery.toml").write_text(WRITTEN)
    return console(Project(tmp_path))


def test_saving_the_form_as_it_is_changes_nothing(mine):
    assert mine.set_up({}).status_code == 303
    assert mine.project.folder.settings.read_text() == WRITTEN


def test_edits_keep_the_comments_and_all_that_the_form_does_not_show(mine):
    changes = {
        "seeds": "example.org/birds\r\n\r\nexample.com\r\nexample.com",
        "remove-0": "yes",
        "terms-1": "robin\nfinch",
        "description-2": "Ducks",
        "keep-2": "example.org/ponds/",
        "keep-imports-2": "yes",
        "max_pages": "1,000",
        "max_time": "",
        "delay": "2,5",
        "scope": "site",
        "strategy": "opic",
        "exclude": "example.org/shop/",
    }
    assert mine.set_up(changes).status_code == 303

    settings, text = mine.project.settings, mine.project.folder.settings.read_text()
    crawl, (birds, ducks) = settings.crawl, settings.topics
    assert settings.seeds == ("example.org/birds", "https://example.com/")
    assert (birds.terms, birds.veto, ducks.description) == ((Term("robin", 0.5), "finch"), ("page",), "Ducks")
    assert ducks.keep == ("example.org/ponds/", "imports")
    assert (crawl.max_pages, crawl.max_time, crawl.delay, crawl.tries) == (1000, None, 2.5, 7)
    assert (crawl.scope, crawl.strategy, crawl.exclude) == ("site", "opic", ("example.org/shop/",))
    assert all(comment in text for comment in ("# Our library's", "# the club", "# agreed in May", "# for now"))


def test_a_long_list_can_be_cut_down(mine):
    seeds = tuple(f"https://example.org/{number}" for number in range(1000))
    mine.set_up({"seeds": "\n".join(seeds)})
    mine.set_up({"seeds": "\n".join(seeds[::10])})

    assert mine.project.settings.seeds == seeds[::10]


def test_each_bad_value_gets_its_own_message_and_nothing_is_lost(mine):
    wrong = {
        "seeds": "example.org\ntwo words",
        "description-0": "?!",
        "examples-1": "htp://example.org",
        "max_pages": "0",
        "max_time": "nan",
        "delay": "soon",
        "scope": "moon",
        "strategy": "luck",
        "contact": "zoë@example.org",
        "include": "two words",
    }
    reply = mine.set_up(wrong | {"terms-1": "nuthatch"}, {"seeds-file": ("more.csv", b"https://example.com/kept")})

    assert (reply.status_code, errors(reply).keys()) == (422, {name.partition("-")[0] for name in wrong})
    assert "'two words'" in errors(reply)["seeds"]
    assert all(kept in reply.text for kept in ("nuthatch", 'value="soon"', "https://example.com/kept"))
    assert mine.project.folder.settings.read_text() == WRITTEN


def test_a_form_that_is_out_of_date_does_not_undo_other_changes(mine):
    opened = mine.setup_fields()
    Project.init(mine.project.folder.root, seeds=["https://example.com/"])

    assert "changed while this page was open" in mine.post("setup", **opened).text
    assert "https://example.com/" in mine.project.settings.seeds


@pytest.mark.parametrize("name", ["../../gleanery.csv", "C:\\Users\\me\\gleanery.CSV", "/tmp/.gleanery.csv"])
def test_an_upload_lands_in_the_project_whatever_its_name(mine, name):
    assert mine.set_up({}, {"ontology-file-0": (name, "term\nbarn owl\n".encode("utf-16"))}).status_code == 303

    [kept] = mine.project.settings.topics[0].ontology
    assert [*mine.project.folder.inputs.rglob("*.csv")] == [mine.project.folder.root / kept]
    assert kept.endswith("/gleanery.csv")


def test_bad_uploads_are_named_and_only_offered_ontologies_are_taken(mine):
    files = {"ontology-file-0": ("owls.ttl", b"not turtle"), "seeds-file": ("a.txt", b"x" * (MAX_UPLOAD_BYTES + 1))}
    found = errors(mine.set_up({}, files))

    assert "owls.ttl, line 1" in found["ontology-file"] and "/" not in found["ontology-file"].split(",")[0]
    assert "10 MiB" in found["seeds-file"]

    mine.set_up({"ontology-0": ["art", "gleanery.toml", "inputs/ontologies/../../gleanery.toml"]})

    assert mine.project.settings.topics[0].ontology == ("art",)


def test_a_save_says_row_by_row_what_was_used(mine):
    pasted = (
        "Club\thttps://a.example/\t5\nhttps://b.example/ c.example/x\nd.example, e.example\nOwl,https://f.example/,2"
    )
    files = {
        "seeds-file": ("more.txt", b"https://g.example/\nhtp://h.example"),
        "ontology-file-0": ("owls.csv", b"term,weight\nbarn owl,1\nlittle owl,heavy"),
    }
    told = words(mine.follow(mine.set_up({"seeds": pasted}, files)))

    assert [seed[8:] for seed in mine.project.settings.seeds] == [
        f"{name}.example/{'x' * (name == 'c')}" for name in "abcdefg"
    ]
    assert "Starting addresses added: 7. Starting addresses removed: 2." in told
    assert "“d.example, e.example” was read as https://d.example/ and https://e.example/" in told
    assert "more.txt, line 2 (“htp://h.example”), was left out" in told and "owls.csv, line 3" in told


def test_a_corrected_vocabulary_replaces_the_first_and_a_refused_one_is_not_forgotten(mine):
    for term in (b"barn owl", b"barn owls"):
        mine.set_up({}, {"ontology-file-0": ("owls.csv", b"term\n" + term)})
    [kept] = mine.project.settings.topics[0].ontology
    assert (mine.project.folder.root / kept).read_text().endswith("barn owls")

    refused = mine.set_up({}, {"ontology-file-0": ("bad.ttl", b"not turtle")})
    carried = [unescape(note) for note in re.findall(r'name="note" value="(.*?)"', refused.text)]

    assert "bad.ttl was not used" in mine.follow(mine.set_up({"note": carried}))


def test_numbers_are_read_as_they_were_meant_or_refused(mine):
    mine.set_up({"max_pages": "1.000", "delay": "0,500"})

    assert (mine.project.settings.crawl.max_pages, mine.project.settings.crawl.delay) == (1000, 0.5)
    assert errors(mine.set_up({"max_pages": "2.5", "delay": "1,500"})).keys() == {"max_pages", "delay"}


def test_an_old_form_cannot_remove_another_topic_and_a_removal_can_be_undone(mine):
    _, birds = before = mine.project.settings.topics
    removal = mine.setup_fields() | {f"remove-{topic_key(birds)}": "yes", "description-new": "Ducks"}
    page = mine.follow(mine.post("setup", **removal))

    assert mine.post("setup", **removal).status_code == 303  # a double click
    assert mine.set_up({f"remove-{topic_key(birds)}": "yes"}).status_code == 303  # a tick that Back restored
    assert [topic.description for topic in mine.project.settings.topics] == ["Owls", "Ducks"]

    mine.press(page, "Bring back what was removed")

    assert mine.project.settings.topics[::2] == before


def test_the_pages_that_a_narrower_scope_would_lose_are_counted_first(new_site, new_project, console):
    kept, dropped = new_site({"/": html("Kept")}), new_site({"/": html("Dropped", "/a"), "/a": html("A")})
    harvest(project := new_project(kept.url, dropped.url))
    mine = console(project)

    assert "2 pages will leave the results" in mine.set_up({"seeds": kept.url}).text
    assert len(project.settings.seeds) == 2

    mine.follow(mine.set_up({"seeds": kept.url, "leaving": "2"}))

    assert (mine.settled(), paths(project)) == ("Paused", {"/"})


def test_a_trial_judges_by_the_unsaved_form_and_keeps_the_crawls_rules(new_project, console, web, new_site):
    stranger = new_site({"/": html("Private")})
    seed = new_site({"/robots.txt": Reply("User-agent: *\nDisallow: /no", type="text/plain")})
    seed.pages |= {"/no": html("No"), "/away": redirect(stranger.url)}
    mine = console(new_project())
    form = {"description-0": web.topics[0], "seeds": "\n".join([web.seeds[0], seed.url])}

    def tried(url):
        return mine.set_up(form | {"url": url}, path="setup/try")

    assert "On topic: it would" in words(tried(f"{web.origins['lessons']}/lessons/the-past-simple").text)
    seed.pages["/tax"] = html("Income tax", text="Taxpayers file a tax return with the revenue office each April.")
    assert "Off topic: it would" in words(tried(f"{seed.url}/tax").text)
    assert "robots.txt" in errors(tried(f"{seed.url}/no"))["url"]
    assert "private address" in errors(tried(f"{seed.url}/away"))["url"]
    assert "private address" in errors(tried(stranger.url))["url"]
    assert "not a web address" in errors(tried("file:///etc"))["url"]
    assert (stranger.log, "/no" in seed.asked) == ([], False)
    assert not (mine.project.settings.topics or mine.project.status().fetched)
