from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from gleanery.embedding import default_embedding
from gleanery.records import Page
from gleanery.topic import assess, corpus, reasons
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.features import FeatureMatrix, topic_features
from gleanery.topic.model import WORDING, Clues, has_anchor, network
from gleanery.topic.options import Term
from gleanery.topic.profile import Profile
from tests.topic.subjects import assessed, kept, page, pages

BREAD = Topic("bread", "baking bread")


@pytest.mark.parametrize(("on", "off"), [(1, 1), (2, 1), (5, 5), (3, 60), (60, 1), (60, 60)])
@pytest.mark.parametrize("seeds", [(), (0,)])
def test_keeps_the_pages_on_topic_whatever_their_share(on, off, seeds):
    assert kept(BREAD, pages(bread=on, linux=off, football=off), seeds=seeds) == pages(bread=on)


@pytest.mark.parametrize("size", [1, 5, 200])
def test_a_site_wholly_on_topic_is_kept_whole(size):
    assert kept(BREAD, pages(bread=size), seeds=[0]) == pages(bread=size)


@pytest.mark.parametrize("size", [1, 5, 200])
def test_a_site_about_something_else_gives_nothing(size):
    assert kept(Topic("birds", "birds"), pages(linux=size), seeds=[0]) == []


@pytest.mark.parametrize(
    ("odds", "mentions", "is_anchored"),
    [
        ([1, -3, -3, -3], [0, 0, 0, 0], False),
        ([1, -3, -3, -3], [0, 0.2, 0, 0], False),
        ([-0.5, -3, -3, -3], [0.2, 0, 0, 0], True),
        ([1, 1, 1, -3], [0, 0, 0, 0], True),
    ],
)
def test_one_near_page_or_a_passing_mention_is_nothing_to_learn_from(odds, mentions, is_anchored):
    mentions, no_page = np.float32(mentions), np.zeros(len(odds), bool)
    measures = {"first odds": odds, "worded": 1, "mentions of best part": mentions, "mentions of core": mentions}
    setting = {f"{name} among peers": 0 for name in ("mentions of best part", "mentions of core", "half met")}
    assert has_anchor(Clues(measures, None, no_page, no_page), setting) == is_anchored


def test_a_seed_that_is_a_bare_list_is_not_kept_and_misleads_nobody():
    collection = [Page("https://a.example/", "Links", "one\ntwo\nthree"), *pages(bread=5, linux=5)]
    assert kept(BREAD, collection, seeds=[0], links=[(0, n) for n in range(1, 11)]) == pages(bread=5)


@pytest.mark.parametrize("seeds", [(), (0,)])
@pytest.mark.parametrize(
    ("description", "on", "off"), [("Brot backen", "brot", "fussball"), ("茶叶和泡茶", "茶", "足球")]
)
def test_other_languages(description, on, off, seeds):
    topic = Topic("topic", description)
    assert kept(topic, pages(**{on: 8, off: 12}), seeds=seeds) == pages(**{on: 8})
    assert kept(topic, pages(**{on: 20}), seeds=seeds) == pages(**{on: 20})
    assert kept(topic, pages(**{off: 20}), seeds=seeds) == []


@pytest.mark.parametrize(
    "topic",
    [
        Topic("by terms", terms=(Term("sourdough"), Term("loaf", 0.8, ("baguette",)), Term("flour", 0.5))),
        Topic("by examples", examples=(page("bread", 0).url, page("bread", 1).url)),
    ],
)
def test_a_topic_needs_no_description(topic):
    assert kept(topic, pages(bread=10, linux=10, football=10)) == pages(bread=10)


def test_a_page_can_support_several_topics():
    both = Page("https://a.example/both", "Bread and birds", f"{page('bread', 0).text}\n{page('birds', 0).text}")
    supports = assessed([BREAD, Topic("birds", "birds")], [*pages(bread=6, birds=6, linux=6), both]).supports
    assert supports.tolist() == [[True, False]] * 6 + [[False, True]] * 6 + [[False, False]] * 6 + [[True, True]]


def test_an_excluded_phrase_bars_a_page_unless_it_is_marked():
    collection, topic = pages(bread=12, linux=12), replace(BREAD, exclude=("Rye Flour",))
    with_rye = [page for page in collection if "rye flour" in page.title + page.text]
    assert kept(topic, collection) == [page for page in pages(bread=12) if page not in with_rye]
    assert with_rye[0] in kept(topic, collection, marks=[Mark(with_rye[0].url, True)])


