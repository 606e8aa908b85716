import random

import msgspec
import pytest

from gleanery.facets.drawing import draw
from gleanery.facets.findings import DrillDown, SiteFacets
from gleanery.facets.mining import mine
from tests.facets.crawling import ORIGIN, article, bullets, crawl, document, filters_of, mined, page_of, triples
from tests.facets.shops import Shop, random_shop

COURSES = {"Soup": [1, 2, 3], "Bread": [4, 5, 6], "Quick": [1, 4, 7], "Rare": [8]}
ITEMS = {f"/p{number}": article(f"Dish {number}") for number in range(1, 10)}


def dishes(numbers):
    return bullets((f"/p{number}", f"Dish {number}") for number in numbers)


def list_page(heading, numbers, before="", after=""):
    return document(heading, f"<h1>{heading}</h1>{before}<main>{dishes(numbers)}</main>{after}")


def cookbook(label="<h2>Courses</h2>", courses=COURSES, address="/x{}".format, after="", menu=None):
    """A home page with one menu, and a list for each of its values."""
    links = [(address(index), value) for index, value in enumerate(courses)]
    lists = {url: list_page(value, courses[value], after=after) for url, value in links}
    home = document("Kitchen", f"<h1>Kitchen</h1><aside>{label}{menu or bullets(links)}</aside>")
    return ITEMS | lists | {"/": home}


def expected(name, courses=COURSES):
    return {(f"/p{number}", name, value) for value, numbers in courses.items() for number in numbers}


@pytest.mark.parametrize("seed", range(20))
def test_a_shop_of_any_make_gives_exactly_its_own_filters(seed):
    shop = random_shop(seed)
    assert triples(mined(crawl(shop, budget=90))) == shop.truth(), shop


@pytest.mark.parametrize("seed", range(30, 38))
def test_a_partial_crawl_loses_values_but_invents_none(seed):
    shop = random_shop(seed)
    pages = crawl(shop, budget=90)
    luck = random.Random(seed)
    part = {url: page for url, page in pages.items() if luck.random() < 0.8 or url == ORIGIN + shop.root}
    found = triples(mined(part))
    assert found
    assert found <= shop.truth(), shop


def test_a_drill_down_adds_its_condition_and_sorting_adds_none():
    sorting = '<p>Sort by: <a href="/all?sort=new">Newest</a> <a href="/all?sort=name">Name</a></p>'
    levels = "<h3>Level</h3>" + bullets([("/a", "Beginner"), ("/b", "Advanced")])
    formats = "<h3>Format</h3>" + bullets([("/c", "Audio"), ("/d", "Video")])
    files = ITEMS | {
        "/": list_page("Lessons", [1, 2, 3], f"<aside>{levels}</aside>{sorting}", '<a href="/more">Next</a>'),
        "/more": list_page("Lessons", [4, 5, 6], f"<aside>{levels}</aside>"),
        "/all?sort=new": list_page("Lessons", [6, 5, 4]),
        "/all?sort=name": list_page("Lessons", [1, 3, 5]),
        "/a": list_page("Lessons", [1, 2, 4], f"<aside>{formats}</aside>"),
        "/b": list_page("Lessons", [5]),
        "/c": list_page("Lessons", [2]),
        "/d": list_page("Lessons", [1, 4]),
    }
    found = mined(crawl(files.get))
    levels, formats = {"Beginner": [1, 2, 4], "Advanced": [5]}, {"Audio": [2], "Video": [1, 4]}
    assert triples(found) == expected("level", levels) | expected("format", formats)
    assert DrillDown(f"{ORIGIN}/", f"{ORIGIN}/a", "level", "Beginner", 3) in found.graph
    assert DrillDown(f"{ORIGIN}/a", f"{ORIGIN}/c", "format", "Audio", 1) in found.graph
    assert {f"{ORIGIN}/", f"{ORIGIN}/more", f"{ORIGIN}/c"} <= found.lists
    assert f"{ORIGIN}/p1" not in found.lists
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(found), type=SiteFacets) == found


