import pytest

from gleanery.duplicates.addresses import awkwardness
from gleanery.editions import AGE_BITS, edition


@pytest.mark.parametrize(
    ("form", "newest_first"),
    [
        ("example.org/docs/{}/retry", "stable 2024.1 10.0 3.x 3.10.2 3.10 3.9 dev"),
        ("example.org/docs/{}/retry", "16 9.6 9 17beta1"),
        ("example.org/{}/retry", "v10 v9 version-2 v2_0-rc1"),
        ("example.org/lark-{}/retry", "2.10 2.9"),
        ("example.org/lark@{}/retry", "2.10.0 2.9.1"),
        ("example.org/retry?version={}", "10 9.1"),
    ],
)
def test_the_editions_of_a_page_are_one_family_in_order_of_age(form, newest_first):
    found = [edition("https://" + form.format(version), f"Retries in {version}") for version in newest_first.split()]
    assert found == sorted(set(found))
    assert len({each >> AGE_BITS for each in found}) == 1


@pytest.mark.parametrize(
    ("form", "titles"),
    [
        ("example.org/lessons/{}/words", ("Words", "Words")),
        ("example.org/docs/2020/{}/news", ("News", "News")),
        ("example.org/course/1.{}/notes", ("Loops", "Functions")),
        ("example.org/releases/2.{}.html", ("Release 2.1", "Release 2.2")),
        ("10.0.0.{}/retry", ("Retries", "Retries")),
    ],
)
def test_other_numbered_pages_are_no_editions(form, titles):
    found = [edition("https://" + form.format(number), title) for number, title in enumerate(titles, 1)]
    assert found[0] >> AGE_BITS != found[1] >> AGE_BITS


@pytest.mark.parametrize(
    "best_first", [("10/a", "9/a"), ("2025/a", "2023/a"), ("r10/a", "r9/a"), ("post/9", "post/10")]
)
def test_of_two_copies_the_one_in_the_later_folder_is_kept(best_first):
    better, worse = (awkwardness(f"https://example.org/{path}") for path in best_first)
    assert better < worse
