import pytest

from gleanery.extract.pages import extract
from gleanery.records import Capture


def dated(markup, language):
    body = f"<html lang={language}><meta charset=utf-8><h1>Rye</h1><p>{markup}".encode()
    return extract(Capture("https://example.org/rye", 1.75e9, 200, (), body)).date


@pytest.mark.parametrize(
    ("language", "byline"),
    [
        ("en-US", "Posted 6/5/20"),
        ("es-US", "06/05/2020"),
        ("en-US", "06.05.2020"),
        ("de", "05.06.20"),
        ("en", "5-Jun-20"),
        ("en", "Written by Ann Lee on June 5, 2020."),
        ("en", "Updated 3 March 2021 · Published 5 June 2020"),
        ("hu", "2020. június 5."),
        ("el", "5 Ιουνίου 2020"),
        ("vi", "ngày 5 tháng 6 năm 2020"),
        ("ar", "٠٥/٠٦/٢٠٢٠"),
    ],
)
def test_a_byline_is_read_as_its_region_writes_it(language, byline):
    assert dated(byline, language) == "2020-06-05"


@pytest.mark.parametrize(
    ("language", "markup"),
    [
        ("ja", "20/06/05"),
        ("de", "Server 10.11.12.13"),
        ("en", "<code>SELECT date '1994-11-29'</code>"),
        ("en", "Deadline: 3 March 2021"),
        ("en", "Version 1.2.2019"),
        ("en", "<ul><li>3 March 2021: fair<li>4 April 2021: race<li>5 May 2021: show</ul>"),
    ],
)
def test_a_day_that_may_not_be_the_pages_own_is_not_taken(language, markup):
    assert dated(markup, language) == ""
