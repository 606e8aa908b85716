from itertools import islice
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.labelled_webs import Web
from benchmarks.simulated_crawl import SimulatedCrawl
from gleanery.errors import UsageError
from gleanery.records import Link, Trait
from gleanery.strategies import adaptive, link_table
from gleanery.strategies.focus import BUILT_IN, Focus
from gleanery.topic.definition import Mark, Topic
from tests.strategies.visits import keys, link, priorities, ranked, start, url, visit
from tests.topic.subjects import page, pages

BREAD = page("bread", 0).text


def tangle(anchor):
    """Four subjects, whose pages link to one another at random."""
    random, all_pages = Random(0), pages(bread=60, birds=60, linux=140, football=140)
    links = [[Link(target.url, anchor(target)) for target in random.sample(all_pages, 15)] for _ in all_pages]
    return Web([replace(page, links=tuple(own)) for page, own in zip(all_pages, links, strict=True)])


def subjects_fetched(web, topics, seeds, budget):
    crawl = SimulatedCrawl(web, Focus(topics, "adaptive"), seeds)
    return [web.pages[number].url.split("/")[3] for number in islice(crawl, budget)]


def test_it_follows_anchors_that_share_no_word_with_the_topic():
    fetched = subjects_fetched(tangle(lambda page: page.title), [Topic("t", "bakery")], [0], 50)
    assert fetched.count("bread") >= 42


def test_it_learns_which_folder_pays_when_anchors_say_nothing():
    fetched = subjects_fetched(tangle(lambda page: "more"), [Topic("t", "baking bread")], [0], 100)
    assert fetched.count("bread") >= 35  # 15 by chance


def test_several_topics_all_get_their_share():
    topics = [Topic("bread", "baking bread"), Topic("birds", "birds")]
    fetched = subjects_fetched(tangle(lambda page: page.title), topics, [0], 60)
    assert min(fetched.count("bread"), fetched.count("birds")) >= 15


def test_the_sentence_around_a_link_counts():
    text = f"{BREAD}\nFor the football results and league tables, see here\nTo bake a sourdough loaf, see here"
    focus = start("adaptive", "baking bread")
    visit(focus, "seed", text, Link(url("1"), "here", 0, text.index("here")), Link(url("2"), "here", 0, len(text) - 4))
    assert ranked(focus, "2", "1")


def test_noise_links_go_last():
    focus = start("adaptive", "baking bread")
    visit(focus, "seed", BREAD, link("1", "bread", Trait.HIDDEN), link("2", "bread", Trait.ADVERT), link("3", "bread"))
    assert ranked(focus, "3", "2", "1")


def test_sitemap_entries_are_judged_by_their_urls_even_when_there_are_too_many(monkeypatch):
    monkeypatch.setattr(link_table, "CAPACITY", 200)
    monkeypatch.setattr(adaptive, "CAPACITY", 200)
    focus = start("adaptive", "baking bread")
    visit(focus, "seed", BREAD, link("linked", "rye bread"))
    for name in ["sourdough-bread", *(f"football-results-{number}" for number in range(1000))]:
        focus.hint(int(keys(name)[0]), url(name))
    assert ranked(focus, "sourdough-bread", "football-results-999")
    assert ranked(focus, "linked", "football-results-999")


def test_memory_is_bounded_and_new_links_are_always_scored(monkeypatch):
    monkeypatch.setattr(link_table, "CAPACITY", 200)
    monkeypatch.setattr(adaptive, "CAPACITY", 200)
    focus = start("adaptive", "baking bread")
    for number in range(100):
        names = [f"{number}-{n}" for n in range(number % 50)]
        visit(focus, f"page{number}", page("bread", number).text, *names)
        assert all(0 < priority < 1 for priority in priorities(focus, *names))
    assert np.isnan(priorities(focus, *(f"40-{n}" for n in range(40)))).any()


def test_the_verdict_obeys_marks_and_exclusions():
    focus = Focus([Topic("t", "baking bread", exclude=("casino",))], "adaptive", [Mark(url("marked"), False)])
    assert visit(focus, "seed", BREAD).on_topic
    assert not visit(focus, "linux", page("linux", 0).text).on_topic
    assert visit(focus, "marked", BREAD) == visit(focus, "spam", f"{BREAD} casino") == (0, False)


@pytest.mark.parametrize("strategy", BUILT_IN)
@pytest.mark.parametrize("topics", [[], [Topic("t", examples=(url("seed"),))], [Topic("t", "茶叶")]])
def test_every_strategy_copes_with_any_topic_and_bare_pages(strategy, topics):
    focus = Focus(topics, strategy)
    focus.priorities(keys("unknown"))
    focus.drop(int(keys("unknown")[0]))
    assert visit(focus, "seed", "", link("a", ""), "seed").on_topic or topics
    for number in range(12):
        visit(focus, str(number), "")
    assert priorities(focus, "a")[0] >= 0
    assert priorities(focus) == []


def test_an_installed_package_can_add_a_strategy(tmp_path, monkeypatch):
    (tmp_path / "by_key.py").write_text(
        "from gleanery.strategies.strategy import Strategy\n"
        "class ByKey(Strategy):\n"
        "    def visit(self, visit, relevance): pass\n"
        "    def priorities(self, keys): return keys.astype(float)\n"
    )
    (metadata := tmp_path / "by_key-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: by-key\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[gleanery.strategies]\nby-key = by_key:ByKey\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert Focus([], "by-key").priorities(np.array([7])).tolist() == [7]
    with pytest.raises(UsageError, match=r"no strategy named 'best'.*adaptive.*by-key"):
        Focus([], "best")


def test_a_long_crawl_of_a_site_wholly_on_topic_still_obeys_exclusions():
    focus = Focus([Topic("t", "baking bread", exclude=("casino",))], "adaptive")
    verdicts = [visit(focus, str(number), page("bread", number).text) for number in range(350)]
    assert all(verdict.on_topic for verdict in verdicts)
    assert visit(focus, "spam", f"{BREAD} casino").relevance == 0
