import pytest

from gleanery.extract.pages import extract
from gleanery.records import Capture
from tests.loopback import prose


@pytest.mark.parametrize(
    ("path", "href", "is_list"),
    [
        ("tag/rye/", "/a", True),
        ("2020/03/page/2/", "/a", True),
        ("?cat=7", "/a", True),
        ("category/bread/dark-rye/", "/a", False),
        ("tags/for.html", "#a", False),
    ],
)
def test_an_archives_address_and_one_teaser_make_a_list_with_no_date(path, href, is_list):
    body = f"<h1>Rye</h1><p>4 March 2020<p>{prose(1)}<h2><a href={href}>Dark rye</a></h2><p>{prose(2, 20)}"
    page = extract(Capture(f"https://example.org/{path}", 1.75e9, 200, (), body.encode()))
    assert (page.is_list, page.date) == (is_list, "" if is_list else "2020-03-04")