def test_the_evidence_is_the_very_page_that_lists_the_item():
    shop = Shop(size=40)
    pages = crawl(shop, budget=70)
    labels = [(item, label) for item, own in mined(pages).labels.items() for label in own]
    assert any("page=2" in label.evidence for _, label in labels)
    for item, label in labels:
        assert item in {link.url for link in pages[label.evidence].links}


@pytest.mark.parametrize(
    ("label", "address", "name"),
    [
        ("<h2>Browse by main ingredient</h2>", "/x{}", "ingredient"),
        ("<b>Occasions:</b>", "/x{}", "occasion"),
        ("<h2>按口味筛选</h2>", "/x{}", "口味"),
        ("", "/list?field_course_target_id={}", "course"),
        ("", "/occasions/x{}/", "occasion"),
        ("<h2>Explore</h2>", "/wiki/Category:x{}", "category"),
        ("", "/x{}", "tag"),
        ("<h2>Topics</h2>", "/x{}", "listed topic"),
    ],
)
def test_the_name_comes_from_the_label_or_else_the_url(label, address, name):
    assert filters_of(cookbook(label, address=address.format)) == expected(name)


@pytest.mark.parametrize("values", [["Go", "C#", "C++"], ["Back pain", "R&D", "<b>x</b>"], ["1", "2", "3"]])
def test_values_stay_as_the_site_wrote_them(values):
    courses = dict(zip(values, [[1, 2, 3], [3, 4], [5]], strict=True))
    escaped = {value.replace("&", "&amp;").replace("<", "&lt;"): numbers for value, numbers in courses.items()}
    assert filters_of(cookbook(courses=escaped)) == expected("course", courses)


def test_a_link_to_everything_is_no_value_in_any_language():
    courses = COURSES | {"Wszystkie": range(1, 10)}
    assert filters_of(cookbook(courses=courses)) == expected("course")


@pytest.mark.parametrize("values", [["2019", "2020", "2021"], ["May 2020", "June 2020", "2020年7月"], [*"ABCDEFGHI"]])
def test_archives_and_alphabets_are_not_filters(values):
    courses = {value: [1 + index, 1 + (index + 1) % 9, 1 + (index + 2) % 9] for index, value in enumerate(values)}
    assert filters_of(cookbook("<h2>Archives</h2>", courses)) == set()


@pytest.mark.parametrize(
    "box",
    [
        f"<aside>{dishes([9, 8, 7])}</aside>",
        f"<div><div>{dishes([9, 8, 7])}</div></div>",
        f"<main><h2>You may also like</h2>{dishes([9, 8, 7])}</main>",
    ],
)
def test_boxes_of_other_items_are_not_results(box):
    assert filters_of(cookbook(after=box)) == expected("course")


def test_a_lead_story_is_a_result_but_a_picture_link_on_every_page_makes_no_lists():
    files = cookbook()
    up = '<div><a href="/p{}"><img src="up.png" alt="Up"></a></div>'
    for index, (value, (first, *others)) in enumerate((COURSES | {"Bread": [4, 5, 6, 9]}).items()):
        lead = f'<article><h2><a href="/p{first}">Dish {first}</a></h2><p>{"A summary. " * 30}</p></article>'
        page = list_page(value, others, up.format(9 - index) + lead)
        files[f"/x{index}"] = page.replace("</a></li>", f"</a> {'In brief. ' * 10}</li>")
    assert filters_of(files) == expected("course", COURSES | {"Bread": [4, 5, 6, 9]})


def test_items_that_link_to_their_lists_in_the_same_markup_are_still_items():
    files = cookbook("", address="/tags/{}".format)
    for number in range(1, 9):
        own = [(f"/tags/{index}", value) for index, value in enumerate(COURSES) if number in COURSES[value]]
        files[f"/p{number}"] = article(f"Dish {number}", bullets(own))
    assert filters_of(files) == expected("tag")


