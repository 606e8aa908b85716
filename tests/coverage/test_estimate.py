import numpy as np
import pytest

from gleanery.coverage.estimate import ratio_of_sizes


def outcomes(found, drawn, together=1):
    return {(together, together): found, (0, together): drawn - found}


def test_a_half_and_a_sixth_give_a_third():
    ratio, low, high = ratio_of_sizes(outcomes(300, 600), outcomes(100, 600), np.random.default_rng(0))
    assert low < ratio == pytest.approx(1 / 3, abs=1e-4)
    assert ratio < high


def test_a_sample_that_is_all_found_still_leaves_doubt():
    ratio, low, high = ratio_of_sizes(outcomes(20, 20), outcomes(20, 20), np.random.default_rng(0))
    assert low < 0.95 < ratio == 1 < 1.05 < high


@pytest.mark.parametrize(("x", "y", "together"), [(0.5, 0.2, 1), (0.98, 0.05, 1), (0.3, 0.6, 10)])
def test_about_95_in_100_intervals_hold_the_truth(x, y, together):
    dice = np.random.default_rng(1)
    samples = [[outcomes(dice.binomial(300, share), 300, together) for share in (x, y)] for _ in range(200)]
    intervals = [ratio_of_sizes(ours, theirs, dice)[1:] for ours, theirs in samples]
    assert 180 <= sum(low <= y / x <= high for low, high in intervals) <= 198
