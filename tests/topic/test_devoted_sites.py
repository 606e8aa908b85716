import numpy as np
import pytest
from msgspec.structs import replace

from gleanery.topic.definition import Topic
from gleanery.topic.devoted_sites import doubtful_folders, folders_of
from tests.topic.subjects import assessed, hut, kept, pages

BIRDS = Topic("", "birds")
MIXED_SITE = pages(birds=20, linux=60, football=60)
MANUAL = [replace(page, titling=(f"{page.title} - Linux", "")) for page in pages(linux=200)]


@pytest.mark.parametrize(
    "description", ["Linux system administration", "learning Linux", "a guide to using Linux", "Linux software"]
)
def test_a_site_need_not_use_the_words_that_only_frame_its_subject(description):
    assert kept(Topic("", description), MANUAL) == MANUAL


@pytest.mark.parametrize("description", ["hotel administration", "learning Arabic", "a guide to using a lathe"])
def test_framing_words_alone_keep_nothing(description):
    assert kept(Topic("", description), MANUAL) == []


def test_a_folder_that_is_about_the_topic_keeps_a_page_that_takes_it_for_granted():
    assessment = assessed([BIRDS], [hut("birds"), hut("football"), *MIXED_SITE])
    assert assessment.supports[:, 0].tolist() == [True, False] + [True] * 20 + [False] * 120
    assert assessment.reasons[0] == ("its folder, a.example/birds/, is about the topic",)


def test_a_page_that_comes_later_is_kept_with_its_folder():
    fit = assessed([BIRDS], [hut("birds"), hut("football"), *MIXED_SITE]).fit
    later = [hut("birds/2031"), hut("birdsong"), hut("linux")]
    assert kept(BIRDS, later, earlier_fit=fit) == later[:1]


def test_a_higher_limit_thins_a_folder():
    collection = [hut("birds"), hut("football"), *MIXED_SITE]
    assert kept(replace(BIRDS, relevance_limit=0.8), collection) == pages(birds=20)


@pytest.mark.parametrize("limit", [0.3, 0.5, 0.8004])
def test_keep_raises_only_the_pages_that_would_be_left_out(limit):
    topic, collection = replace(BIRDS, relevance_limit=limit), [hut("birds"), hut("football"), *MIXED_SITE]
    before, after = (assessed([replace(topic, keep=keep)], collection) for keep in ((), ("a.example",)))
    assert after.supports.all() and 0 < before.supports.sum() < len(collection)
    assert after.relevance[before.supports].tolist() == before.relevance[before.supports].tolist()
    assert after.relevance[~before.supports] == pytest.approx(limit, abs=0.002)


def test_each_imported_folder_is_a_site_of_its_own():
    manual = [replace(page, url=f"http://localhost/manual/{number}") for number, page in enumerate(MANUAL)]
    notes = pages("localhost", football=20)
    notes = [replace(page, url=page.url.replace("https", "http"), text=f"{page.text}. Install it.") for page in notes]
    assert kept(Topic("", "learning Linux"), manual + notes) == manual


def test_folders_that_are_only_samples_of_their_site_are_not_judged():
    addresses = [f"https://a.example/{folder}/{number}" for folder in "abcd" for number in range(10)]
    on_topic = np.array([number < count for count in (5, 3, 3, 9) for number in range(10)])
    assert [folder for folder, _ in doubtful_folders(addresses, on_topic)] == ["a.example/d"]


def test_a_few_pages_on_topic_do_not_bring_in_their_folder():
    strays = [replace(page, url=page.url.replace("/birds/", "/football/x")) for page in pages(birds=3)]
    assert kept(BIRDS, strays + pages(linux=60, football=30)) == strays


@pytest.mark.parametrize(
    ("url", "folders"),
    [
        ("https://a.example/", ["a.example"]),
        ("https://a.example:8080/page?next=/b/c", ["a.example:8080"]),
        ("http://localhost/notes/b/c.pdf", ["localhost/notes", "localhost/notes/b"]),
        ("http://localhost/c.pdf", ["localhost"]),
        ("https://a.example/b/c/", ["a.example", "a.example/b", "a.example/b/c"]),
    ],
)
def test_the_folders_of_an_address(url, folders):
    assert folders_of(url) == folders
