from math import prod

import pytest

from gleanery.index.lexicon import Lexicon
from gleanery.queries import Query
from gleanery.search.intent import intent_of
from tests.index.catalogs import SITE, names, open_engine, page

EVERYDAY = [
    page("bread", "Mix flour, water and salt, and bake the loaf in a hot oven.", "Baking bread"),
    page("tense", "The past simple describes finished actions.", "The past simple"),
    page("doctor", "Your doctor will examine you at the clinic.", "Seeing a doctor"),
    page("stars", "A telescope shows planets, stars and distant galaxies.", "The night sky"),
    page("cake", "Beat sugar and eggs, add flour, and bake the cake in the oven.", "Baking a cake"),
    page("river", "The river floods its valley each spring.", "Floods"),
    page("chess", "A bishop moves along diagonals.", "Chess rules"),
]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ({}, {"authority": 0.9}),
        ({"relevance": 0.4}, {}),
        ({"spam": 0.3}, {}),
        ({"is_list": True}, {}),
        ({"date": "2015-01-01"}, {"date": "2026-01-01"}),
        ({}, {"title": "The walrus and its life"}),
        ({}, {"headings": "Walrus"}),
        ({}, {"anchors": "walrus"}),
    ],
)
def test_each_kind_of_evidence_breaks_a_tie(engine_of, worse, better):
    engine = engine_of(page("a", "On the walrus", **worse), page("b", "On the walrus", **better))
    assert names(engine.search(Query("walrus"))) == ["b", "a"]


def test_a_page_with_no_text_is_found_by_alt_text_and_anchors(engine_of):
    engine = engine_of(page("picture", "", description="A walrus on ice", anchors="arctic photo"), *EVERYDAY)
    assert names(engine.search(Query("walrus"))) == names(engine.search(Query("arctic"))) == ["picture"]


def test_words_that_stand_together_beat_the_same_words_scattered(engine_of):
    filler = "and so it goes on " * 30
    engine = engine_of(page("a", f"walrus {filler} trombone"), page("b", f"{filler} trombone walrus"))
    assert names(engine.search(Query("walrus trombone"))) == ["b", "a"]


def test_the_page_of_that_very_name_comes_first(engine_of):
    engine = engine_of(
        page("fish", "Fish fish fish fish", "Fish", authority=1),
        page("fishing", "Rods and nets", "Fishing"),
    )
    assert names(engine.search(Query("fishing"))) == ["fishing", "fish"]


def test_editions_that_differ_come_newest_first(engine_of):
    texts = {"1.9": "Retry at once.", "2.4": "Retry twice, with a pause.", "2.10": "Retry until the deadline passes."}
    engine = engine_of(*(page(f"docs/{version}/retry", text, "Retry policy") for version, text in texts.items()))
    assert names(engine.search(Query("retry policy"))) == [f"docs/{each}/retry" for each in ("2.10", "2.4", "1.9")]


@pytest.mark.parametrize("path", ["walrus-feeding.html", "walrus-feeding", "walrus-feeding/"])
def test_a_page_is_found_by_the_end_of_its_address(engine_of, path):
    assert names(engine_of(page(path, "Clams.")).search(Query("walrus feeding"))) == [path]


def test_with_many_matches_those_that_have_every_word_come_first(engine_of):
    both = [page(f"both/{number}", "trombone " + "and so on " * number + "walrus") for number in range(70)]
    engine = engine_of(*both, *(page(f"one/{number}", "walrus " * 9, "Walrus") for number in range(20)))
    results = engine.search(Query("walrus trombone", limit=100))
    assert [name[:3] for name in names(results)] == ["bot"] * 70 + ["one"] * 20
    assert (scores := [hit.score for hit in results.hits]) == sorted(scores, reverse=True)
    assert engine.search(Query("walrus trombone")).hits == results.hits[:10]


def test_a_long_question_need_not_match_every_word(engine_of):
    results = engine_of(*EVERYDAY).search(Query("How is it that a bishop can move in the noble game of chess?"))
    assert names(results) == ["chess"]


def test_a_page_very_close_in_meaning_matches_but_nonsense_finds_nothing(engine_of):
    engine = engine_of(*EVERYDAY)
    results = engine.search(Query("physician"))
    assert (names(results), results.facets["site"][0].count) == (["doctor"], 1)
    assert engine.search(Query('"physician"')).total == engine.search(Query("physician -clinic")).total == 0
    for nonsense in ("xqzzyv", "asdfghjkl qwertyuiop", "1234567", "яюэ"):
        assert engine.search(Query(nonsense)).total == 0


def test_the_explanation_adds_up_to_the_score(worn_catalog):
    for hit in open_engine(worn_catalog).search(Query("bramp clonk", limit=100, explain=True)).hits:
        added = sum(hit.explain.pop(name) for name in ("words", "meaning", "feedback"))
        assert hit.score == pytest.approx(added * prod(hit.explain.values()), abs=2e-3)


def test_typos(engine_of):
    engine = engine_of(*EVERYDAY)
    results = engine.search(Query("Telescpe -rivver site:example.org galaixes"))
    assert (results.correction, results.corrected) == ("telescope -rivver site:example.org galaxies", True)
    assert names(results) == ["stars"]
    assert "<mark>telescope</mark>" in results.hits[0].snippet

    for only_offered, correction in [('"telescpe"', '"telescope"'), ("ovne", "oven")]:
        results = engine.search(Query(only_offered))
        assert (results.total, results.correction, results.corrected) == (0, correction, False)
    assert engine.search(Query("cake")).correction is None


