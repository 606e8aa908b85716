import calendar
import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from gleanery.errors import UsageError
from tests.loopback import Reply, html, prose
from tests.projects import configure, harvest

BREAD = [
    "Sourdough bread rises with a starter of flour and water. Knead the dough, proof the loaf and bake it hot.",
    "Rye bread is baked from a wet dough. The baker lets the loaf ferment overnight for a dark crust.",
    "To bake a baguette, shape the bread dough into a long loaf, let the yeast work, and bake with steam.",
    "Whole wheat flour makes a dense loaf of bread, so bakers add water to the dough and knead it longer.",
    "Focaccia is a flat bread. Its dough of flour, yeast and olive oil is baked until the crust is golden.",
]
FILTERS = ["red", "blue", "big", "small", "new", "old", "oak", "elm"]


def test_the_page_budget_is_exact_and_spans_crawls(site, new_project):
    site.pages = {"/": html("Home", *(f"/{n}" for n in range(60))), "*": lambda request: html(request.path)}
    site.pages |= {f"/{n}": Reply(status=404) for n in range(0, 60, 3)}
    project = new_project(site.url)
    assert len(harvest(project, max_pages=10, per_host=16)) == 10
    assert len(harvest(project, max_pages=25, per_host=16)) == 25
    assert len(site.asked) == len(set(site.asked))


def test_links_from_the_last_page_in_flight_are_followed(site, new_project):
    site.pages = {"/": html("Home", "/slow"), "/slow": lambda _: time.sleep(0.5) or html("Slow", "/late")}
    site.pages["/late"] = html("Late")
    assert new_project(site.url).crawl(per_host=4).fetched == 3


def test_depth_counts_links_but_not_a_lists_next_page(site, new_project):
    site.pages = {f"/{n}": html(f"Depth {n}", f"/{n + 1}", "/list1") for n in range(5)}
    site.pages |= {f"/list{n}": html(f"List {n}", head=f'<link rel=next href="/list{n + 1}">') for n in range(1, 6)}
    project = new_project(site.url + "/0")
    assert harvest(project, max_depth=2) == {"/0", "/1", "/2", *(f"/list{n}" for n in range(1, 6))}
    assert project.why(site.url + "/3").reason == "too deep"
    assert project.crawl(max_depth=3).new_pages == 1


def test_every_page_of_a_seed_list_has_its_items_at_depth_one_but_chapters_count(site, new_project):
    site.pages = {"*": lambda request: html(request.path, "/deeper")}
    site.pages |= {f"/list{n}": html(f"L{n}", f"/item{n}", head=f'<link rel=next href="/list{n + 1}">') for n in (1, 2)}
    site.pages |= {f"/{a}": html(a, head=f'<link rel=next href="/{b}">') for a, b in ("ab", "bc", "cd")}
    site.pages["/list3"] = html("L3", "/item3")
    new_project(site.url + "/list1", site.url + "/a").crawl(max_depth=1)
    assert sorted(site.asked) == ["/a", "/b", "/item1", "/item2", "/item3", "/list1", "/list2", "/list3"]


def test_a_short_cut_that_is_found_late_still_counts(new_site, new_project):
    chain = new_site({f"/{n}": html(f"Depth {n}", f"/{n + 1}") for n in range(9)})
    project = new_project(chain.url + "/0")

    def late(request):
        while project.why(chain.url + "/4").reason != "too deep" and not request.server.closing.wait(0.05):
            pass
        return html("Short cut", chain.url + "/2")

    configure(project, seeds=[chain.url + "/0", new_site({"/": late}).url])
    project.crawl(max_depth=3)
    assert chain.asked == ["/0", "/1", "/2", "/3", "/4"]


def test_time_ends_a_crawl_that_would_go_on(site, new_project):
    site.pages = {"/": html("Home", "/stall"), "/stall": lambda request: request.server.closing.wait() and None}
    project = new_project(site.url)
    assert project.crawl(max_time=4).fetched == 1
    assert project.status().waiting == 1


