import numpy as np

from gleanery.embedding import default_embedding
from gleanery.topic.definition import Topic
from gleanery.topic.profile import Profile
from gleanery.topic.second_opinion import SecondOpinion
from tests.topic.subjects import pages

COLLECTION = pages(bread=6, linux=6)
OPINION = SecondOpinion(default_embedding(), Profile(Topic("", "baking bread")), COLLECTION.__getitem__)
ORDER, DOUBTFUL = np.arange(12), np.array([5, 6])


def test_a_model_that_agrees_on_the_sure_pages_decides_the_doubtful():
    relevance = np.array([1] * 5 + [0.4, 0.6] + [0] * 5, np.float32)
    bread, linux = OPINION.revise(DOUBTFUL, relevance[DOUBTFUL], OPINION.calibrate(relevance, ORDER))
    assert bread > 0.5 > linux


def test_a_model_that_cannot_tell_the_sure_pages_apart_is_not_heard():
    assert OPINION.calibrate(np.array([0] * 6 + [1] * 6, np.float32), ORDER).slope == 0
    assert OPINION.calibrate(np.zeros(12, np.float32), ORDER).slope == 0