def test_marks_are_obeyed_and_carry_over_to_like_pages():
    collection, topic = pages(bread=10, birds=10, linux=20), Topic("both", "baking bread, and birds")
    assert kept(topic, collection) == pages(bread=10, birds=10)
    assert kept(topic, collection, marks=[Mark(page("birds", n).url, False) for n in (0, 1)]) == pages(bread=10)
    marks = [Mark(page("birds", n).url, True) for n in (0, 1)]
    assert kept(BREAD, collection, marks=marks) == pages(bread=10, birds=10)


def test_a_mark_for_another_topic_changes_nothing():
    assert kept(BREAD, pages(bread=3, linux=3), marks=[Mark(page("bread", 0).url, False, "other")]) == pages(bread=3)


def test_learned_words_are_shown_and_can_be_vetoed():
    collection = pages(bread=15, linux=15)
    [learned] = assessed([BREAD], collection).expanded
    assert "loaf" in learned
    assert not {"bread", "kernel"} & set(learned)
    assert "loaf" not in assessed([replace(BREAD, veto=("Loaf",))], collection).expanded[0]


def test_the_limit_decides_what_is_kept():
    assert len(kept(replace(BREAD, relevance_limit=0), pages(bread=3, linux=3))) == 6


def test_order_makes_no_difference():
    collection = pages(bread=20, birds=20, linux=20)
    order = Random(1).sample(range(60), 60)
    links = [(n, n * 7 % 60) for n in range(60)]
    moved_links = [(order.index(source), order.index(target)) for source, target in links]
    moved = assessed([BREAD], [collection[n] for n in order], seeds=[order.index(0)], links=moved_links)
    assert np.array_equal(moved.relevance, assessed([BREAD], collection, seeds=[0], links=links).relevance[order])


def test_pages_beyond_the_sample_are_judged_too(monkeypatch):
    for module in (assess, corpus):
        monkeypatch.setattr(module, "BATCH", 30)
    links = [(n, n + 1) for n in range(119)]
    assert kept(BREAD, pages(bread=40, linux=80), seeds=[0], links=links) == pages(bread=40)


def test_nothing_and_empty_pages():
    assert assessed([BREAD], []).relevance.shape == (0, 1)
    assert kept(BREAD, [Page(f"https://a.example/{n}") for n in range(3)]) == []


def test_a_description_finds_pages_in_another_language():
    assert kept(Topic("", "tea"), pages(足球=8, 茶=12)) == pages(茶=12)


def test_a_part_needs_all_its_words():
    collection, topic = pages(football=10, linux=30), Topic("", "underwater football")
    assert kept(topic, collection) == []
    assert "it mentions “football” but not “underwater”" in {why for [why] in assessed([topic], collection).reasons}


def test_a_large_sites_verdicts_do_not_depend_on_other_sites():
    first, second = pages(bread=8, birds=15, linux=15), pages("b.example", bread=200)
    alone, together = assessed([BREAD], first), assessed([BREAD], first + second, seeds=[len(first)])
    assert np.array_equal(together.relevance[: len(first)], alone.relevance)


@pytest.mark.parametrize("seed", range(4))
def test_a_mark_moves_pages_only_its_own_way(seed):
    collection = pages(bread=10, birds=10, linux=20)
    marked, before = Random(seed).choice(collection).url, assessed([BREAD], collection).relevance
    assert (assessed([BREAD], collection, marks=[Mark(marked, True)]).relevance >= before).all()
    assert (assessed([BREAD], collection, marks=[Mark(marked, False)]).relevance <= before).all()


def test_a_site_or_a_path_can_be_kept_whole():
    collection = pages(bread=3, linux=3, birds=3) + pages("b.example", football=3)
    topic = replace(BREAD, keep=("a.example/birds", "b.example"))
    assert kept(topic, collection) == pages(bread=3, birds=3) + pages("b.example", football=3)
    assert assessed([topic], collection).reasons[-1] == (reasons.KEPT,)


