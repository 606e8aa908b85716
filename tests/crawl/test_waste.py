"""Links that would do harm, or spend the budget on nothing."""

import pytest

from tests.loopback import html, prose
from tests.projects import harvest

pytestmark = pytest.mark.usefixtures("inline_workers")


def nofollow(*targets):
    return "".join(f'<a rel="nofollow" href="{target}">link</a>' for target in targets)


def test_actions_are_never_requested_and_other_nofollow_links_come_last(site, new_project):
    marked = nofollow("/guest", "/b", "/wiki?do=revisions", "/docs/delete") + '<a data-method="post" href="/x">x</a>'
    site.pages = {"/": marked + html("Home", "/?add-to-cart=7", "/a"), "*": lambda request: html(request.path)}
    site.pages |= {"/a": html("A", "/c"), "/c": html("C", "/b", "/docs/delete")}
    project = new_project(site.url, crawl={"delay": 0.1})
    project.crawl(max_pages=1)
    for pages in (2, 3, 5, 99):
        project.crawl(max_pages=pages)
    assert [*site.asked[:3], *sorted(site.asked[3:5]), *site.asked[5:]] == [
        "/",
        "/a",
        "/c",
        "/b",
        "/docs/delete",
        "/guest",
    ]
    assert project.why(site.url + "/?add-to-cart=7").reason == "action link"
    project.crawl(max_depth=5)
    assert project.status().skipped == {"action link": 3}


def shop(lists, items, address):
    """Each list shows more items than the one before, and hands its own state on to them."""

    def answer(request):
        path, _, query = request.path.partition("?")
        fields = dict(pair.split("=") for pair in query.split("&") if pair)
        if path == "/list":
            first = int(fields["from"]) * items // lists
            onward = [address.format(n, query) for n in range(first + items // lists)]
            return html(f"List {query}", *onward, f"/list?from={min(int(fields['from']) + 1, lists - 1)}")
        return html(f"Item {fields.get('id', path)}", f"/list?from={fields['from']}")

    return {"*": answer}


@pytest.mark.parametrize("address", ["/items/no-{}?{}", "/item?id={}&{}"])
def test_an_item_is_not_fetched_under_every_lists_state(site, new_project, address):
    site.pages = shop(10, 60, address)
    project = new_project(site.url + "/list?from=0")
    assert len(harvest(project, max_pages=85)) == 70


def test_repeats_are_skipped_once_they_are_certain(site, new_project):
    site.pages = shop(10, 60, "/items/no-{}?{}")
    project = new_project(site.url + "/list?from=0", crawl={"trap_patience": 15})
    assert project.crawl().fetched < 120  # of 340 URLs
    assert project.status().skipped["same page"] > 200


def test_a_parameter_that_only_sometimes_matters_loses_no_page(site, new_project):
    def answer(request):
        path, _, query = request.path.partition("?")
        is_translated = query == "lang=de" and int(path[6:]) % 5 == 4
        return html(path, text=prose((path, is_translated)))

    site.pages = {
        "/": html("Home", *(f"/docs/{n}?lang={lang}" for n in range(40) for lang in ("en", "de"))),
        "*": answer,
    }
    assert len(harvest(new_project(site.url, crawl={"trap_patience": 15}))) == 1 + 40 + 8


def test_translations_that_only_the_head_names_are_fetched(site, new_project):
    site.pages = {"/": html("Shop", head='<link rel="alternate" hreflang="de" href="/de/">'), "/de/": html("Laden")}
    assert harvest(new_project(site.url)) == {"/", "/de/"}
