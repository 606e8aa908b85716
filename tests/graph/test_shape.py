import numpy as np
import pytest

from gleanery.graph.shape import Shape, power_law_exponent, shape


def test_a_cycle_with_a_tail_and_a_lone_page_make_three_components():
    sources, targets = np.array([[0, 1, 2, 2], [1, 2, 0, 3]], np.int32)
    assert shape(5, sources, targets) == Shape(5, 4, {0: 1, 1: 4}, None, components=3, largest_component=3)


def test_an_empty_graph_has_a_shape():
    nothing = np.zeros(0, np.int32)
    assert shape(0, nothing, nothing) == Shape(0, 0, {}, None, 0, 0)


@pytest.mark.parametrize("exponent", [1.8, 2.1])
def test_the_exponent_of_a_power_law_is_recovered(exponent):
    degrees = np.random.default_rng(1).zipf(exponent, 10_000)
    assert power_law_exponent(degrees) == pytest.approx(exponent, abs=0.1)
