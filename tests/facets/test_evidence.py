"""Sites of other makes than a plain menu of plain lists, and sites that only look as if they had filters."""

import random

import pytest

from tests.facets.crawling import ORIGIN, article, bullets, crawl, document, filters_of, mined, page_of, triples
from tests.facets.test_mining import COURSES, ITEMS, cookbook, dishes, expected, list_page


def tags_of(number, address="/tag/{}/"):
    return ", ".join(f'<a href="{address.format(tag)}">{tag}</a>' for tag in COURSES if number in COURSES[tag])


def test_lists_that_show_whole_posts_are_lists():
    def post(number):
        text = f"<p>{'A long account of the evening. ' * 120}</p>"
        return f'<article><h2><a href="/p{number}">Dish {number}</a></h2>{text}</article>'

    files = cookbook("<h2>Categories</h2>")
    for index, (value, numbers) in enumerate(COURSES.items()):
        files[f"/x{index}"] = document(value, f"<h1>{value}</h1>{''.join(map(post, numbers))}")
    assert filters_of(files) == expected("category")


@pytest.mark.parametrize("address", ["/tag/{}/", "/tags/#{}", "/archive/?tag={}"])
def test_items_give_their_own_tags_where_no_list_was_fetched(address):
    files = {f"/p{n}": article(f"Dish {n}", f'<p class="tags">{tags_of(n, address)}</p>') for n in range(1, 10)}
    assert triples(mined({ORIGIN + path: page_of(html, path) for path, html in files.items()})) == expected("tag")


def test_one_list_that_scripts_filter_gives_no_item_all_the_tags():
    files = {f"/p{n}": article(f"Dish {n}", f"<p>{tags_of(n, '/all?tag={}')}</p>") for n in range(1, 10)}
    files |= dict.fromkeys(["/", *(f"/all?tag={tag}" for tag in COURSES)], list_page("Archive", range(1, 10)))
    assert filters_of(files) == expected("tag")


def test_a_cloud_of_all_tags_on_every_item_gives_it_none():
    cloud = "<h3>Tags</h3>" + bullets((f"/tag/{tag}/", tag) for tag in COURSES)
    pages = {f"{ORIGIN}/p{n}": page_of(article(f"Dish {n}", cloud), f"/p{n}") for n in range(1, 10)}
    assert triples(mined(pages)) == set()


def test_items_that_their_lists_confirm_speak_for_the_pages_that_a_list_lacks():
    files = cookbook()
    for number in range(1, 9):
        own = [(f"/x{index}", value) for index, value in enumerate(COURSES) if number in COURSES[value]]
        files[f"/p{number}"] = article(f"Dish {number}", f"<div>{bullets(own)}</div>")
    files["/x0"] = list_page("Soup", [1, 2], after='<a href="/x0?page=2">Next page</a>')
    files["/"] = files["/"].replace("</aside>", '<p><a href="/p3">New</a></p></aside>')
    assert filters_of(files) == expected("course")


def test_a_short_item_with_one_labelled_link_is_no_list():
    owners = {"Red Cross": [1, 2, 3], "Oxfam": [4, 5, 6], "Unicef": [7, 8, 9]}
    files = {"/": document("Data", f"<h1>Data</h1><main>{dishes(range(1, 10))}</main>")}
    for index, (owner, numbers) in enumerate(owners.items()):
        files[f"/o{index}"] = list_page(owner, numbers)
        line = f'<p>Organization: <a href="/o{index}">{owner}</a></p>'
        files |= {f"/p{number}": document(f"Dish {number}", f"<h1>Dish {number}</h1>{line}") for number in numbers}
    assert filters_of(files) == expected("organization", owners)


def test_a_forum_gives_its_boards_and_not_its_members():
    boards = {"Help": [1, 2, 3, 4], "News": [5, 6], "Chat": [7, 8, 9]}

    def member(number):
        return f'<a href="/user/{number % 3}"><img src="face.png" alt="Member {number % 3}"></a>'

    def table(rows, kind="threads"):
        return f"<table class={kind}>{''.join(f'<tr><td>{one}<td class=side>{other}' for one, other in rows)}</table>"

    def thread(number):
        return f'<a href="/thread/{number}">A question that someone asked, number {number}</a>'

    rows = ((f'<a href="/forum/{board}">{board}</a>', thread(own[-1])) for board, own in boards.items())
    files = {"/": document("Talk", f"<h1>Talk</h1>{table(rows, 'boards')}")}
    files |= {f"/user/{number}": article(f"Member {number}") for number in range(3)}
    for board, numbers in boards.items():
        trail = f'<h2><a href="/">Talk</a> » <a href="/forum/{board}">{board}</a></h2>'
        files[f"/forum/{board}"] = document("Talk", trail + table((thread(n), member(n)) for n in numbers))
        for number in numbers:
            replies = "".join(f"<div>{member(n)}<p>{'A reply. ' * 90}</p></div>" for n in range(3))
            files[f"/thread/{number}"] = document("Talk", trail + replies)
    assert filters_of(files) == {(f"/thread/{n}", "forum", board) for board in boards for n in boards[board]}


