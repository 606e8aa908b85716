import pytest

from gleanery.queries import Query
from gleanery.words import section_number
from tests.index.catalogs import names, open_engine, page, write

CASES = [
    ("en", "our login form", "log in"),
    ("en", "healthcare for wealthy careers", "health care"),
    ("en", "a web site", "website"),
    ("en", "send an email", "e-mail"),
    ("en", "the U.S.S.R. fell", "USSR"),
    ("en", "NASA flew", "N.A.S.A."),
    ("en", "ask O’Brien", "obrien"),
    ("en", "over TCP/IP", "tcpip"),
    ("en", "ISBN 978-3-16-148410-0", "9783161484100"),
    ("en", "ISBN 9780306406157", "978-0-306-40615-7"),
    ("en", "it cost 12,500", "12500"),
    ("en", "released v7.12.3", "7.12.3"),
    ("en", "released 8.41.2", "v8.41.2"),
    ("en", "java -Xmx512m", "java -Xmx"),
    ("en", "Get-ChildItem -Recurse", "get-childitem -recurse"),
    ("en", "unzip \u2212qq", "unzip -qq"),
    ("pt", "a situação", "situações"),
    ("pt", "os limões", "limao"),
    ("pt", "o animal", "animais"),
    ("es", "los lápices", "lápiz"),
    ("he", "הספרייה פתוחה", "בספרייה"),
    ("ar", "والمعلمين", "معلمين"),
    ("ko", "책을 빌립니다", "책이"),
    ("ko", "박물관은 쉽니다", "박물관입니다"),
    ("ja", "サーバを起動", "サーバー"),
]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants") / "catalog"
    pages = [page(str(number), text, lang=lang) for number, (lang, text, _) in enumerate(CASES)]
    write(folder, [*pages, page("scores", "7 to 12 and 3, 41 to 2, and 31"), page("typo", "teh re"), *(
        page(f"common{number}", "there") for number in range(3)
    )])  # fmt: skip
    return open_engine(folder)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[typed for _, _, typed in CASES])
def test_another_way_of_writing_the_words_finds_them_with_no_notice(engine, number):
    results = engine.search(Query(CASES[number][2]))
    assert names(results)[0] == str(number)
    assert "<mark>" in results.hits[0].snippet
    assert (results.correction, results.excluded) == (None, [])


def test_a_short_number_is_not_its_digits_run_together(engine):
    assert not engine.search(Query('"3-1"')).hits
    assert "<mark>31" not in "".join(hit.snippet for hit in engine.search(Query("3-1")).hits)


def test_a_rare_word_is_doubted_only_out_of_its_context(tmp_path):
    write(tmp_path / "a", [page("rare", "Chuck Berry"), *(page(str(number), "check") for number in range(30))])
    corrections = [open_engine(tmp_path / "a").search(Query(typed)).correction for typed in ("chuck", "chuck berry")]
    assert corrections == ["check", None]


def test_a_pasted_error_is_searched_without_the_quotes_around_its_own_names(tmp_path):
    write(tmp_path / "a", [page("errors", 'relation "users" does not exist'), page("other", "show orders")])
    search, pasted = open_engine(tmp_path / "a").search, 'relation "stock_items" does not exist'
    results = search(Query(pasted))
    assert (names(results)[0], results.correction) == ("errors", "relation stock_items does not exist")
    assert [search(each).total for each in (Query(pasted, as_typed=True), Query('relation "stock"'))] == [0, 0]
    assert [search(Query(text)).total for text in ("«not exist»", "「exist not」", "a » b » exist")] == [1, 0, 1]


def test_a_part_of_a_name_is_corrected_only_to_a_name_that_a_page_holds(tmp_path):
    write(tmp_path / "a", [page("a", "select_orders and users")])
    search = open_engine(tmp_path / "a").search
    assert [search(Query(text)).correction for text in ("selcet_orders", "selcet_users")] == ["select_orders", None]


def test_a_typo_of_a_commoner_word_is_not_taken_apart(engine):
    assert engine.search(Query("tehre")).correction == "there"


@pytest.mark.parametrize(
    ("heading", "number"),
    [
        ("2.1.3. Rye", "2.1.3. "),
        ("2.1 Rye", "2.1 "),
        ("2 Rye", "2 "),
        ("A.1. Rye", "A.1. "),
        ("Chapter IV: Rye", "Chapter IV: "),
        ("第5章 設定", "第5章 "),
        ("1984 and after", ""),
        ("A loaf", ""),
    ],
)
def test_section_number(heading, number):
    assert section_number(heading) == number
