import random

import pytest

from gleanery.index.options import IndexOptions
from tests.index.catalogs import open_engine, random_page, write


@pytest.fixture
def engine_of(tmp_path_factory):
    """Makes an engine of some pages. Other keywords are search options."""

    def make(*pages, lexicon=None, words=(), **options):
        folder = tmp_path_factory.mktemp("search") / "catalog"
        write(folder, pages, lexicon=lexicon, options=IndexOptions(words))
        return open_engine(folder, **options)

    return make


@pytest.fixture(scope="session")
def worn_catalog(tmp_path_factory):
    """250 random pages, in several segments that have dead rows."""
    dice, parent, previous = random.Random(3), tmp_path_factory.mktemp("worn"), None
    pages = {number: random_page(dice, number) for number in range(250)}
    for step, changes in enumerate((0, 40, 8)):
        pages |= {number: random_page(dice, number) for number in dice.sample(sorted(pages), changes)}
        write(parent / str(step), pages.values(), previous=previous)
        previous = parent / str(step)
    assert len(list((previous / "segments").iterdir())) == 3
    return previous
