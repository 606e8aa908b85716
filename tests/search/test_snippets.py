import html
import re

from gleanery.queries import Query
from tests.index.catalogs import page

FILLER = "Nothing much happens in this sentence. " * 40


def snippet(engine_of, text, query, **fields):
    return engine_of(page("a", text, **fields)).search(Query(query)).hits[0].snippet


def test_page_text_never_becomes_markup_wherever_the_cut_falls(engine_of):
    hostile = '<b>x</b> & "y" <mark>&amp;'
    texts = [f"x {'.' * shift} {hostile * 30}" for shift in range(30)]
    engine = engine_of(*(page(f"{n:02}", text, hostile, facets={"f": (hostile,)}) for n, text in enumerate(texts)))
    results = engine.search(Query(hostile.replace('"', ""), limit=30))
    assert len(results.hits) == 30
    for hit in results.hits:
        shown = re.sub("</?mark>", "", hit.snippet).strip("… ")
        assert "<mark>x</mark>" in hit.snippet
        assert html.escape(html.unescape(shown)) == shown
        assert html.unescape(shown) in texts[int(hit.url[-2:])]
        assert hit.title == results.facets["f"][0].value == hostile


def test_the_mark_lands_on_the_right_letters(engine_of):
    assert snippet(engine_of, "déjà 🙂 東京 ﬁne target", "target") == "déjà 🙂 東京 ﬁne <mark>target</mark>"
    assert "ﬁne <mark>target</mark>" in snippet(engine_of, "déjà 🙂 東京 ﬁne " * 200 + "target", "target")


def test_the_passage_with_most_of_the_query_is_shown_from_the_start_of_its_sentence(engine_of):
    text = f"A walrus. {FILLER}The walrus tried its trombones. {FILLER}A trombone."
    shown = snippet(engine_of, text, "trombone walrus try")
    assert shown.startswith("The <mark>walrus</mark> <mark>tried</mark> its <mark>trombones</mark>. Nothing")
    assert shown.endswith(" …")


def test_a_longer_word_that_starts_alike_is_not_marked(engine_of):
    assert snippet(engine_of, "cat category cats", "cat") == "<mark>cat</mark> category <mark>cats</mark>"


def test_the_title_is_repeated_only_when_nothing_else_shows_the_words(engine_of):
    text = "Walrus facts\nDiet\nA walrus eats clams.\nIt dives."
    assert (
        snippet(engine_of, text, "walrus", title="Walrus facts") == "Diet · A <mark>walrus</mark> eats clams. It dives."
    )
    assert snippet(engine_of, text, "facts", title="Walrus facts").startswith("Walrus <mark>facts</mark> · Diet")


def test_one_endless_word_gives_a_short_snippet(engine_of):
    shown = snippet(engine_of, f"{'x' * 5000} walrus {'y' * 50_000}", "walrus")
    assert "<mark>walrus</mark>" in shown
    assert len(shown) < 300
