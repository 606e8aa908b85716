import csv
import io

from gleanery import urls
from tests.consoles import errors, words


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
    mine.post("filters/rename", name="stage", **{"name:stage": "grade"})

    assert mine.do("filters/hide", name="medium") == "Paused"
    assert [crawled.why(url).reason for url in (doubted.url, first)] == ["off topic", "removed"]
    assert (crawled.why(spam.url).suspicion, crawled.corrections.suspects()) == ("", [])
    assert doubted.url not in [page.url for page in crawled.corrections.unsure(1000)]
    assert crawled.search("irregular verbs").hits[0].url == last
    assert "Unpin" in mine.page("results", q="irregular verbs")
    assert word not in crawled.lessons().expanded[topic]
    assert crawled.search().facets.keys() & {"level", "stage", "grade", "medium"} == {"grade"}
    assert crawled.status().fetched == sites_asked

    for url in (doubted.url, spam.url, first):
        mine.post("mark", page="topic", url=url, judgment="none")
    mine.post("results/pin", q="irregular verbs", url=last, undo="yes")
    mine.post("topic/veto", topic=topic, allow=word)
    mine.post("filters/rename", name="grade", **{"name:grade": "level"})

    assert mine.do("filters/hide", name="medium", undo="yes") == "Paused"
    assert crawled.search("irregular verbs").hits[0].url == first
    assert (crawled.why(doubted.url).searchable, crawled.why(spam.url).reason) == (True, "spam")
    assert word in crawled.lessons().expanded[topic]
    assert crawled.search().facets.keys() & {"level", "stage", "grade", "medium"} == {"level", "medium"}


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
