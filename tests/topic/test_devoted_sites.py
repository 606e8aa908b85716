import pytest
from msgspec.structs import replace

from gleanery.topic.definition import Topic
from tests.topic.subjects import kept, pages

MANUAL = [replace(page, titling=(f"{page.title} - Linux", "")) for page in pages(linux=200)]


@pytest.mark.parametrize(
    "description", ["Linux system administration", "learning Linux", "a guide to using Linux", "Linux software"]
)
def test_a_site_need_not_use_the_words_that_only_frame_its_subject(description):
    assert kept(Topic("", description), MANUAL) == MANUAL


@pytest.mark.parametrize("description", ["hotel administration", "learning Arabic", "a guide to using a lathe"])
def test_framing_words_alone_keep_nothing(description):
    assert kept(Topic("", description), MANUAL) == []
