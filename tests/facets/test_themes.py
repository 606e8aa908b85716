"""Markup that common themes write, and that once hid a site's filters or gave wrong ones."""

import pytest

from gleanery.facets.wording import name_beside, name_in, value_in
from tests.facets.crawling import ORIGIN, article, bullets, crawl, document, filters_of, mined, triples
from tests.facets.test_mining import COURSES, ITEMS, cookbook, dishes, expected, list_page
from tests.facets.test_outline import outline_of
from tests.projects import make_project

SOUPS = {"Soup": [1, 2, 3, 4, 5], "Bread": [6, 7, 8], "Rare": [9]}


def relisted(render, courses=SOUPS):
    """The cookbook, with each list's body rendered from its items' numbers."""
    lists = {f"/x{n}": document(value, render(value, own)) for n, (value, own) in enumerate(courses.items())}
    return cookbook("<h2>Categories</h2>", courses) | lists


def test_headlines_that_lead_to_the_top_of_their_posts_are_results():
    def posts(value, numbers):
        return "".join(f'<article><h2><a href="/p{n}#dish-{n}">Dish {n}</a></h2><p>Good.</article>' for n in numbers)

    assert filters_of(relisted(posts)) == expected("category", SOUPS)


def test_a_lone_card_under_a_stretched_link_is_a_list():
    def cards(value, numbers):
        summary = f"<p>{'A summary of the dish. ' * 15}</p>"
        return "".join(
            f'<article><h2>Dish {n}</h2>{summary}<a class="cover" href="/p{n}"></a></article>' for n in numbers
        )

    assert filters_of(relisted(cards)) == expected("category", SOUPS)


def test_results_are_found_in_a_wrapper_that_is_named_for_its_sidebar():
    def shop(value, numbers):
        card = '<div><a href="/p{0}"><img></a><h3><a href="/p{0}">Dish {0}</a></h3><a href="/p{0}">Buy</a></div>'.format
        content = f'<div class="content">{"".join(map(card, numbers))}</div>'
        return f'<h1>{value}</h1><div class="sidebar-position-left">{content}<div><a href="/">Shop</a></div></div>'

    courses = {"Soup": range(1, 9), "Bread": range(9, 17), "Rare": range(17, 25)}
    items = {f"/p{n}": article(f"Dish {n}") for n in range(1, 25)}
    assert filters_of(relisted(shop, courses) | items) == expected("category", courses)


def test_the_tags_on_a_related_items_card_are_not_the_pages_own():
    def tag(number):
        return f'<a href="/tag/t{number % 3}/">t{number % 3}</a>'

    def related(number):
        return f'<div class="related-posts"><h3><a href="/p{number}">Dish {number}</a></h3><p>{tag(number)}</p></div>'

    files = {f"/p{n}": article(f"Dish {n}", f"<p>Tags: {tag(n)}</p>{related(n % 9 + 1)}") for n in range(1, 10)}
    files["/"] = list_page("Kitchen", range(1, 10))
    assert filters_of(files) == {(f"/p{n}", "tag", f"t{n % 3}") for n in range(1, 10)}


@pytest.mark.parametrize("wording", ["{count} - {value}", "{value}<b>{count} recipes</b>", "{value} {count}"])
def test_a_bare_count_is_no_part_of_a_value(wording):
    texts = [wording.format(value=value, count=len(own)) for value, own in COURSES.items()]
    menu = bullets((f"/x{n}", text) for n, text in enumerate(texts))
    assert filters_of(cookbook(menu=menu)) == expected("course")


def test_a_number_that_the_list_repeats_is_a_part_of_its_value():
    levels = {"Level 1": [1], "Level 2": [2, 3], "Level 3": [4, 5, 6]}
    assert filters_of(cookbook("<h2>Levels</h2>", levels)) == expected("level", levels)


