"""What makes a search quicker must not change its reply."""

import random

import pytest

from gleanery.index import bitmaps, common, labels, metadata, reader
from gleanery.index.schema import Pattern
from gleanery.queries import Query
from gleanery.search import excerpts, rewriting, syntax
from tests.index.catalogs import WORDS, names, open_engine, page, random_page, write


def replies(engine):
    dice = random.Random(3)
    texts = [" ".join(dice.sample([*WORDS, "the", "brampp"], dice.randint(0, 3))) for _ in range(30)]
    filters = [(), (("level", "a"), ("-tag", "w"))]
    return [engine.search(Query(text, filters=chosen)) for chosen in filters for text in texts]


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (labels, "_FEW_MEMBERS", 0),
        (metadata, "_FEW_ROWS", 0),
        (bitmaps, "_FEW_ROWS", -(10**9)),
        (labels, "_LONG_RUN", 0),
        (metadata, "_ENTRY_BLOCKS", 0),
        (excerpts, "_EXCERPTS", 1),
        (syntax, "is_plain", lambda text: False),
        (rewriting, "is_plain", lambda text: False),
    ],
)
def test_replies_are_the_same_without_a_shortcut(worn_catalog, monkeypatch, module, name, value):
    quick = replies(open_engine(worn_catalog))
    monkeypatch.setattr(module, name, value)
    assert replies(open_engine(worn_catalog)) == quick


def test_slices_find_the_same_pages_and_counts_in_nearly_the_same_order(worn_catalog, monkeypatch):
    whole = replies(open_engine(worn_catalog))
    monkeypatch.setattr(reader, "_SLICE_ROWS", 1)
    sliced = replies(open_engine(worn_catalog))
    assert [(each.total, each.facets) for each in sliced] == [(each.total, each.facets) for each in whole]
    assert all(names(one)[0] in names(other)[:3] for one, other in zip(whole, sliced, strict=True) if one.hits)


@pytest.fixture
def with_lists(monkeypatch):
    """Gives even small segments their lists of common words."""

    def turn_on():
        monkeypatch.setattr(common, "_LARGE_SEGMENT", 0)
        for module in (common, reader):
            monkeypatch.setattr(module, "COMMON_ROWS", 2)

    return turn_on


def test_lists_of_common_words_change_no_reply_as_rows_die(tmp_path, with_lists):
    def worn(parent):
        dice = random.Random(5)
        pages = {number: random_page(dice, number) for number in range(120)}
        write(parent / "first", pages.values())
        pages |= {number: random_page(dice, number) for number in range(0, 120, 9)}
        write(parent / "second", pages.values(), previous=parent / "first")
        return replies(open_engine(parent / "second"))

    plain = worn(tmp_path / "plain")
    with_lists()
    assert worn(tmp_path / "listed") == plain


def test_a_list_of_common_words_gives_rows_that_are_far_apart_or_many(tmp_path, with_lists):
    with_lists()
    rows = [0, 1, 256, 510, 1020, 1021]
    write(tmp_path, [page(f"{row:04}", "the walrus" if row in rows else "moss") for row in range(1030)])
    [segment] = (tmp_path / "segments").iterdir()
    lists = common.CommonWords(segment / "common", 1030)
    assert lists.rows(Pattern("stems", ("walrus",))).tolist() == rows
    assert lists.rows(Pattern("words", ("the",))).tolist() == rows
    assert lists.rows(Pattern("stems", ("moss",))).tolist() == [row for row in range(1030) if row not in rows]
    assert lists.rows(Pattern("words", ("walrus",))) is None


def test_changing_a_hit_does_not_change_the_next_reply(engine_of):
    engine = engine_of(page("a", "moss", facets={"kind": ("plant",)}))
    engine.search(Query("moss")).hits[0].facets.clear()
    assert engine.search(Query("moss")).hits[0].facets == {"kind": ("plant",)}
