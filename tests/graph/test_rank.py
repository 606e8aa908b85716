import numpy as np
import pytest

from gleanery.graph.rank import authority, inflow, link_rank_shares, settle, shares_by_weight


def graph(*links):
    return np.array(links, np.int32).reshape(-1, 2).T


def page_rank(count, sources, targets, weights=None, passed=None):
    shares = shares_by_weight(count, sources, weights, passed)
    return settle(count, lambda rank: inflow(rank, sources, targets, shares, count))


def rank_of(hosts, links, ages=None, spam=None):
    count, is_local = len(hosts), np.array([hosts[source] == hosts[target] for source, target in links])
    shares = link_rank_shares(
        graph(*links)[0], is_local, np.array(ages or [0.0] * count), np.array(spam or [0.0] * count)
    )
    return settle(count, lambda rank: inflow(rank, *graph(*links), shares, count))


def test_one_link_gives_the_textbook_ranks():
    assert page_rank(2, *graph((0, 1))) == pytest.approx([0.3509, 0.6491], abs=1e-4)


def test_ranks_solve_the_linear_system():
    random = np.random.default_rng(1)
    for count in (1, 5, 40):
        sources, targets = random.integers(0, count, (2, 2 * count), np.int32)
        weights, passed = 0.1 + random.random(2 * count), random.random(count)
        flow = np.zeros((count, count))
        for source, target, weight in zip(sources, targets, weights, strict=True):
            flow[target, source] += 0.85 * passed[source] * weight / weights[sources == source].sum()
        exact = np.linalg.solve(np.eye(count) - flow, np.ones(count))
        assert page_rank(count, sources, targets, weights, passed) == pytest.approx(exact / exact.sum())


def test_a_link_to_another_host_counts_five_times_as_much():
    base, local, remote = rank_of("aab", [(0, 1), (0, 2)])
    assert remote - base == pytest.approx(5 * (local - base))


@pytest.mark.parametrize(("age", "weight"), [(0, 1), (30, 0.6), (1e6, 0.2), (np.nan, 0.6), (-1e6, 0.6)])
def test_older_pages_hand_on_less(age, weight):
    source, target = rank_of("ab", [(0, 1)], ages=[age, 0])
    assert target / source == pytest.approx(1 + 0.85 * weight)


def test_spam_gives_no_credit():
    assert rank_of("abc", [(0, 1)], spam=[1.0, 0, 0]) == pytest.approx([1 / 3] * 3)


def test_equal_ranks_have_equal_authority():
    assert authority(np.array([0.1 + 0.2, 0.1, 0.3, 0.5])).tolist() == [1 / 3, 0, 1 / 3, 1]


@pytest.mark.parametrize("count", [0, 1, 4])
def test_without_links_no_page_has_authority(count):
    assert authority(rank_of("a" * count, [])).tolist() == [0] * count
