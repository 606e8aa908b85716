import csv
import io

from gleanery import urls
from gleanery.traffic import LoggedSearch
from gleanery.web.console.wording import plainly
from tests.consoles import errors, words
from tests.loopback import Reply, html, prose
from tests.projects import harvest


def test_corrections_reach_search_while_paused_and_can_be_undone(crawled, console):
    mine, sites_asked = console(crawled), crawled.status().fetched
    doubted = next(page for page in crawled.corrections.unsure() if not page.rejection)
    [spam] = crawled.corrections.suspects()
    first, *_, last = (hit.url for hit in crawled.search("irregular verbs", limit=3).hits)
    topic, (word, *_) = next(iter(crawled.lessons().expanded.items()))
    assert doubted.url in mine.page("topic") and spam.suspicion in words(mine.page("spam"))

    mine.post("mark", page="topic", url=doubted.url, judgment="off-topic")
    mine.post("mark", page="spam", url=spam.url, judgment="not-spam")
    mine.post("mark", page="results", url=first, judgment="removed")
    mine.post("results/pin", q="Irregular  Verbs", url=last)
    mine.post("topic/veto", topic=topic, veto=word)
    mine.post("filters/rename", name="level", **{"name:level": "stage"})
    mine.post("filters/rename", name="stage", lineage="level", **{"name:stage": "grade"})

    assert mine.do("filters/hide", name="medium") == "Paused"
    assert [crawled.why(url).reason for url in (doubted.url, first)] == ["off topic", "removed"]
    assert (crawled.why(spam.url).suspicion, crawled.corrections.suspects()) == ("", [])
    assert doubted.url not in [page.url for page in crawled.corrections.unsure(1000)]
    assert crawled.search("irregular verbs").hits[0].url == last
    assert "Unpin" in mine.page("results", q="irregular verbs")
    assert word not in crawled.lessons().expanded[topic]
    assert crawled.search().facets.keys() & {"level", "stage", "grade", "medium"} == {"grade"}
    assert crawled.status().fetched == sites_asked
    for each in (mine, console(crawled)):  # the second is as after a restart
        each.visit_every_page()

    for url in (doubted.url, spam.url, first):
        mine.post("mark", page="topic", url=url, judgment="none")
    mine.post("results/pin", q="irregular verbs", url=last, undo="yes")
    mine.post("topic/veto", topic=topic, allow=word)
    mine.press(mine.page("filters"), "Undo", beside="is called")

    assert mine.do("filters/undo", setting="hide", entry="medium") == "Paused"
    assert crawled.search("irregular verbs").hits[0].url == first
    assert (crawled.why(doubted.url).searchable, crawled.why(spam.url).reason) == (True, "spam")
    assert word in crawled.lessons().expanded[topic]
    assert crawled.search().facets.keys() & {"level", "stage", "grade", "medium"} == {"level", "medium"}


def test_each_change_to_the_filters_stands_and_is_undone_alone(copy, console):
    mine = console(copy)
    for old, new in [("level", "Difficulty"), ("level", "Difficulty"), ("kind", "level")]:  # with a double click
        mine.follow(mine.post("filters/rename", name=old, **{f"name:{old}": new}))
    mine.post(
        "filters/merge", name="Difficulty", lineage="level", value="Advanced", **{"as:Difficulty": "Intermediate"}
    )
    assert "Look again" in words(mine.post("filters/hide", name="level").text)  # from a tab opened before all that
    assert "built-in" in errors(mine.post("filters/rename", name="unit", **{"name:unit": "Year"}))["name:unit"]
    mine.settled()
    facets = copy.search().facets

    assert ([count.count for count in facets["Difficulty"]], len(facets["level"])) == ([20, 10], 9)

    mine.press(mine.page("filters"), "Undo", beside="is shown as")

    assert (copy.settings.facets.merge, copy.settings.facets.rename) == ({}, {"level": "Difficulty", "kind": "level"})


def test_a_remedy_names_one_topic_and_undoing_a_removal_leaves_the_mark(crawled, console):
    mine, (_, second) = console(crawled), crawled.snapshot().topics
    url = next(page.url for page in crawled.corrections.unsure(1000) if page.rejection)
    mine.press(mine.page("results", why=url), f"It is on “{second}”")
    mine.press(mine.follow(mine.post("mark", page="results", url=url, judgment="removed")), "Undo")

    assert [(mark.url, mark.topic) for mark in crawled.settings.marks] == [(url, second)]
    assert crawled.settings.build.remove == ()

    mine.set_up({"description-1": "Painting and sculpture"})

    assert [(mark.url, mark.topic) for mark in crawled.settings.marks] == [(url, "Painting and sculpture")]


