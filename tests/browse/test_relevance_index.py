import numpy as np
import pytest

from gleanery.browse.relevance_index import RelevanceIndex
from gleanery.errors import FormatError, QueryError


def random_collection(random):
    count, topics = random.choice([0, 1, 2, 30, 400]), random.integers(1, 5)
    relevance = (random.random((count, topics)) ** random.choice([0, 1, 4])).round(random.choice([1, 4]))
    supports = random.random((count, topics)) < random.choice([0, 0.3, 1])
    return relevance, supports, random.integers(-1, max(count, 1), count)


def full_scan(relevance, supports, topic, low, high):
    values = relevance.max(axis=1) if topic is None else relevance[:, topic]
    listed = supports.any(axis=1) if topic is None else supports[:, topic]
    matches = [(page, value) for page, value in enumerate(values.tolist()) if listed[page] and low <= value <= high]
    return sorted(matches, key=lambda match: -match[1])


def test_every_lookup_equals_a_full_scan():
    random = np.random.default_rng(1)
    for _ in range(150):
        relevance, supports, parents = random_collection(random)
        catalogue = RelevanceIndex.build(relevance, supports, parents)
        bounds = [0, 1, *random.random(3), *relevance.ravel()[:6]]
        for topic in (None, *range(relevance.shape[1])):
            low, high = sorted(random.choice(bounds, 2))
            limit, offset = random.choice([0, 3, 1000]), random.choice([0, 2, 50])
            expected = full_scan(relevance, supports, topic, low, high)
            listing = catalogue.browse(topic, low, high, limit, offset)
            assert listing.total == len(expected)
            assert list(zip(listing.pages, listing.relevances, strict=True)) == expected[offset : offset + limit]


def test_bands_cover_every_page_once_and_agree_with_browsing():
    random = np.random.default_rng(2)
    for _ in range(30):
        relevance, supports, parents = random_collection(random)
        catalogue = RelevanceIndex.build(relevance, supports, parents)
        for topic in (None, 0):
            bands = catalogue.bands(topic)
            assert [band.count for band in bands] == [catalogue.browse(topic, b.low, b.high).total for b in bands]
            assert sum(band.count for band in bands) == len(full_scan(relevance, supports, topic, 0, 1))


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_an_exported_relevance_used_as_both_bounds_finds_its_page(precision):
    exported = [round(step * 0.0001, 4) for step in range(0, 10_001, 7)]
    relevance = np.array(exported, precision)[:, np.newaxis]
    catalogue = RelevanceIndex.build(relevance, relevance >= 0, np.full(len(exported), -1))
    for page, value in enumerate(exported):
        listing = catalogue.browse(low=value, high=value)
        assert (listing.pages, listing.relevances) == ([page], [value])


def test_a_path_runs_from_the_seed_through_irrelevant_pages():
    relevance = np.array([[0.9], [0.0], [0.8], [0.7]])
    catalogue = RelevanceIndex.build(relevance, relevance > 0.5, np.array([1, 3, -1, 2]))
    assert catalogue.path(0) == [2, 3, 1, 0]
    assert catalogue.path(2) == [2]


def test_a_path_ends_even_if_parents_form_cycles():
    relevance = np.ones((5, 1))
    catalogue = RelevanceIndex.build(relevance, relevance > 0, np.array([3, 2, 3, 1, 4]))
    assert catalogue.path(0) == [1, 3, 0]
    assert catalogue.path(4) == [4]


@pytest.mark.parametrize("topics", [1, 3])
def test_saved_arrays_answer_when_memory_mapped(tmp_path, topics):
    relevance = np.random.default_rng(3).random((50, topics)).round(4)
    built = RelevanceIndex.build(relevance, relevance > 0.4, np.arange(50) - 1)
    for name, array in built.to_arrays().items():
        np.save(tmp_path / name, array)
    arrays = {path.stem: np.load(path, mmap_mode="r") for path in tmp_path.iterdir()}

    loaded = RelevanceIndex.from_arrays(arrays)
    assert loaded.browse(0, 0.5, 0.9) == built.browse(0, 0.5, 0.9)
    assert (loaded.bands(), loaded.path(9)) == (built.bands(), built.path(9))
    with pytest.raises(FormatError, match="gleanery build"):
        RelevanceIndex.from_arrays(arrays | {"format": np.array([0])})


@pytest.mark.parametrize("call", [{"low": 0.8, "high": 0.2}, {"high": 80}, {"low": float("nan")}, {"offset": -1}])
def test_impossible_bounds_are_refused(call):
    catalogue = RelevanceIndex.build(np.ones((1, 1)), np.ones((1, 1), bool), np.array([-1]))
    with pytest.raises(QueryError):
        catalogue.browse(**call)
