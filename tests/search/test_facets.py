from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from gleanery.errors import QueryError
from gleanery.queries import Count, Query
from tests.index.catalogs import WORDS, names, open_engine, page, write


def read_all(engine, query, size):
    pages = (engine.search(replace(query, limit=size, offset=offset)) for offset in range(0, len(engine), size))
    return [hit.url for results in pages for hit in results.hits]


@pytest.mark.parametrize("text", ["", "bramp", "trox snank", "clomp -glux"])
@pytest.mark.parametrize("filters", [(), (("site", "host1.example"),), (("level", "a"), ("level", "b"), ("tag", "x"))])
def test_each_count_is_the_total_that_choosing_it_gives(worn_catalog, text, filters):
    engine = open_engine(worn_catalog)
    results = engine.search(Query(text, filters))
    assert len(results.facets["site"]) == 3
    assert len(set(read_all(engine, Query(text, filters), 100))) == results.total
    for name, counts in results.facets.items():
        others = tuple(pair for pair in filters if pair[0] != name)
        for count in counts:
            assert engine.search(Query(text, (*others, (name, count.value)), limit=0)).total == count.count


def test_any_facet_value_selects_exactly_its_own_pages(engine_of):
    values = ["R&D", "TCP/IP", "a, b", '12" disc', "x:y", "v1.0.5", "v1.5.0", "a"]
    engine = engine_of(*(page(str(number), "text", facets={"kind": (value,)}) for number, value in enumerate(values)))
    for number, value in enumerate(values):
        assert names(engine.search(Query(filters=(("kind", value),)))) == [str(number)]


def test_a_chosen_value_is_always_listed_and_the_rest_can_be_searched(engine_of):
    artists = ["Turner", "Turner", "Müller", "Miller"]
    pages = [page(str(number), "text", facets={"artist": (name,)}) for number, name in enumerate(artists)]
    engine = engine_of(*pages, facet_values=1)
    facets = engine.search(Query(filters=(("artist", "Müller"), ("artist", "Nobody")))).facets
    assert facets["artist"] == [Count("Turner", 2), Count("Müller", 1), Count("Nobody", 0)]
    assert engine.search(Query(filters=(("artist", "Müller"),))).facets["artist"] == [
        Count("Turner", 2),
        Count("Müller", 1),
    ]
    assert engine.facet_values(Query("text"), "artist", "mull") == [Count("Müller", 1)]


def test_facets_that_divide_the_matches_come_first(engine_of):
    def facets(number):
        return {"all": ("same",), "half": (str(number % 2),), "pair": (str(number // 2),), "id": (str(number),)}

    engine = engine_of(*(page(str(n), "text", facets=facets(n), topics=("art",), date="2020-01-01") for n in range(40)))
    listed = list(engine.search(Query()).facets)
    assert listed[:2] == ["half", "pair"]
    assert set(listed[2:]) == {"all", "site", "lang", "year", "filetype", "topic"}


def test_of_many_facets_those_that_few_matches_have_are_left_out(engine_of):
    pages = [page(str(n), "text", facets={f"own{n // 2}": ("a",), f"wide{n % 9}": ("a",)}) for n in range(90)]
    engine = engine_of(*pages)
    assert set(engine.search(Query()).facets) == {"site", "lang", "filetype", *(f"wide{n}" for n in range(9))}
    assert {"own0", "wide0", "wide1"} < set(engine.search(Query(filters=(("own0", "a"),))).facets)


def test_a_filter_that_could_find_nothing_gets_a_message(engine_of):
    engine = engine_of(page("a", "text", facets={"size": (">5 kg",)}))
    for chosen in (("size", ">5 kg"), ("lang", "English")):
        assert engine.search(Query(filters=(chosen,))).total == 1
    for value in (">1900", " "):
        with pytest.raises(QueryError, match="size"):
            engine.search(Query(filters=(("size", value),)))


def test_paging_through_equal_scores_in_several_segments(tmp_path):
    pages = [page(f"{number * 37 % 180}", "the same walrus") for number in range(180)]
    write(tmp_path / "first", pages[:150])
    write(tmp_path / "primary", pages, previous=tmp_path / "first")
    write(tmp_path / "replica", pages)
    primary, replica = (read_all(open_engine(tmp_path / name), Query("walrus"), 7) for name in ("primary", "replica"))
    assert set(primary) == set(replica)
    assert len(set(primary)) == len(primary) == 180

    past_the_end = open_engine(tmp_path / "primary").search(Query("walrus", offset=180))
    assert (past_the_end.total, past_the_end.hits) == (180, [])


@pytest.mark.parametrize("order", ["relevance", "newest", "changed"])
def test_every_page_size_gives_one_order(worn_catalog, order):
    engine, query = open_engine(worn_catalog), Query("bramp clonk", order=order)
    assert read_all(engine, query, 7) == read_all(engine, query, 100)


def test_threads_get_the_same_answers(worn_catalog):
    engine, queries = open_engine(worn_catalog), [Query(word) for word in WORDS * 5]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(engine.search, queries)) == list(map(engine.search, queries))
