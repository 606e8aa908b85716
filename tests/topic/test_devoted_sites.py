import numpy as np
import pytest
from msgspec.structs import replace

from gleanery.embedding import default_embedding
from gleanery.topic.definition import Topic
from gleanery.topic.devoted_sites import is_devoted
from gleanery.topic.features import FeatureMatrix, topic_features
from gleanery.topic.model import first_clues
from gleanery.topic.profile import Profile
from tests.topic.subjects import page, pages


@pytest.mark.parametrize(("system", "expected"), [("Linux", True), ("Solaris", False)])
def test_a_site_can_meet_a_phrase_though_none_of_its_pages_is_believed(system, expected):
    asides = [replace(page("linux", n), title="Administration", text="Users and groups") for n in range(200, 208)]
    site = [replace(page, text="") for page in pages(linux=200)] + asides
    profile = Profile(Topic("", f"{system} system administration"))
    matrix, nothing = FeatureMatrix.stack(topic_features(site, default_embedding())), np.zeros(len(site), np.float32)
    matches = profile.match(matrix)
    clues = first_clues(profile.measure(matrix, matches, nothing), matches, nothing > 0, nothing > 0)
    assert is_devoted(profile, [page.url for page in site], matrix, clues, nothing) is expected
