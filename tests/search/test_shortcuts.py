"""What makes a search quicker must not change its reply."""

import random

import pytest

from gleanery.index import labels, metadata, reader
from gleanery.queries import Query
from gleanery.search import excerpts, rewriting, selecting, syntax
from tests.index.catalogs import WORDS, names, open_engine, page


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
        (selecting, "_FEW_PAGES", 1),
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
    monkeypatch.setattr(reader, "_MANY_ROWS", 0)
    monkeypatch.setattr(reader, "_LONG_LIST", 0)
    sliced = replies(open_engine(worn_catalog))
    assert [(each.total, each.facets) for each in sliced] == [(each.total, each.facets) for each in whole]
    assert all(names(one)[0] in names(other)[:3] for one, other in zip(whole, sliced, strict=True) if one.hits)


def test_changing_a_hit_does_not_change_the_next_reply(engine_of):
    engine = engine_of(page("a", "moss", facets={"kind": ("plant",)}))
    engine.search(Query("moss")).hits[0].facets.clear()
    assert engine.search(Query("moss")).hits[0].facets == {"kind": ("plant",)}