def test_why_knows_an_address_as_it_is_shown_and_keeps_other_pages_trouble_apart(site, new_project):
    site.pages = {"/": html("Home", "/docs/", "/busy"), "/docs/": html("Docs")}
    site.pages["/busy"] = Reply(status=429, headers={"Retry-After": "86400"})
    harvest(project := new_project(site.url, crawl={"strategy": "breadth-first"}))
    explanation = project.why(f"{site.host}/docs")

    assert (explanation.url, explanation.searchable, explanation.trouble) == (f"{site.url}/docs/", True, "")
    assert project.why(f"{site.url}/busy").trouble
    assert project.why(f"{site.host}/absent").reason == "never seen"


def test_results_can_be_paged_pinned_under_an_operator_and_weighed(copy, console):
    mine, words_typed = console(copy), "site:example.org grammar"
    last = copy.search(words_typed, limit=30).hits[-1].url
    assert "offset=10" in mine.page("results", q=words_typed)
    mine.post("results/pin", q=words_typed, url=last)
    assert "No searchable page" in errors(mine.post("results/weigh", prefix="example.org/x/", how="raised"))["prefix"]
    mine.do("results/weigh", prefix="https://example.org/lessons/9", how="raised")

    assert f'href="{copy.search(words_typed, limit=30).hits[-1].url}"' in mine.page("results", q=words_typed, offset=20)
    assert copy.search(words_typed).hits[0].url == last
    assert copy.search("irregular").hits[0].url == "https://example.org/lessons/9"

    mine.press(mine.page("results"), "Undo", beside="Raised:")

    assert copy.settings.search.weights == {}


def test_a_long_search_log_is_paged(copy, console):
    copy.traffic().forget_searches()
    copy.traffic().add([LoggedSearch(f"w{number:02}", 1, 0, "filter=level:Beginner") for number in range(30)])
    mine = console(copy)

    assert "w25" not in mine.page("searches") and "?empty=25" in mine.page("searches")
    assert "w29 with Level: Beginner" in words(mine.page("searches", empty=25))


def test_the_least_sure_pages_are_those_nearest_the_limit(crawled):
    distances = [abs(max(page.relevance) - 0.5) for page in crawled.corrections.unsure(1000)]

    assert distances == sorted(distances) and distances[0] < distances[-1]
    assert {page.rejection and page.rejection.reason for page in crawled.corrections.unsure(1000)} == {
        None,
        "off topic",
    }


def test_only_linked_sites_that_proved_on_topic_are_suggested(crawled, console, web):
    def suggested():
        return {urls.origin(site.door) for site in crawled.structure().suggested_seeds(crawled.settings.seeds)}

    mine = console(crawled)
    assert suggested() == {web.origins["phrases"], web.origins["techniques"]}
    assert mine.page("sites").count("Add as a seed") == 2

    mine.post("sites/accept", url=web.origins["phrases"])

    assert suggested() == {web.origins["techniques"]}


def test_a_bad_filter_name_is_kept_beside_its_message(copy, console):
    reply = console(copy).post("filters/rename", name="level", **{"name:level": "a:b"})

    assert "no colon" in errors(reply)["name:level"] and 'value="a:b"' in reply.text
    assert not copy.settings.facets.rename


def test_the_link_graph_is_described_with_or_without_links(crawled, copy, console):
    shape = crawled.structure().shape
    page = console(crawled).page("links")

    assert shape.links == sum(degree * pages for degree, pages in shape.in_degrees.items()) > shape.pages
    assert f"Its exponent is {shape.exponent:.2f}" in words(page) and page.count("<circle") > 5
    assert "Pages 40 Links 0 Components 40" in words(console(copy).page("links"))


def test_export_and_coverage(copy, stocked, console):
    mine = console(copy)
    rows = csv.DictReader(io.StringIO(mine.page("data/export", format="csv").lstrip("\ufeff")))

    assert [row["url"] for row in rows] == [page.url for page in copy.pages()]
    assert "Relative size 1.00×" in words(
        mine.post("coverage", against=stocked.folder.root, sampler="random-query").text
    )
    assert errors(mine.post("coverage", against="", sampler="random-address")).keys() == {"against", "hosts"}
    assert "no folder" in errors(mine.post("coverage", against="nowhere", sampler="random-query"))["against"]


def test_a_doorway_that_is_cleared_is_no_longer_called_spam(site, new_project, console):
    refresh = '<meta http-equiv="refresh" content="0; url=/shop">'
    site.pages = {
        "/": html("Home", "/door"),
        "/door": html("Door", text=prose(1, 300), head=refresh),
        "/shop": html("Shop"),
    }
    harvest(project := new_project(site.url))
    mine = console(project)
    mine.press(mine.page("results", why=f"{site.url}/door"), "It is not spam")

    assert "Not searchable: redirected" in mine.page("results", why=f"{site.url}/door")


def test_reasons_name_no_setting_or_command(copy, console):
    mine = console(copy)
    mine.do("mark", page="results", url="https://example.net/markup", judgment="removed")

    assert "You removed it." in mine.page("results", why="example.net/markup")
    assert plainly("It wants a token. Give it with --token. Or run `gleanery token`. Try again.") == (
        "It wants a token. Try again."
    )