def test_each_verdict_says_which_part_matched_and_where():
    body = page("bread", 1).text
    collection = [
        Page("https://a.example/title", "Sourdough", body),
        Page("https://a.example/lead", "Notes", f"Baking bread is easy. {body}"),
        *pages(linux=3),
    ]
    found = assessed([Topic("", "baking bread, sourdough")], collection).reasons
    assert found[:3] == [
        ("its title matches “sourdough”",),
        ("its opening matches “baking bread”",),
        ("no part of the topic matches it",),
    ]


def test_an_earlier_fit_judges_new_pages_without_the_old():
    topic = Topic("both", "baking bread, and birds")
    marks = [Mark(page("birds", n).url, False) for n in (0, 1)]
    fit = assessed([topic], pages(bread=15, birds=15, linux=30), marks=marks).fit
    new = [page("bread", 90), page("birds", 91), page("linux", 92), page("bread", 93, "new.example")]
    assert kept(topic, new, marks=marks, earlier_fit=fit) == [new[0], new[3]]


def test_weights_refuse_measures_that_they_were_not_trained_on():
    with pytest.raises(ValueError, match="Train them again"):
        network(WORDING).log_odds({"closeness": np.zeros(1)})


def test_a_phrase_is_met_by_its_joined_spelling():
    joined = Page("https://a.example/skin", "A guide to skincare", "Skincare starts with a gentle cleanser.")
    assert assessed([Topic("", "skin care")], [joined]).reasons == [("its title matches “skin care”",)]


def test_a_home_page_alone_does_not_make_its_site_about_the_topic():
    home = Page("https://a.example/", "Baking bread", page("bread", 0).text)
    assert kept(BREAD, [home, *pages(linux=60)], seeds=[0]) == [home]


def test_a_phrase_is_met_by_its_initials_if_they_mean_the_same():
    short = Page("https://a.example/ai", "What AI and WP can do", "AI writes the posts, and WP publishes them.")
    topics = [Topic("", "artificial intelligence"), Topic("", "wedding planning")]
    [(known, unrelated)] = assessed(topics, [short]).reasons
    assert known.startswith("its title matches “artificial intelligence”")
    assert "matches “wedding planning”" not in unrelated


def test_a_phrase_counts_for_more_when_its_words_stand_together():
    titles = "Travel insurance explained simply today", "Travel explained simply today: insurance"
    collection = [Page(f"https://a.example/{number}", title) for number, title in enumerate(titles)]
    matrix = FeatureMatrix.stack(topic_features(collection, default_embedding()))
    together, apart = Profile(Topic("", "travel insurance")).match(matrix).phrase.min(axis=0)
    assert together == 1
    assert apart < 0.3


@pytest.mark.parametrize(
    ("description", "core"),
    [
        ("the Erlang programming language", ["erlang"]),
        ("rose pruning tips", ["rose", "pruning"]),
        ("программирование на Python", ["python"]),
        ("marine insurance", ["marine", "insurance"]),
        ("software development", ["software", "development"]),
    ],
)
def test_the_core_of_a_part_is_what_names_its_subject(description, core):
    profile = Profile(Topic("", description))
    assert [word for word, is_core in zip(profile.words, profile.cores[0], strict=True) if is_core] == core


def test_a_long_page_is_met_by_a_heading_far_below_its_opening():
    filler = " ".join(page("linux", number).text for number in range(60))
    long = Page("https://a.example/notes", "Notes", f"{filler}\nBeekeeping\n{filler}", headings="Notes\nBeekeeping")
    [(reason,)] = assessed([Topic("", "beekeeping")], [long]).reasons
    assert reason.startswith("its headings match “beekeeping”")


def test_a_reason_asks_for_no_word_that_only_frames_the_topic():
    titled = Page("https://a.example/bees", "Beekeeping", "A hive needs a queen, and frames for the honey.")
    [(reason,)] = assessed([Topic("", "beekeeping tips")], [titled]).reasons
    assert reason.startswith("its title matches “beekeeping”")


def test_a_sites_own_name_in_the_topic_lets_in_no_more_pages():
    site = [replace(page, titling=(f"{page.title} - Weekend", "")) for page in pages(bread=10, birds=30, football=30)]
    topic, fit = Topic("", "Weekend baking"), assessed([Topic("", "Weekend baking")], site).fit
    assert kept(topic, site) == kept(Topic("", "baking"), site) == site[:10]
    later = [replace(page(subject, 90), titling=("Weekend", "")) for subject in ("bread", "birds")]
    assert kept(topic, later, earlier_fit=fit) == later[:1]
