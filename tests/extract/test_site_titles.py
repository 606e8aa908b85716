import pytest

from gleanery.extract.site_titles import SiteTitles

STORIES = ("Ferry returns", "Mill roof - a report", "Choir wins", "渡轮恢复")


def cleaned(pages):
    site = SiteTitles.of(pages)
    return [site.clean(page[0], page) for page in pages]


@pytest.mark.parametrize(
    "form", ["{} | Gazette", "Gazette: {}", "[Gazette] {}", "{} (Gazette 2.1)", "Gazette > News > {}", "{}|Gazette"]
)
def test_a_name_that_every_title_has_goes(form):
    assert cleaned([(form.format(story), "") for story in STORIES]) == [*STORIES]


def test_no_title_is_cut_inside_its_brackets():
    titles = [f"Gazette ({story})" for story in STORIES]
    assert cleaned([(title, "") for title in titles]) == titles


def test_an_ending_that_a_few_titles_share_stays():
    titles = [f"Song {number} - {'ABC'[number % 3]}" for number in range(12)]
    assert cleaned([(f"{title} | Hits", "") for title in titles]) == titles


def test_a_title_over_many_headlines_gives_way_to_each():
    others = [(f"Notes {number}", "Weather") for number in range(10)]
    assert cleaned([("Gazette", story) for story in STORIES] + others) == [*STORIES, *(title for title, _ in others)]


def test_the_versions_of_one_page_keep_their_title():
    assert cleaned([("Retries", "Overview")] * 4) == ["Retries"] * 4


def test_the_pages_of_a_list_do_not_take_the_titles_of_their_first_items():
    pages = [("Archive | Gazette", story) for story in STORIES] + [(f"{story} | Gazette", "") for story in STORIES]
    assert cleaned(pages) == ["Archive"] * 4 + [*STORIES]