def test_buttons_that_act_on_an_item_are_no_filter():
    files = cookbook(address="/category/x{}".format)
    for index, (value, numbers) in enumerate(COURSES.items()):
        path = f"/category/x{index}"
        buttons = ((f"{path}?add={number}", "Add to cart" if number % 2 else "Pre-order") for number in numbers)
        page = list_page(value, numbers, after=f"<aside>{bullets(buttons)}</aside>")
        files |= dict.fromkeys([path, *(f"{path}?add={number}" for number in numbers)], page)
    assert filters_of(files) == expected("course")


@pytest.mark.parametrize("link", ["/p{number}?from={list}", "/show?id={number}&from={list}"])
def test_an_item_fetched_under_one_lists_state_gets_the_values_of_all(link):
    files, fetched = cookbook(), {}
    for index, (value, numbers) in enumerate(COURSES.items()):
        links = {number: link.format(number=number, list=index) for number in numbers}
        results = bullets((url, f"Dish {number}") for number, url in links.items())
        files[f"/x{index}"] = document(value, f"<h1>{value}</h1><main>{results}</main>")
        fetched = links | fetched
    files |= {url: ITEMS[f"/p{number}"] for number, url in fetched.items()}
    assert filters_of(files) == {(fetched[n], "course", value) for value in COURSES for n in COURSES[value]}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("label", ["Types", "Implementors:", "See also"])
def test_a_reference_whose_pages_list_one_another_has_no_filters(seed, label):
    luck = random.Random(seed)
    files = {}
    for number in range(40):
        members = (f'<h3><a href="/api/{n}">Widget{n}</a></h3><p>Makes one.</p>' for n in luck.sample(range(40), 6))
        summary = article(f"Widget{number}", f"<h2>{label}</h2>{''.join(members)}")
        files[f"/api/{number}"] = summary
    assert mined(crawl(files.get, "/api/0")).labels == {}


def test_a_manuals_folder_named_tags_is_no_filter():
    files = {f"/tags/{tag}/": article(f"The {tag} tag") for tag in COURSES}
    files |= {f"/p{n}": article(f"Guide {n}", f"<p>{tags_of(n, '/tags/{}/')}</p>") for n in range(1, 10)}
    files["/"] = list_page("Guides", range(1, 10))
    assert filters_of(files) == set()


def test_an_imported_folder_is_mined_though_its_links_leave_out_index_html():
    files = cookbook(address="/x{}/".format)
    saved = [page_of(html, f"{path.rstrip('/')}/index.html") for path, html in files.items()]
    found = triples(mined({page.url: page for page in saved}))
    assert found == {(f"{item}/index.html", name, value) for item, name, value in expected("course")}


def test_a_menu_with_little_in_its_favour_is_proposed_with_its_reasons():
    groups = {"Monday": [1, 2, 3], "Tuesday": [4, 5, 6], "Friday": [7, 8, 9]}
    found = mined(crawl(cookbook("<h2>Sittings</h2>", groups).get))
    [proposal] = found.doubtful
    assert found.labels == {}
    assert triples(proposal) == expected("sitting", groups)
    assert "headed by their values" in proposal.why


def test_a_declared_brand_stays_a_brand_when_an_author_has_its_name():
    files = cookbook("<h2>Authors</h2>")
    brand = '<meta property="product:brand" content="Soup"><meta property="product:price:amount" content="4.50">'
    files["/p4"] = files["/p4"].replace("</head>", f"{brand}</head>")
    found = mined(crawl(files.get))
    assert triples(found) == expected("author") | {("/p4", "brand", "Soup")}
    assert found.quantities == {f"{ORIGIN}/p4": {"price": ("4.5",)}}


def test_programming_languages_do_not_join_the_language_filter():
    languages = {"Rust": [1, 2, 3], "Go": [4, 5, 6], "Lisp": [7, 8]}
    assert filters_of(cookbook("<h2>Languages</h2>", languages)) == expected("listed language", languages)


def unlabelled(courses, heading="{}".format):
    """A site whose menu has no label, and whose addresses say nothing."""
    files = cookbook("", courses)
    return files | {f"/x{index}": list_page(heading(value), courses[value]) for index, value in enumerate(courses)}


@pytest.mark.parametrize("heading", ["Tag Archives: {}", "Posts tagged “{}”", "{} - Tags", "Schlagwort: {}"])
def test_lists_that_say_what_they_are_need_no_label(heading):
    courses = {"Soup": [1, 2, 3], "Bread": [4, 5, 6], "Cake": [7, 8]}
    assert filters_of(unlabelled(courses)) == set()
    assert filters_of(unlabelled(courses, heading.format)) == expected("tag", courses)


