import json
import random

import pytest

from gleanery import urls
from gleanery.outlines import Outline, pack, unpack
from gleanery.records import Trait
from tests.facets.crawling import article, bullets, document, page_of


def outline_of(body, target="/list"):
    return unpack(page_of(document("A list", body), target).outline)


@pytest.mark.parametrize(
    ("target", "pager", "following"),
    [
        ("/list", '<b>1</b> <a href="/list?page=2">2</a> <a href="/list?page=3">3</a>', "/list?page=2"),
        ("/list/page/2", '<a href="/list">1</a> 2 <a href="/list/page/3">3</a>', "/list/page/3"),
        ("/list", '<a href="/list?_next=N01">Next page</a>', "/list?_next=N01"),
        ("/list", '<a href="/list/page/2/">← Older posts</a>', "/list/page/2/"),
        ("/list_1.html", '<a href="/list_2.html">2</a> <a href="/list_2.html">下一页</a>', "/list_2.html"),
        ("/a", '<ul class="pagination"><li><a href="/b">2</a><li><a href="/b">»</a></ul>', "/b"),
        ("/install.html", '<a href="/intro.html">Prev</a> <a href="/usage.html">Next</a>', None),
        ("/shoes", '<a href="/shoes?size=38">38</a> <a href="/shoes?size=39">39</a>', None),
        ("/forum", '<a href="/thread7?page=2">2</a> <a href="/other?page=2">2</a>', None),
    ],
)
def test_only_the_next_page_of_a_list_is_marked_as_next(target, pager, following):
    page = page_of(document("A list", f"<div>{pager}</div>"), target)
    marked = [urls.target(link.url) for link in page.links if link.traits & Trait.NEXT]
    assert marked == ([following] if following else [])


def test_links_in_running_text_and_to_other_hosts_are_left_out():
    prose = f'<p>{"Words and more words. " * 4}<a href="/a">a</a>, <code><a href="/b">b</a></code></p>'
    [group] = outline_of(prose + bullets([("/c", "c"), ("http://elsewhere.test/", "d"), ("#e", "e")])).groups
    assert [anchor.text for anchor in group.anchors] == ["c"]


def test_a_title_between_its_date_and_its_summary_is_no_prose_nor_is_a_cloud_with_counts():
    rows = "".join(f'<li>3 May 2020: <a href="/{n}">Title</a>. {"A long summary. " * 9}' for n in range(3))
    cloud = ", ".join(f'<a href="/t{n}">label</a> ({n})' for n in range(1, 31))
    groups = outline_of(f"<ul>{rows}</ul><p>{cloud}</p>").groups
    assert [len(group.anchors) for group in groups] == [3, 30]
    assert groups[1].anchors[4].text == "label (5)"


def test_of_a_long_articles_links_those_that_file_it_are_kept_and_few_others():
    text = f"<p>{'Words and more words. ' * 200}</p>"
    filing = '<p>Cuisine: <a href="/x1">Thai</a></p><ul class="post-terms"><li><a href="/x2">Quick</a></ul>'
    others = bullets((f"/other{number}", "See this too") for number in range(20))
    groups = outline_of(f"{text}{others}{filing}{others}{text * 2}").groups
    texts = [anchor.text for group in groups for anchor in group.anchors]
    assert [text for text in texts if text != "See this too"] == ["Thai", "Quick"]
    assert len(texts) < 20


def test_a_tables_columns_are_groups_named_by_their_headings():
    rows = "".join(f'<tr><td><a href="/{n}">Row {n}</a><td><a href="/m{n}">Maker {n}</a>' for n in range(3))
    groups = outline_of(f"<table><tr><th>Title<th>Maker{rows}</table>").groups
    assert [(group.label, len(group.anchors)) for group in groups] == [("Title", 3), ("Maker", 3)]


@pytest.mark.parametrize(
    ("opening", "name"),
    [
        ('<form method="post">', "colour"),
        ('<form action="/cart/add">', "colour"),
        ('<form><input type="password">', "colour"),
        ("<form>", "sort"),
    ],
)
def test_a_form_that_acts_or_sorts_is_never_submitted(opening, name):
    results = bullets((f"/{number}", "Item") for number in range(3))
    form = f'{opening}<select name="{name}"><option>red<option>blue</select></form>'
    assert len(page_of(document("A list", form + results)).links) == 3


def test_an_outline_in_another_format_reads_as_empty():
    assert unpack(b"\x00" + pack(Outline(unlinked=5))[1:]) == unpack(b"") == Outline()