def test_an_item_under_many_urls_gets_the_values_of_all():
    files = cookbook()
    for index in range(len(COURSES)):
        files[f"/x{index}"] = files[f"/x{index}"].replace('"/p', f'"/x{index}/p')
        files |= {f"/x{index}{url}": markup for url, markup in ITEMS.items()}
    found = mined(crawl(files.get), lambda url: ORIGIN + url[url.rindex("/") :])
    assert triples(found) == expected("course")


def test_documents_without_an_outline_can_be_items():
    pages = crawl(cookbook().get)
    lists = [page for url, page in pages.items() if url.removeprefix(ORIGIN) not in ITEMS]
    assert triples(mine(lists, lambda url: url if url in pages else None)) == expected("course")


def test_a_second_choice_names_only_the_items_that_it_adds():
    def colours(**targets):
        return f"<aside><h3>Colour</h3>{bullets((url, name) for name, url in targets.items())}</aside>"

    files = ITEMS | {
        "/": list_page("Hats", range(1, 10), colours(red="/r", blue="/missing", green="/g")),
        "/r": list_page("Hats", [1, 2, 3], colours(red="/", blue="/rb", green="/rg")),
        "/g": list_page("Hats", [6, 7]),
        "/rb": list_page("Hats", [1, 2, 3, 4, 5], colours(red="/missing", blue="/r")),
    }
    assert filters_of(files) == expected("colour", {"red": [1, 2, 3], "blue": [4, 5], "green": [6, 7]})
    files["/r"] = files["/r"].replace("</main>", '</main><a href="/unfetched">Next page</a>')
    assert filters_of(files) == expected("colour", {"red": [1, 2, 3], "green": [6, 7]})


def test_a_combination_speaks_for_the_unfetched_pages_of_its_parent():
    shop = Shop(size=40)
    wool, cheap = ("fabric", "Wool"), ("price", "Under $10")
    targets = [shop.root, *(shop.url(frozenset({("fabric", value)})) for value in ("Wool", "Linen"))]
    targets += [shop.url(frozenset({wool, ("price", value)})) for value in shop.attributes["price"]]
    targets.append(shop.url(frozenset({wool, ("price", "Over $50")}), page=2))
    pages = {ORIGIN + target: page_of(shop(target), target) for target in [*targets, *shop.items]}
    found = triples(mined(pages))
    assert len(shop.matches({wool})) > shop.per_page
    assert {(item, *wool) for item in shop.matches({wool})} <= found <= shop.truth()
    assert {(item, *cheap) for item in shop.matches({wool, cheap})} <= found


def test_breadcrumbs_give_items_the_broader_value_but_chance_nesting_does_not():
    files = cookbook("<h2>Categories</h2>", {"Baking": [1, 2], "Bread": [4, 5, 6], "Rye": [4, 5], "Soup": [7, 8, 9]})
    trail = '<nav class="breadcrumb"><a href="/">Home</a> <a href="/x0">Baking</a> Bread</nav>'
    files["/x1"] = list_page("Bread", [4, 5, 6], trail)
    courses = {"Baking": [1, 2, 4, 5, 6], "Bread": [4, 5, 6], "Rye": [4, 5], "Soup": [7, 8, 9]}
    assert filters_of(files) == expected("category", courses)


def test_a_department_that_shows_only_its_sections_passes_its_value_down():
    def department(heading, courses):
        return document(
            heading, f"<h1>{heading}</h1><div>{bullets((f'/category/{each}', each) for each in courses)}</div>"
        )

    courses = {"Soup": [1, 2, 3], "Stew": [4], "Roast": [5], "Cake": [6, 7], "Tart": [8], "Ice": [9]}
    files = cookbook(menu=bullets([("/category/Savoury", "Savoury"), ("/category/Sweet", "Sweet")]), label="")
    files |= {f"/category/{value}": list_page(value, numbers) for value, numbers in courses.items()}
    files["/category/Savoury"] = department("Savoury", ["Soup", "Stew", "Roast"])
    files["/category/Sweet"] = department("Sweet", ["Cake", "Tart", "Ice"])
    found = {triple for triple in filters_of(files) if triple[0] in ITEMS}
    assert found == expected("category", courses | {"Savoury": range(1, 6), "Sweet": range(6, 10)})