def test_more_tags_than_items_are_a_filter_if_items_have_several():
    tags = {f"Spice {letter}": [1 + (n + step) % 9 for step in (0, 1, 3)] for n, letter in enumerate("ABCDEFGHI")}
    assert filters_of(unlabelled(tags)) == expected("tag", tags)


@pytest.mark.parametrize("months", [("März 2020", "Juli 2020", "Mai 2021"), ("三月 2020", "七月 2020", "五月 2021")])
def test_a_monthly_archive_is_no_filter_in_any_language(months):
    def site(values):
        menu = bullets((f"/x{index}", f"{value} (3)") for index, value in enumerate(values))
        return cookbook("<h2>Archiv</h2>", dict(zip(values, ([1, 2, 3], [4, 5, 6], [7, 8, 9]), strict=True)), menu=menu)

    assert filters_of(site(("Suppe", "Brot", "Kuchen")))
    assert filters_of(site(months)) == set()


def test_a_pager_that_leads_back_to_the_home_page_does_not_make_it_the_list():
    files = cookbook()
    files["/"] = files["/"].replace("</aside>", f"</aside><main>{dishes(range(1, 10))}</main>")
    files["/x0"] = list_page("Soup", [1, 2], after='<p class="pager"><a href="/x0/page/2">2</a></p>')
    files["/x0/page/2"] = list_page("Soup", [3], after='<p class="pager"><a href="/">1</a></p>')
    assert filters_of(files) == expected("course")


def test_markup_adds_no_tag_to_an_item_that_links_to_its_own():
    keywords = '<meta property="article:tag" content="Best recipes">'
    files = {f"/p{n}": article(f"Dish {n}", f"<p>{tags_of(n)}</p>{keywords * (n in (1, 9))}") for n in range(1, 10)}
    found = triples(mined({ORIGIN + path: page_of(html, path) for path, html in files.items()}))
    assert found == expected("tag") | {("/p9", "tag", "Best recipes")}


def test_a_script_names_the_attribute_that_its_parameter_abbreviates():
    assert filters_of(cookbook("", address="/viewforum.php?f={}".format)) == expected("forum")


def test_a_choice_that_is_repeated_for_screen_readers_is_read_once():
    menu = bullets((f"/x{n}", f"{value} (3) <span>{value} (3 products)</span>") for n, value in enumerate(COURSES))
    assert filters_of(cookbook(menu=menu)) == expected("course")


def test_a_choice_that_leaves_every_list_as_it_was_is_no_filter():
    files = cookbook(address="/category/x{}".format)
    for index, (value, numbers) in enumerate(COURSES.items()):
        links = [(f"/category/x{index}?money={unit}", unit) for unit in ("Euro", "Shilling")]
        page = list_page(value, numbers, after=f"<aside><h3>Pay in</h3>{bullets(links)}</aside>")
        files |= dict.fromkeys([f"/category/x{index}", *dict(links)], page)
    assert filters_of(files) == expected("course")


def test_collections_of_priced_goods_are_a_filter():
    courses = {"Soup": [1, 2, 3], "Bread": [4, 5, 6]}
    files = cookbook("", courses, address="/collections/{}".format)
    assert filters_of(files) == set()
    price = '<meta property="product:price:amount" content="4.50">'
    files |= {f"/p{number}": article(f"Dish {number}", price) for number in range(1, 7)}
    assert filters_of(files) == expected("collection", courses)


def test_a_posts_own_footer_may_hold_dozens_of_tags_in_any_language():
    tags = {f"Tema {number}": [1 + number % 2] for number in range(50)}

    def post(number):
        own = bullets((f"/etiquetas/{tag[5:]}/", tag) for tag in tags if number in tags[tag])
        return article("Post", f'<article><footer class="tags">{own}</footer></article>')

    found = triples(mined({ORIGIN + path: page_of(post(n), path) for n in (1, 2) for path in [f"/a-long-address-{n}"]}))
    assert found == {(f"/a-long-address-{numbers[0]}", "tag", tag) for tag, numbers in tags.items()}


def test_a_next_page_with_the_same_title_goes_on_with_the_list_whatever_its_first_heading():
    files = cookbook()
    files["/x0"] = document("Soup", f'<h2>Dish 1</h2><main>{dishes([1, 2])}</main><a href="/y" rel="next">On</a>')
    files["/y"] = document("Soup", f"<h2>Dish 3</h2><main>{dishes([3])}</main>")
    assert filters_of(files) == expected("course")


def test_lists_on_peoples_own_pages_are_by_author():
    owners = {"Ann Lee": [1, 2, 3], "Bo Chan": [4, 5, 6], "Cy Diaz": [7, 8, 9]}
    menu = bullets((f"/user/{index}", f"{owner} (3)") for index, owner in enumerate(owners))
    assert filters_of(cookbook("", owners, "/user/{}".format, menu=menu)) == expected("author", owners)
