import pytest

from gleanery.queries import Query
from tests.index.catalogs import names, page


@pytest.mark.parametrize(
    ("lang", "text", "query", "other"),
    [
        ("ja", "明日は図書館で勉強します", "図書館", "美術館へ行く。地図を見る。書く。"),
        ("ja", "明日は図書館で勉強します", "勉強", "風が強い"),
        ("ja", "データベースサーバーを起動", "サーバー", "ハンバーガー"),
        ("zh", "我喜欢喝茶", "茶", "我喜欢咖啡"),
        ("zh", "中华人民共和国成立", "人民", "人在民间"),
        ("ko", "도서관에서 공부합니다", "도서관", "미술관에서"),
        ("th", "ฉันชอบดื่มกาแฟมาก" * 20 + "ห้องสมุด", "ห้องสมุด", "ฉันชอบดื่มกาแฟมาก"),
    ],
)
def test_words_are_found_inside_unspaced_text(engine_of, lang, text, query, other):
    results = engine_of(page("holds", text, lang=lang), page("other", other, lang=lang)).search(Query(query))
    assert names(results) == ["holds"]
    assert f"<mark>{query}</mark>" in results.hits[0].snippet


def test_a_whole_chinese_word_ranks_above_the_same_characters_in_two(engine_of):
    engine = engine_of(page("across", "研究生命起源", lang="zh"), page("whole", "研究生的起源", lang="zh"))
    assert names(engine.search(Query("研究生"))) == ["whole", "across"]


@pytest.mark.parametrize("typed", ["數據庫連接", "数据库连接", "資料庫連線"])
def test_either_script_of_chinese_finds_the_other(engine_of, typed):
    simplified, traditional = page("s", "建立数据库连接", lang="zh"), page("t", "建立數據庫連接", lang="zh")
    [hit] = engine_of(simplified, page("other", "天气很好", lang="zh")).search(Query(typed)).hits
    assert "<mark>数据库连接</mark>" in hit.snippet
    assert set(names(engine_of(simplified, traditional).search(Query(typed)))) == {"s", "t"}


def test_the_operators_words_are_not_split(engine_of):
    pages = page("term", "研究生命起源", lang="zh"), page("part", "生命在于运动", lang="zh")
    assert names(engine_of(*pages).search(Query("生命起源"))) == ["term", "part"]
    assert names(engine_of(*pages, words=("生命起源",)).search(Query("生命起源"))) == ["term"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("café", "cafe"),
        ("cafe\u0301", "café"),
        ("cafe", "café"),
        ("Straße", "strasse"),
        ("ﬁle", "file"),
        ("ＡＢＣ", "abc"),
    ],
)
def test_equivalent_forms_match_and_keep_their_spelling(engine_of, written, typed):
    [hit] = engine_of(page("a", f"One {written}, two")).search(Query(typed)).hits
    assert hit.snippet == f"One <mark>{written}</mark>, two"


def test_the_exact_accent_ranks_first(engine_of):
    engine = engine_of(page("a", "el ano", lang="es"), page("b", "el año", lang="es"))
    assert names(engine.search(Query("año"))) == ["b", "a"]


def test_each_page_is_stemmed_in_its_own_language(engine_of):
    engine = engine_of(
        page("de", "Die Häuser sind alt", lang="de-AT"),
        page("ru", "Много книгами", lang="ru"),
        page("en", "Hauser was running", lang="en"),
        page("unknown", "She runs", lang="zz"),
    )
    assert names(engine.search(Query("Haus"))) == ["de"]
    assert engine.search(Query("книга")).hits[0].snippet == "Много <mark>книгами</mark>"
    assert set(names(engine.search(Query("run")))) == {"en", "unknown"}