def test_a_growing_path_ends_and_is_named(site, new_project):
    site.pages["*"] = lambda request: html("Welcome", "a/b/", "www.example.net/x/", request.path + "/")
    site.pages |= {"/": html("Home", "/docs/api/docs/", "/maze/"), "/docs/api/docs/": html("Honest")}
    project = new_project(site.url, crawl={"trap_patience": 40})
    assert "/docs/api/docs/" in harvest(project, per_host=4)
    assert len(site.asked) < 150
    assert project.status().skipped["trap"]


def test_endless_queries_stop_and_real_pages_do_not(site, new_project):
    def month(request):
        year, number = divmod(int(request.path.split("=")[1]), 12)
        title = f"Events in {calendar.month_name[number + 1]} {year}"
        head = f'<link rel=next href="/calendar?month={year * 12 + number + 1}">'
        return html(title, text="Nothing is planned.", head=head)

    def shop(request):
        chosen = [name for name, _ in parse_qsl(urlsplit(request.path).query)]
        path = request.path + ("&" if chosen else "?")
        links = [f"{path}{name}=on" for name in FILTERS if name not in chosen]
        return html("Shop " + " ".join(chosen), *links, text=prose("shop"))

    def listing(request):
        page = int(request.path.split("=")[1])
        items = [f"/item/{page * 3 + n}" for n in range(3)]
        return html(f"List {page}", *items, text="Items", head=f'<link rel=next href="/list?page={min(page + 1, 29)}">')

    def answer(request):
        kind = request.path[1:].partition("?")[0].partition("/")[0]
        return {
            "calendar": month,
            "shop": shop,
            "list": listing,
            "echo": lambda _: html("Search", request.path + "&q=", text=f"No results for {request.path}"),
            "item": lambda _: html(f"Item {request.path[6:]}", text="In stock."),
            "article": lambda _: html(request.path),
        }[kind](request)

    articles = [f"/article/{n}" for n in range(20)]
    site.pages = {
        "/": html("Home", "/calendar?month=24300", "/shop", "/echo?q=", "/list?page=0", *articles),
        "*": answer,
    }
    new_project(site.url, crawl={"trap_patience": 35, "max_depth": 1000}).crawl(per_host=4)
    assert {*articles, *(f"/list?page={n}" for n in range(30)), *(f"/item/{n}" for n in range(90))} <= set(site.asked)
    for trap in ("/calendar", "/shop", "/echo"):
        assert 30 < sum(target.startswith(trap) for target in site.asked) < 140


@pytest.mark.parametrize(("tolerance", "reached"), [(2, True), (1, False)])
def test_the_crawl_crosses_off_topic_pages_within_the_tolerance(site, new_project, tolerance, reached):
    lessons = {f"/bread{n}": html(f"Baking bread, part {n}", text=text) for n, text in enumerate(BREAD)}
    site.pages = lessons | {
        "/": '<a href="/tax">one</a>',
        "/tax": html(
            "Income tax", "/cars", text="Taxpayers file a return with the revenue office to claim deductions."
        ),
        "/cars": html("Car engines", *lessons, text="A diesel engine drives the gearbox, the axle and the wheels."),
    }
    project = new_project(site.url, topics=[{"description": "baking bread"}], crawl={"tolerance": tolerance})
    if reached:
        assert harvest(project) == set(lessons)
        assert project.why(site.url + "/cars").reason == "off topic"
        assert project.why(site.url + "/bread0").path == tuple(site.url + p for p in ("/", "/tax", "/cars", "/bread0"))
    else:
        assert project.crawl().fetched == 3
        assert project.why(site.url + "/bread0").reason == "too far off topic"


def test_a_page_that_takes_too_long_to_parse_costs_only_itself(site, new_project):
    site.pages = {"/": html("Home", "/huge", "/after"), "/after": html("After")}
    site.pages["/huge"] = "<p><a href=a>a</a> b" * 330_000
    project = new_project(site.url, archive={"parse_timeout": 0.5})
    assert project.crawl().fetched == 2
    assert project.why(site.url + "/huge").reason == "unreadable"


def test_an_unknown_strategy_lists_the_known(site, new_project):
    with pytest.raises(UsageError, match="breadth-first"):
        new_project(site.url).crawl(strategy="random")