def test_tag_soup_gives_an_outline():
    pieces = ["<svg>", "<table>", "<td>", "<th>", "<select name=a>", "<option value=/x>", "<form>", "<h2>", "</h2>"]
    pieces += [
        "<a href=/y>",
        "<a href=?page=2>",
        "</a>",
        "<li>",
        "2",
        "(3)",
        "Tags:",
        "<input type=radio name=b value=c>",
    ]
    pieces += ["<nav class=breadcrumb>", "<div itemscope>", "<i itemprop=brand>", "<template>", "<img>", "<label>"]
    for seed in range(300):
        assert page_of("<body>" + "".join(random.Random(seed).choices(pieces, k=30))).outline


def declared(head="", body=""):
    return page_of(article("Pad thai", body).replace("</head>", f"{head}</head>")).facets


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_json_ld_gives_the_facts_that_make_filters():
    recipe = {
        "@type": "Recipe",
        "name": "Pad thai",
        "recipeCuisine": "Thai",
        "keywords": "noodles, Sweet &amp; sour",
        "suitableForDiet": "https://schema.org/GlutenFreeDiet",
        "author": {"@type": "Person", "name": "The cook"},
        "articleSection": ["Uncategorized"],
        "prepTime": "PT20M",
    }
    graph = {"@graph": [{"@type": "Organization", "brand": "The site"}, recipe]}
    assert declared(json_ld(graph) + '<meta property="article:tag" content="Noodles">') == {
        "cuisine": ("Thai",),
        "tag": ("noodles", "Sweet & sour"),
        "diet": ("Gluten Free",),
        "author": ("The cook",),
        "minutes": ("20",),
    }


def test_microdata_counts_for_one_product_but_not_for_a_list_of_them():
    product = '<div itemscope itemtype="https://schema.org/Product"><i itemprop="brand">Acme</i></div>'
    assert declared(body=product) == {"brand": ("Acme",)}
    assert declared(body=product * 4) == {}


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (
            json_ld(
                {"@type": "BreadcrumbList", "itemListElement": [{"name": n} for n in ("Start", "Mains", "Pad thai")]}
            ),
            "",
        ),
        ("", '<nav aria-label="Breadcrumb"><a href="/">Start</a> › <a href="/m">Mains</a> › Pad thai</nav>'),
        ("", '<p class="breadcrumbs"><a href="/">Start</a> <a href="/m">Mains</a> <a href="/p">Pad thai</a></p>'),
    ],
)
def test_breadcrumbs_give_the_steps_between_home_and_the_page(head, body):
    assert declared(head, body) == {"category": ("Mains",)}


@pytest.mark.parametrize("data", [7, None, [[[[[[{}]]]]]], {"keywords": {"name": [1]}}, {"keywords": "a" * 99}])
def test_odd_json_ld_declares_nothing(data):
    assert declared(json_ld(data) + '<script type="application/ld+json">{broken</script>') == {}


def test_a_sites_plumbing_is_no_fact():
    tags = [
        "hasProduct: true",
        "locale: US",
        "label:new",
        "_hidden",
        "size_chart_2",
        "Blog",
        "2021",
        "12345678",
        "Sourdough",
        "3D",
    ]
    assert declared(json_ld({"keywords": tags, "articleSection": "Blog"})) == {"tag": ("Sourdough", "3D")}


@pytest.mark.parametrize(
    ("thing", "facts"),
    [
        ({"offers": {"price": "12.50", "priceCurrency": "eur"}}, {"price": "12.5", "currency": "EUR"}),
        ({"offers": [{"price": 30}, {"priceSpecification": {"price": 20}}]}, {"price": "20"}),
        ({"offers": {"lowPrice": "100.0000"}}, {"price": "100"}),
        *(({"offers": {"price": price}}, {}) for price in ("1,200", "1.200", "0", "ask", -1, 1e99, True, {})),
        ({"totalTime": "PT1H30M", "cookTime": "PT1H"}, {"minutes": "90"}),
        ({"prepTime": "PT10M", "cookTime": "P0Y0M0DT0H20M0.000S"}, {"minutes": "30"}),
        ({"duration": "half an hour"}, {}),
        ({"@type": "Book", "datePublished": "1851-10-18"}, {"year": "1851"}),
        ({"@type": "Article", "datePublished": "2020-10-18"}, {}),
    ],
)
def test_quantities_are_read_only_where_they_are_certain(thing, facts):
    assert declared(json_ld(thing)) == {name: (value,) for name, value in facts.items()}


def test_a_large_menu_is_read_on_a_sample_of_pages_but_its_refinements_on_all():
    menu = f"<aside>{bullets([*((f'/section/{n}', 'Section') for n in range(30)), ('?colour=red', 'Red')])}</aside>"
    sizes = [sum(len(g.anchors) for g in outline_of(menu, f"/catalogue/page-{n}").groups) for n in range(40)]
    assert set(sizes) == {1, 31}
    assert sizes.count(31) < 20
    assert len(outline_of(menu, "/").groups[0].anchors) == 31
