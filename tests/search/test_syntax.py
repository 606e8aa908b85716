import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery.errors import QueryError
from gleanery.queries import Query
from tests.index.catalogs import WORDS, names, open_engine, page

ORDINARY = [
    '"open quote',
    "what's new",
    "std::vector",
    "error: timeout",
    "https://example.net/z",
    "f(x",
    "AND",
    "--help",
]


def test_ordinary_text_is_never_a_syntax_error(engine_of):
    engine = engine_of(*(page(str(number), f"See {text} here") for number, text in enumerate(ORDINARY)))
    for number, text in enumerate(ORDINARY):
        assert names(engine.search(Query(text)))[0] == str(number), text


def test_symbols_and_long_words_find_their_own_page(engine_of):
    words = ["C", "C++", "C#", ".NET", "net", "9fceb02d0ae598e95dc970b74767f19372d61af8"]
    engine = engine_of(*(page(str(number), f"Notes on {word}.") for number, word in enumerate(words)))
    for number, word in enumerate(words):
        hit = engine.search(Query(word.lower())).hits[0]
        assert (hit.url[-1], hit.snippet) == (str(number), f"Notes on <mark>{word}</mark>.")


def test_when_nothing_is_left_to_search(engine_of):
    engine = engine_of(page("a", "final text"), page("b", "draft text"))
    for blank in ("", "   "):
        results = engine.search(Query(blank))
        assert (results.total, results.facets["site"][0].count) == (2, 2)
    assert engine.search(Query("###")).total == 0
    assert names(engine.search(Query("-draft"))) == ["a"]
    with pytest.raises(QueryError, match="1,024"):
        engine.search(Query("x" * 5000))


def test_a_phrase_needs_its_words_in_order_within_one_zone(engine_of):
    engine = engine_of(
        page("phrase", "On the state of the art."),
        page("reversed", "the art of the state"),
        page("gap", "state of art"),
        page("across", "of the art", title="one two three four five six seven eight nine ten a b c d e state"),
    )
    assert names(engine.search(Query('"state of the art"'))) == names(engine.search(Query("“State of the art”")))
    assert engine.search(Query('"states of the art"')).total == 0
    assert names(engine.search(Query('"state of the art"'))) == ["phrase"]
    assert set(names(engine.search(Query('art -"state of the art"')))) == {"reversed", "gap", "across"}


def test_a_line_that_a_page_repeats_counts_once_and_is_still_stored(engine_of):
    line, others = "Read more about the walrus", "One tusk\nTwo tusks"
    engine = engine_of(page("a", f"{line}\n{others}"), page("b", text := f"{line}\n{others}\n{line}\n{line}"))
    first, second = engine.search(Query('"about the walrus"', explain=True)).hits
    assert first.explain["words"] == second.explain["words"]
    assert engine.page("https://example.org/b")[1] == text


def test_phrases_agree_with_reading_the_texts(worn_catalog):
    engine = open_engine(worn_catalog)
    for phrase in ("bramp bramp", "brank bramp brazz", "bramp clonk bramp", f"{WORDS[-1]} bramp"):
        expected = {entry.url for entry, text in engine.pages() if phrase in text or phrase in entry.title}
        results = engine.search(Query(f'"{phrase}"', limit=100))
        assert results.total == len(expected) > 0
        assert {hit.url for hit in results.hits} <= expected


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("site:example.org", "abcd"),
        ("SITE:www.Example.org", "abcd"),
        ("site:docs.example.org", "c"),
        ("site:example.org:8080", "d"),
        ("site:https://example.org/docs/", "b"),
        ("site:docs.example.org site:notexample.org", "ce"),
        ("-site:example.org", "e"),
        ("site:[", ""),
    ],
)
def test_site_operator(engine_of, operator, expected):
    hosts = ["example.org", "www.example.org/docs", "docs.example.org", "example.org:8080", "notexample.org"]
    engine = engine_of(*(page(f"https://{host}/{name}", "walrus") for host, name in zip(hosts, "abcde", strict=True)))
    assert sorted(hit.url[-1] for hit in engine.search(Query(f"walrus {operator}")).hits) == list(expected)


def test_stop_words_match_only_when_they_are_all_there_is(engine_of):
    engine = engine_of(page("play", "To be or not to be"), page("sea", "The walrus is to be seen"), page("un", "WHO"))
    assert names(engine.search(Query("to be a walrus"))) == ["sea"]
    assert names(engine.search(Query("to be or not to be"))) == ["play", "sea"]
    assert set(names(engine.search(Query("WHO walrus")))) == {"sea", "un"}


@pytest.mark.parametrize(
    "query",
    [
        Query(limit=-1),
        Query(limit=1_000_000),
        Query(offset=-1),
        Query(offset=1_000_000_000),
        Query(since="2024-13-45"),
        Query(until="yesterday"),
        Query(like="https://example.org/missing"),
        Query(within=("x" * 600,) * 2),
        Query(filters=(("a", "b"),) * 101),
    ],
)
def test_a_query_past_a_limit_is_refused(worn_catalog, query):
    with pytest.raises(QueryError):
        open_engine(worn_catalog).search(query)


def test_any_text_gets_an_answer(worn_catalog):
    engine = open_engine(worn_catalog)
    parts = st.sampled_from(['"', "-", " ", "site:", "http://", "bramp", "brampp", "茶", "ป่า", "ـ", "\ud800", "\x00"])

    @settings(derandomize=True, max_examples=300, deadline=None)
    @given(st.lists(parts | st.text(max_size=3), max_size=8).map("".join))
    def check(text):
        results = engine.search(Query(text, within=(text,), explain=True))
        assert len(results.hits) == min(results.total, 10)
        assert len(engine.suggest(text)) <= 8

    check()
