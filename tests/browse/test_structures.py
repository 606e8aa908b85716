from math import ceil

import numpy as np

from gleanery.browse.discovery import Rpag, Rpat, as_forest
from gleanery.browse.hert import Hert
from gleanery.browse.ibag import Ibag
from gleanery.browse.scores import NONE, level, score_table


def random_graph(seed, count=300):
    random = np.random.default_rng(seed)
    relevance = (random.random((count, 3)) ** 3).round(4)
    table = score_table(relevance, random.random((count, 3)) < 0.3)
    return table, as_forest(random.integers(-1, count, count))


def test_levels_are_equal_gaps_and_take_in_scores_outside_the_span():
    assert level(np.array([120, 80, 61, 25, 0]), 20, 100, 4).tolist() == [0, 1, 1, 3, 3]


def test_each_topic_parent_is_the_nearest_ancestor_of_that_topic():
    table, forest = random_graph(1)
    graph = Rpag.build(table, forest)
    for node, topic in zip(*np.nonzero(graph.scores != NONE), strict=True):
        ancestor = forest[graph.pages[node]]
        while ancestor != NONE and table[ancestor, topic] == NONE:
            ancestor = forest[ancestor]
        parent = graph.parents[node, topic]
        assert (NONE if parent == NONE else graph.pages[parent]) == ancestor


def test_an_ancestor_is_found_across_a_very_long_irrelevant_path():
    scores = np.full(100_000, NONE, np.int16)
    scores[[0, -1]] = 5000
    assert Rpat.build(scores, as_forest(np.arange(100_000) - 1)).parents.tolist() == [NONE, 0]


def test_an_empty_level_holds_a_dummy_that_adopts_the_level_below():
    scores = np.array([100, 80, 61, 20, 90], np.int16)
    hert = Hert.build(Rpat.build(scores, np.array([-1, 4, 1, 2, 0], np.int32)), levels=4)
    assert hert.pages.tolist() == [0, 4, 1, 2, NONE, 3]
    assert hert.range_index.tolist() == [0, 2, 4, 5, 6]
    # Page 1 keeps its parent, page 4. Page 2, whose parent is on its own level, moves under the root.
    assert hert.parents.tolist() == [NONE, 0, 1, 0, 2, 4]
    assert hert.visit(0, 61, 70).pages.tolist() == [1, 2]


def test_all_five_structures_find_the_same_pages():
    table, forest = random_graph(2)
    tree, graph = Rpat.build(table[:, 1], forest), Rpag.build(table, forest)
    others = [graph, Hert.build(tree, 8), *(Ibag.build(graph, 8, multilevel=split) for split in (False, True))]
    for bounds in np.sort(np.random.default_rng(2).integers(0, 10_001, (50, 2))).tolist():
        expected = tree.visit(1, *bounds).best(*bounds, 300)[1].tolist()
        for structure in others:
            assert structure.visit(1, *bounds).best(*bounds, 300)[1].tolist() == expected


def test_crowded_levels_are_split_and_parents_come_first():
    graph = Rpag.build(*random_graph(3))
    whole, split = (Ibag.build(graph, 8, multilevel=multilevel) for multilevel in (False, True))
    assert np.diff(split.heads).max() <= ceil(len(graph.pages) / 8) < np.diff(whole.heads).max()
    assert (split.parents < np.arange(len(split.pages))[:, np.newaxis]).all()
    assert (split.parents != NONE).any()


def test_a_point_lookup_reads_one_run_when_no_page_has_two_topics():
    relevance = np.column_stack([np.arange(1, 201) ** 2 / 40_000] * 2).round(4)
    supports = np.column_stack([np.arange(200) % 2 == side for side in (0, 1)])
    table = score_table(relevance, supports)
    index = Ibag.build(Rpag.build(table, np.full(200, NONE, np.int32)), 10, multilevel=True)
    for score in table[supports[:, 0], 0].tolist():
        assert 0 < len(index.visit(0, score, score).pages) <= 20