def test_a_typo_that_one_page_also_makes_is_searched_for_as_typed(engine_of):
    engine = engine_of(page("typo", "grammer"), *(page(str(number), "grammar") for number in range(30)))
    results = engine.search(Query("grammer"))
    assert (names(results)[0], results.correction, results.corrected) == ("typo", "grammar", False)


def test_synonyms_match_but_rank_lower(engine_of):
    engine = engine_of(
        page("long", "Teaching English as a second language"),
        page("short", "Teaching ESL"),
        page("scattered", "English is second to no language"),
        page("hole", "A collapsar"),
        synonyms=(("esl", "English as a second language"),),
        lexicon=Lexicon(synonyms=(("Black holes", "Collapsars"),)),
    )
    assert names(engine.search(Query("ESL"))) == ["short", "long"]
    assert engine.search(Query("black hole")).hits[0].snippet == "A <mark>collapsar</mark>"


def test_related_terms_are_those_that_find_something(engine_of):
    engine = engine_of(*EVERYDAY, lexicon=Lexicon(related={"Telescopes": ("Quasars", "Distant galaxies")}))
    assert engine.search(Query("best telescope")).related == ["Distant galaxies"]


def test_a_pinned_page_comes_first_but_obeys_filters(engine_of):
    engine = engine_of(*EVERYDAY, pinned={"Oven": (SITE + "chess", SITE + "gone")})
    results = engine.search(Query("oven"))
    assert (names(results)[0], results.total) == ("chess", 3)
    assert engine.search(Query("oven", (("lang", "fr"),))).total == 0
    assert "chess" not in names(engine.search(Query("oven -bishop")))


def test_suggestions(engine_of):
    engine = engine_of(*EVERYDAY, page("parts", "Put it past a past participle. Put it, put it."))
    assert engine.suggest("bak") == ["Baking bread", "Baking a cake", "bake", "baking"]
    assert engine.suggest("past p") == ["past participle"]
    assert engine.suggest("telescope d") == ["telescope distant"]
    assert engine.suggest("zz") == engine.suggest(" ") == []


def test_more_like_this_and_search_within(engine_of):
    engine = engine_of(*EVERYDAY)
    assert names(engine.search(Query(like=SITE + "bread"))) == ["cake"]
    assert names(engine.search(Query("sugar river", within=("oven",)))) == ["cake"]


def test_dates_and_orders(engine_of):
    engine = engine_of(
        page("old", "walrus walrus", date="2019-12-31", changed_at=30),
        page("new", "a walrus", date="2021-03-05", changed_at=10),
        page("undated", "walrus", "Walrus", changed_at=20),
    )
    assert names(engine.search(Query("walrus", order="newest"))) == ["new", "old", "undated"]
    assert names(engine.search(Query("walrus", order="changed"))) == ["old", "undated", "new"]
    assert names(engine.search(Query(until="2019"))) == names(engine.search(Query(until="2021-03-04"))) == ["old"]
    assert names(engine.search(Query(since="2021-03", until="2021-03"))) == ["new"]


@pytest.mark.parametrize("text", ["tate", "Tate login", "www.tate.org.uk", "https://tate.org.uk/"])
def test_naming_a_site_puts_its_home_page_first(engine_of, text):
    engine = engine_of(
        page("https://www.tate.org.uk/", "Welcome"),
        page("https://www.tate.org.uk/art/", "Tate login, tate.org.uk", "Tate"),
    )
    results = engine.search(Query(text))
    assert (results.intent, results.total, results.hits[0].url) == ("navigational", 2, "https://www.tate.org.uk/")


def test_wanting_to_download_puts_files_first(engine_of):
    engine = engine_of(page("page", "grammar", "Grammar rules"), page("sheet.pdf", "grammar rules", filetype="pdf"))
    assert names(engine.search(Query("grammar"))) == ["page", "sheet.pdf"]
    assert names(engine.search(Query("download grammar pdf"))) == ["sheet.pdf", "page"]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("download grammar pdf", "transactional"),
        ("how to download", "informational"),
        ("order of words", "informational"),
    ],
)
def test_intents(text, intent):
    assert intent_of(text, sites=()) == intent


def test_a_synonym_in_the_title_ranks_but_its_single_words_do_not_match(engine_of):
    engine = engine_of(
        page("mention", "Use the past simple here.", title="Various notes"),
        page("lesson", "Use the past simple here.", title="Simple past"),
        page("other", "History.", title="The distant past"),
        synonyms=(("preterite", "past simple"),),
    )
    results = engine.search(Query("preterite", explain=True))
    assert (names(results), results.total) == (["lesson", "mention"], 2)
    assert results.hits[0].explain["words"] > 1.1 * results.hits[1].explain["words"]


def test_a_pin_with_operators_whose_pages_have_gone_gives_way_to_the_plain_one(engine_of):
    pinned = {"walrus -ice": (SITE + "gone",), "walrus": (SITE + "b",)}
    engine = engine_of(page("a", "walrus"), page("b", "seal"), pinned=pinned)
    assert names(engine.search(Query("walrus -ice"))) == ["b", "a"]
