"""Ranges, negated filters and sorting."""

import pytest

from gleanery.errors import QueryError
from gleanery.queries import Query, Range
from tests.index.catalogs import names, open_engine, page, write


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    pages = [
        page("a", "lamp", "Part 10", date="1850-01-01", facets={"price": ("9.5",), "Maker": ("Åberg",)}),
        page("b", "lamp", "part 9", date="2020-01-01", facets={"price": ("100",), "Maker": ("Zeiss", "Abel")}),
        page("c", "lamp", "Base", facets={"price": ("-3",), "Maker": ("Zeiss",), "story": ("long " * 200,)}),
        page("d", "lamp"),
        page("e", "rug", facets={"price": ("0",)}),
    ]
    write(folder := tmp_path_factory.mktemp("shop") / "catalog", pages)
    return open_engine(folder)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("price:9.5..100", "ab"),
        ("price:..0", "ce"),
        ("price:-3..-3 price:50..", "bc"),
        ("price:..", "abce"),
        ("price:9.50", "a"),
        ("-price:0..10", "bcd"),
        ("year:1801..1900", "a"),
        ("MAKER:zeiss", "bc"),
        ("-maker:Zeiss", "ade"),
        ("maker:Zeiss -maker:Abel", "c"),
    ],
)
def test_filters(shop, filters, expected):
    results = shop.search(Query(filters=tuple(tuple(each.split(":")) for each in filters.split())))
    assert ("".join(sorted(names(results))), results.total) == (expected, len(expected))


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        ("price", "cabd"),
        ("-Price", "bacd"),
        ("maker", "bacd"),
        ("title", "cbad"),
        ("-title", "abcd"),
        ("date", "ab"),
        ("-date", "ba"),
    ],
)
def test_pages_without_the_field_come_last(shop, sort, expected):
    assert "".join(names(shop.search(Query("lamp", sort=sort)))).startswith(expected)


def test_a_range_is_not_narrowed_by_its_own_filter(shop):
    assert shop.search(Query("lamp", (("price", "5..10"),))).ranges == {
        "price": Range(-3, 100),
        "year": Range(1850, 1850),
    }


def test_a_whole_attribute_wants_all_its_words_and_beats_a_title(engine_of):
    engine = engine_of(
        page("by", "A portrait", facets={"artist": ("Sir Joshua Reynolds",)}),
        page("of", "A portrait", "Sir Joshua Reynolds, in a hat"),
        page("other", "A portrait", facets={"artist": ("Sir Peter Lely",)}),
    )
    assert names(engine.search(Query("sir joshua reynolds"))) == ["by", "of"]


def test_a_long_value_is_searched_but_is_no_filter(shop):
    results = shop.search(Query('"long long"'))
    assert (names(results), "story" in results.facets) == (["c"], False)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query(filters=(("prise", "1"),)), "no filter named 'prise'. Try price"),
        (Query(filters=(("price", ">10"),)), r"price:-3\.\.100"),
        (Query(filters=(("price", "10..1"),)), "backwards"),
        (Query(filters=(("maker", "1..5"),)), "takes no range"),
        (Query(sort="-weight"), "no sort named 'weight'"),
        (Query(sort="price", order="newest"), "Choose one"),
    ],
)
def test_what_could_do_nothing_gets_a_message(shop, query, message):
    with pytest.raises(QueryError, match=message):
        shop.search(query)
