import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from gleanery.graph.shape import strong_components


def test_components_are_those_that_scipy_finds():
    dice = np.random.default_rng(0)
    for pages in dice.integers(1, 60, 200).tolist():
        sources, targets = dice.integers(0, pages, (2, dice.integers(3 * pages)), np.int32)
        links = csr_array((np.ones(len(sources)), (sources, targets)), shape=(pages, pages))
        count, theirs = connected_components(links, connection="strong")
        ours = strong_components(pages, sources, targets)
        assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == count


def test_a_long_chain_of_pages_needs_no_recursion():
    pages = np.arange(20_000, dtype=np.int32)
    assert not strong_components(len(pages), pages, np.roll(pages, 1)).any()
