"""The pages, in Chromium."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests import loopback
from tests.consoles import words
from tests.projects import configure, harvest
from tests.services import wait_for

MARKUP = '<b>x</b> & "y"'
PATHS = ["/", "/?q=zebra", "/?q=qqqqzz", "/browse", "/cached?url=https://example.net/markup", "/embed", "/docs"]


@pytest.fixture
def visit(browser, client):
    def open_page(path, **options):
        page = browser.new_page(base_url=str(client.base_url), **options)
        page.goto(path)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


def tally(page):
    return expect(page.get_by_role("heading", level=1))


def test_searching_filtering_and_paging_need_no_script(visit):
    page = visit("/", java_script_enabled=False)
    filters = page.get_by_role("complementary", name="Filters")

    page.get_by_role("searchbox", name="Search", exact=True).fill("grammar")
    page.keyboard.press("Enter")
    tally(page).to_contain_text("30 results")

    filters.get_by_role("link", name="Beginner 10").click()
    filters.get_by_role("link", name="Advanced 10").click()
    tally(page).to_contain_text("20 results")
    expect(filters.get_by_role("link", name="Advanced 10")).to_be_focused()

    first_page = page.locator(".hit h2").all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("link", name="Page 2")).to_have_attribute("aria-current", "page")
    assert len({*first_page, *page.locator(".hit h2").all_inner_texts()}) == 20

    page.get_by_role("link", name="Remove Level: Advanced").click()
    page.get_by_label("Search within results").fill("irregular")
    page.keyboard.press("Enter")
    tally(page).to_contain_text("5 results")

    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.get_by_role("link", name="Remove Within: grammar")).to_be_visible()


def test_results_follow_the_keys_and_only_the_settled_search_is_logged(visit, copy, serve):
    page = visit(f"{serve(copy).base_url}?filter=level:Beginner")
    for typed, found in [("plural", "5 results for plural"), (" n6", "for plural n6")]:
        page.get_by_role("combobox").press_sequentially(typed)
        tally(page).to_contain_text(found)
    expect(page.get_by_role("combobox")).to_be_focused()
    page.get_by_role("link", name="Cached text").first.click()

    def logged():
        return [search.text for search in copy.traffic().searches() if search.text.startswith("plural")]

    assert wait_for(logged) == ["plural n6"]
    page.go_back()
    tally(page).to_contain_text("for plural n6")


def test_a_chosen_value_is_never_folded_away(client):
    last = client.get("/api/search?q=grammar").json()["facets"]["unit"][-1]["value"]
    panel = client.get("/", params={"q": "grammar", "filter": f"unit:{last}"}).text.partition(">Unit</summary>")[2]

    assert f"<bdi>{last}</bdi>" in panel.partition('class="more"')[0]


def test_the_page_says_what_it_could_not_use(client):
    assert "There is no parameter 'srot'" in words(client.get("/?q=zebra&srot=date").text)
    assert '"/?q=zebra">Search for the words alone' in client.get("/?q=zebra&filter=gone:x").text
    reversed_dates = words(client.get("/?q=zebra&since=2024-03&until=2023").text)
    assert "Search from 2023 to Mar 2024" in reversed_dates and "spelling" not in reversed_dates


def test_the_feed_and_the_embedded_box_keep_all_that_was_chosen(client):
    chosen = "q=verbs&filter=level:Beginner&within=grammar&since=2020&until=2030&order=newest"
    page = html.unescape(client.get(f"/?{chosen}&offset=10").text)
    form = html.unescape(client.get(f"/embed?{chosen}").text).partition("<pre")[2]

    assert re.findall(r'<a href="/(?:feed|embed)\?(.*?)"', page) == [chosen] * 2
    assert "&".join(map("=".join, re.findall(r'name="(\w+)" value="(.*?)"', form))) == chosen


def test_a_long_list_of_values_can_be_searched_on_a_phone(visit):
    page = visit("/?q=grammar", java_script_enabled=False, viewport={"width": 360, "height": 700})

    page.get_by_text("Filters", exact=True).click()
    page.get_by_text("More values of Unit").click()
    page.get_by_label("Find a value of Unit").fill("14")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("find=14"))
    page.get_by_role("link", name="Unit 14 2").click()

    expect(page.locator(".hit h2")).to_have_text([re.compile("Grammar lesson 2[89]")] * 2)


def test_suggestions_work_by_keyboard(visit):
    page = visit("/browse")

    page.keyboard.type("/irreg")
    suggestion = page.get_by_role("option").first.inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    assert suggestion.startswith("irregular")
    tally(page).to_contain_text(f"results for {suggestion}")


def test_text_from_pages_and_visitors_stays_text(visit):
    page = visit("/")
    page.get_by_role("combobox").fill(f"zebra {MARKUP}")
    page.keyboard.press("Enter")

    tally(page).to_contain_text(f"zebra {MARKUP}")
    expect(page.get_by_role("combobox")).to_have_value(f"zebra {MARKUP}")
    expect(page.locator(".hit h2").first).to_have_text(f"Zebra {MARKUP}")
    expect(page.locator(".snippet").first).to_contain_text(MARKUP)

    page.get_by_role("link", name="Cached text").first.click()
    expect(page.get_by_role("article")).to_contain_text(MARKUP)
    assert page.title() == f"Zebra {MARKUP} – Gleanery"


def test_every_filter_link_selects_its_own_value(client):
    panel = client.get("/?q=gadget&facet=kind").text
    choices = re.findall(r'class="choice" href="([^"]+kind[^"]+)".*?<bdi>(.*?)</bdi>', panel, re.DOTALL)

    assert len(choices) == 9
    for href, value in choices:
        [hit] = client.get("/api/search" + html.unescape(href)[1:]).json()["hits"]
        assert hit["facets"]["kind"] == [html.unescape(value)]


def test_dead_ends_offer_a_way_on(visit):
    page = visit("/?q=zebra&filter=level:Beginner")
    page.get_by_role("link", name="Search again without filters").click()
    tally(page).to_contain_text("1 result for")

    page.goto("/?q=irregulr")
    tally(page).to_contain_text("results for irregular")


def test_pages_fit_a_phone_load_nothing_from_outside_and_log_no_error(visit, client):
    page = visit("/", viewport={"width": 320, "height": 600})
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))

    for path in PATHS:
        assert page.goto(path).ok
        assert page.locator("html").evaluate("root => root.scrollWidth") <= 320, path

    assert errors == []
    assert all(url.startswith(str(client.base_url)) for url in requested)


def test_the_embedded_box_shows_results_in_place_only_for_a_listed_site(visit, copy, serve, tmp_path):
    page = visit(f"{serve(copy).base_url}embed")
    (tmp_path / "index.html").write_text("\n".join(page.locator("pre").all_inner_texts()))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other_site:
        Thread(target=other_site.serve_forever, args=[0.05], daemon=True).start()
        origin = f"http://127.0.0.1:{other_site.server_port}"

        def search_there():
            page.goto(origin)
            page.get_by_role("searchbox").fill("zebra")
            page.keyboard.press("Enter")

        search_there()
        tally(page).to_contain_text("1 result for zebra")

        configure(copy, serve={"cors_origins": [origin]})
        search_there()
        expect(page.locator(".gleanery-results li a")).to_have_text(f"Zebra {MARKUP}")

        held = []
        page.route("**/search?q=gadget", held.append)
        for typed in ("gadget", "irregulr"):
            page.get_by_role("searchbox").fill(typed)
            with page.expect_event("requestfailed") if held else page.expect_request("**/search?q=gadget"):
                page.keyboard.press("Enter")
            wait_for(lambda: page.title() is not None and held)
        expect(page.locator(".gleanery-note")).to_contain_text("Showing results for “irregular”")
        other_site.shutdown()


def test_a_hit_shows_its_date_its_copies_and_that_it_is_stale(visit, serve, new_project, site):
    owls = loopback.html("Owls", head='<meta property="article:published_time" content="2024-03-01">')
    site.pages = {"/": loopback.html("Home", "/owls", "/owls-again"), "/owls": owls, "/owls-again": owls}
    project = new_project(site.url + "/")

    def crawl_into_an_outage():
        project.crawl()
        site.pages["/owls"] = site.pages["/owls-again"] = loopback.Reply(status=500)
        harvest(project, refresh=True)

    with ThreadPoolExecutor() as pool:  # Playwright's event loop holds this thread
        pool.submit(crawl_into_an_outage).result()
    page = visit(f"{serve(project).base_url}?q=owls")
    hit = page.locator(".hit", has_text="1 Mar 2024")

    expect(hit).to_contain_text("May be out of date")
    hit.get_by_text("1 similar page").click()
    expect(hit.get_by_role("link", name="/owls-again")).to_be_visible()

    page.get_by_text("Date range").click()
    page.get_by_label("From").fill("2024-03-02")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Remove Since: 2024-03-02").wait_for()
    expect(hit).to_have_count(0)