def test_a_lists_pages_are_not_the_sections_of_an_index():
    def page(number, items, pager):
        results = f"<h4>Home / Shop / Page {number}</h4>{dishes(items)}"
        return document("Shop", f"<h2>Filter by price</h2><main>{results}</main>{pager}")

    files = {"/": page(1, [1, 2, 3, 4], '<a href="/?page=2">Next</a>'), "/?page=2": page(2, [5, 6, 7, 8], "")}
    assert not filters_of(ITEMS | files)


def test_a_declared_section_that_only_repeats_the_folder_is_dropped():
    def page(section):
        return document("A page", f"<p>{'Words. ' * 50}", f'<meta property="article:section" content="{section}">')

    files = {"/notes/a": page("notes"), "/talks/b": page("talks"), "/travel/c": page("Travel")}
    files["/"] = document("Home", bullets((url, "A page") for url in files))
    assert filters_of(files) == {("/travel/c", "category", "Travel")}


def test_prompts_switches_and_appeals_are_neither_names_nor_values():
    assert value_in("Select Category") is None and value_in("Select Committees") == "Select Committees"
    assert not any(map(name_in, ["DE/EN", "Get more information", "Quick links", "Menu Login"]))
    assert name_in("Make/model:").text == "make/model"
    assert name_beside("python", "Posts by tag 'python'").text == "tag"


@pytest.mark.parametrize(
    ("label", "values"),
    [
        ("", ["7", "15", "24", "30"]),
        ("<h2>Categories</h2>", ["2021", "2022", "2023", "2024"]),
        ("<h2>Categories</h2>", ["一月 2024", "二月 2024", "三月 2024", "六月 2024"]),
    ],
)
def test_the_days_months_and_years_of_an_archive_are_no_filter(label, values):
    def cards(value, numbers):
        return f"<h1>{value}</h1>" + "".join(
            f'<article><h2><a href="/p{n}">Dish {n}</a></h2></article>' for n in numbers
        )

    periods = dict(zip(values, ([1, 2, 3], [3, 4, 5], [5, 6, 7], [7, 8, 9]), strict=True))
    assert not filters_of(relisted(cards, periods) | {"/": cookbook(label, periods)["/"]})


def test_a_columns_heading_names_only_the_first_link_of_each_cell():
    thread = '<a class="title" href="/t{0}">Thread {0}</a><div><a href="/c{0}">Board {0}</a></div>'.format
    rows = "".join(f"<tr><td>{thread(n)}<td>{n}" for n in range(3))
    groups = outline_of(f"<table><tr><th>Topic<th>Replies{rows}</table>").groups
    assert [(group.anchors[0].text, group.label) for group in groups] == [("Thread 0", "Topic"), ("Board 0", "")]


@pytest.mark.parametrize("is_tagged", [True, False])
def test_the_folders_of_a_site_that_has_tags_are_only_proposed(is_tagged):
    folders = {"notes": range(1, 6), "essays": range(6, 11), "talks": range(11, 16)}
    paths = {n: f"/{folder}/p{n}" for folder, numbers in folders.items() for n in numbers}

    def listing(heading, numbers):
        cards = "".join(f'<article><h2><a href="{paths[n]}">Post {n}</a></h2></article>' for n in numbers)
        return document(heading, f"<h1>{heading}</h1><main>{cards}</main>")

    def post(number, folder):
        trail = f'<div class="breadcrumbs"><a href="/">Home</a> <a href="/{folder}/">{folder.title()}</a> Post</div>'
        return article(
            f"Post {number}", trail + is_tagged * f'<a rel="tag" href="/tags/t{number % 3}/">t{number % 3}</a>'
        )

    files = {paths[n]: post(n, folder) for folder, numbers in folders.items() for n in numbers}
    files |= {f"/{folder}/": listing(folder.title(), numbers) for folder, numbers in folders.items()}
    files |= {f"/tags/t{tag}/": listing(f"t{tag}", [n for n in paths if n % 3 == tag]) for tag in range(3)}
    files["/"] = document("Home", f"<nav>{bullets((f'/{folder}/', folder.title()) for folder in folders)}</nav>")
    found = mined(crawl(files.get))
    assert {name for _, name, _ in triples(found)} == {"tag" if is_tagged else "category"}
    assert [each.name for each in found.doubtful] == ["category"] * is_tagged