@pytest.mark.parametrize(("heading", "found"), [("Posts by Tag", expected("tag")), ("Further reading", set())])
def test_an_index_on_one_page_counts_only_under_an_attributes_name(heading, found):
    sections = "".join(
        f'<h2 id="{value}">{value} <small>{len(own)}</small></h2>{dishes(own)}' for value, own in COURSES.items()
    )
    files = ITEMS | {"/": article("Kitchen", '<a href="/all/">Overview</a>')}
    files["/p1"] = article(
        "Dish 1", '<p class="tags"><a href="/all/#Soup">Soup</a> <a href="/all/#Quick">Quick</a></p>'
    )
    files["/all/"] = document(heading, f"<h1>{heading}</h1>{sections}")
    assert filters_of(files) == found


@pytest.mark.parametrize(
    "control",
    [
        '<label for="c">Course</label><select id="c" name="c"><option value="">Any</option>{options}</select>',
        "<fieldset><legend>Course</legend>{boxes}</fieldset>",
    ],
)
def test_the_menus_of_a_form_are_followed_one_choice_at_a_time(control):
    options = "".join(f'<option value="{index}">{value}</option>' for index, value in enumerate(COURSES))
    boxes = "".join(
        f'<label><input type="checkbox" name="c" value="{index}"> {value} <span>({len(COURSES[value])})</span></label>'
        for index, value in enumerate(COURSES)
    )
    form = f'<form action="/find"><input type="hidden" name="in" value="dishes">{control}</form>'
    files = cookbook(address="/find?in=dishes&c={}".format)
    files["/"] = list_page("Kitchen", range(1, 10), form.format(options=options, boxes=boxes))
    assert filters_of(files) == expected("course")


def test_a_manuals_tables_of_contents_are_not_filters():
    chapters = {"Installing": [1, 2, 3], "Running": [4, 5, 6], "Tuning": [7, 8, 9]}
    files = cookbook("<h2>Guides</h2>", chapters)
    for index, (title, numbers) in enumerate(chapters.items()):
        files[f"/x{index}"] = list_page(title, numbers, after=f'<nav><a href="/p{numbers[0]}">Next</a></nav>')
    files["/"] = files["/"].replace("</aside>", f"</aside><main>{dishes(range(1, 10))}</main>")
    assert mined(crawl(files.get)) == SiteFacets()


def test_a_wikis_see_also_lists_are_not_filters():
    luck = random.Random(0)
    files = {
        f"/p{number}": article(f"Dish {number}", f"<h2>Categories</h2>{dishes(luck.sample(range(40), 6))}")
        for number in range(40)
    }
    assert mined(crawl(files.get, "/p0")) == SiteFacets()


def test_declared_values_join_the_listed_ones_without_doubles():
    files = cookbook()
    for number in range(1, 10):
        tags = {1: ["soup", "Vegan"], 2: ["bread"]}.get(number, [])
        head = "".join(f'<meta property="article:tag" content="{tag}">' for tag in tags)
        head += '<meta property="article:section" content="Posts">'
        files[f"/p{number}"] = files[f"/p{number}"].replace("</head>", f"{head}</head>")
    assert filters_of(files) == expected("course") | {("/p1", "tag", "Vegan"), ("/p2", "course", "Bread")}


def test_the_drawing_keeps_page_text_as_text():
    step = DrillDown(f"{ORIGIN}/", f"{ORIGIN}/a?b=1", "size", '12" \\ R&D', 4)
    assert '"/" -> "/a?b=1" [label="size: 12\\" \\\\ R&amp;D (4)"];' in draw("shop.test", [step])
