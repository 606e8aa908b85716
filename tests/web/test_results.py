"""What the search page makes of structure, numbers and exclusions, over plain HTTP."""

import html
import re

import pytest

from gleanery.fragments import locate
from gleanery.structure import Section, Structure
from tests import loopback
from tests.consoles import words
from tests.loopback import prose
from tests.projects import add_documents, make_project

GUIDE = f"""{prose(1)} Laundry day.
<h2 id="nests">Nests</h2><p>{prose(2)}</p>
<h3 id="lining">Lining</h3><p>Kites line them with <a href="/laundry?a&amp;b">stolen laundry</a> &lt;b&gt;.
{prose(3)}</p>
<ul><li>Socks<ol><li>Left</li><li>Right</li></ol></li><li>Gloves</li></ul>
<pre>if wet:\n    dry()</pre>
<table><tr><th>Item</th><th>Count</th></tr><tr><td>Sock</td><td>2</td></tr></table><p>{prose(4)}"""


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    project = make_project(folder / "project", settings={"serve": {"site_names": {"www.example.org": "The shop"}}})
    (folder / "guide.html").write_text(loopback.html("Kites", text=GUIDE))
    project.add([folder / "guide.html"], "https://example.net/")
    add_documents(
        project,
        (
            {"url": f"https://example.org/{n}", "title": f"Lamp {n}", "text": f"A lamp. {prose(n)}"}
            | {"price": n * 2.5, "colour": ("Red", "Blue")[n % 2], "lang": ("en", "de")[n % 2]}
            for n in range(1, 10)
        ),
    )
    project.build()
    return project


def follow(client, page, label):
    links = re.findall(r'(?s)<a [^>]*?href="([^"]*)".*?>(.*?)</a>', page.text)
    return client.get(html.unescape(next(href for href, text in links if words(text) == label)))


def titles(page):
    return re.findall(r'<h2 id="hit.*?">Lamp (\d)<', page.text)


def test_a_hit_leads_to_its_section_and_its_cached_view_keeps_the_structure(client):
    page = client.get("/?q=stolen+laundry")
    cached = follow(client, page, "Cached text").text.replace(' dir="auto"', "")

    assert 'href="https://example.net/guide.html#lining' in page.text and "Nests › Lining" in page.text
    assert "<h2>Nests</h2>" in cached and re.search(r'id="match">(Lining|Kites line)', cached)
    for part in [
        '<a href="https://example.net/laundry?a&amp;b" rel="nofollow"><mark>stolen</mark> <mark>laundry</mark></a>',
        "&lt;b&gt;",
        "<ul><li>Socks<ol><li>Left</li><li>Right</li></ol></li><li>Gloves</li></ul>",
        "<pre>if wet:\n    dry()</pre>",
        "<tr><th>Item</th><th>Count</th></tr><tr><td>Sock</td><td>2</td></tr></table>",
    ]:
        assert part in cached


@pytest.mark.parametrize(
    ("fragment", "offset"),
    [("b%C3%A9", 8), (":~:text=ONE%20two", 0), ("b%C3%A9:~:text=x-,one,two", 10), ("gone", None), (":~:text=", None)],
)
def test_a_fragment_names_a_place(fragment, offset):
    assert locate(fragment, "one\ntwo\nB\none two", Structure((Section(8, 17, 1, "bé"),))) == offset


def test_numbers_get_a_range_and_orders_and_any_value_can_be_excluded(client):
    front = client.get("/?q=lamp")
    assert re.findall(r'name="(?:low|high)".*placeholder="(.*?)"', front.text) == ["2.5", "22.5"]

    ranged = client.get("/range?q=lamp&filter=price:1..2&facet=price&low=1.5e1&high=7.5", follow_redirects=True)
    falling = follow(client, ranged, "Price, high to low")
    assert "Price: 7.5 to 15" in ranged.text and titles(falling) == [*"6543"]

    assert titles(red := follow(client, falling, "✓ Red 2")) == [*"64"]
    assert titles(not_red := follow(client, red, "Exclude")) == [*"53"]
    assert titles(follow(client, not_red, "Remove Colour: not Red ×")) == [*"6543"]


def test_the_page_says_what_it_excluded_or_corrected_and_offers_what_was_typed(client):
    assert "Pages with red are left out" in words(client.get("/?q=lamp+-red").text)

    as_typed = words(follow(client, client.get("/?q=laundri+stollen"), "Search as typed").text)

    assert "Did you mean" in as_typed and "was corrected" not in as_typed


def test_sites_and_languages_go_by_their_names(client):
    panel, _, hits = words(client.get("/").text).partition("Date range")

    assert "The shop 9" in panel and "German 5" in panel and "The shop example.org/" in hits