def test_two_tags_with_one_address_keep_their_own_words():
    tags = {1: "C", 2: "C", 3: "C", 4: "C++", 5: "C++", 6: "Go", 7: "Go", 8: "Go", 9: "Go"}
    files = {
        f"/p{n}": article(f"Dish {n}", f'Tags: <a href="/tags/{tag.strip("+")}/">{tag}</a>') for n, tag in tags.items()
    }
    files |= {"/tags/C/": list_page("C", [1, 2, 3]), "/tags/Go/": list_page("Go", [6, 7, 8, 9])}
    files["/"] = list_page("Kitchen", tags)
    assert filters_of(files) == {(f"/p{n}", "tag", tag) for n, tag in tags.items()}


def test_the_category_of_the_next_post_is_not_the_pages_own():
    category = {n: f"c{n // 3}" for n in range(30)}

    def link(number):
        return f'<a href="/category/{category[number % 30]}/">{category[number % 30]}</a>'

    files = {f"/p{n}": article(f"Dish {n}", f'<p>{link(n)}</p><div class="card">{link(n + 1)}</div>') for n in category}
    files |= {f"/category/c{n}/": list_page(f"c{n}", range(3 * n, 3 * n + 3)) for n in range(10)}
    files["/"] = list_page("Kitchen", category)
    assert filters_of(files) == {(f"/p{n}", "category", value) for n, value in category.items()}


def test_a_post_is_kept_with_its_tags_though_a_tags_list_repeats_it(tmp_path):
    tags = {n: ("Soup" if n < 5 else f"Rare{n}") for n in range(1, 10)}

    def post(number):
        words = " ".join(f"word{number}x{each}" for each in range(200))
        link = f'<a rel="tag" href="/tag/{tags[number]}/">{tags[number]}</a>'
        return f'<article><h2><a href="/2020/01/02/dish-{number}/">Dish {number}</a></h2><p>{words}</p>{link}</article>'

    files = {f"2020/01/02/dish-{n}": post(n) for n in tags} | {"": "".join(map(post, tags))}
    files |= {f"tag/{tag}": "".join(post(n) for n in tags if tags[n] == tag) for tag in tags.values()}
    for path, body in files.items():
        (tmp_path / "site" / path).mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / path / "index.html").write_text(document("Kitchen", f"<main>{body}</main>"))
    project = make_project(tmp_path / "engine")
    project.add(tmp_path / "site", base_url="https://cook.test/")
    project.build()
    found = {page.url.split("/")[-2]: page.facets for page in project.pages() if "dish-" in page.url}
    assert found == {f"dish-{n}": {"tag": (tag,)} for n, tag in tags.items()}


def test_a_few_posts_that_are_little_but_their_tags_do_not_turn_the_lists_into_items():
    tags = {n: [f"tag{n % 6}"] for n in range(1, 30)} | {30: [f"tag{n}" for n in range(6)]}

    def post(number):
        row = " ".join(f'<a href="/tags/{tag}/">{tag}</a>' for tag in tags[number])
        return document("A post", f"<div>{row}</div>") if number == 30 else article("A post", f"<p>{row}</p>")

    files = {f"/p{n}": post(n) for n in tags} | {"/": list_page("Kitchen", tags)}
    introduction = "<p>These are the dishes that have this tag, newest first.</p>"
    for tag in tags[30]:
        files[f"/tags/{tag}/"] = list_page(tag, [n for n in tags if tag in tags[n]], introduction)
    found = mined(crawl(files.get))
    assert {f"{ORIGIN}/tags/{tag}/" for tag in tags[30]} <= found.lists
    assert triples(found) == {(f"/p{n}", "tag", tag) for n, own in tags.items() for tag in own}
