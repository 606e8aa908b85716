import pytest

from gleanery import urls
from gleanery.facets.guide import Advice, Guide
from tests.facets.crawling import ORIGIN, article, bullets, crawl, document, mined, page_of, triples
from tests.facets.shops import Shop


@pytest.mark.parametrize(("addresses", "menu"), [("query", "list"), ("numbers", "select"), ("opaque", "list")])
def test_single_filters_and_their_items_come_before_any_combination_or_order(addresses, menu):
    shop = Shop(addresses=addresses, menu=menu, widens=True, size=40)
    pages = crawl(shop, budget=80)
    states = [shop.states.get(urls.target(url), ((), 0, 1)) for url in pages]
    needless = [len(chosen) > 1 or order > 0 for chosen, order, _ in states]
    assert needless == sorted(needless)
    assert triples(mined(dict(list(pages.items())[: needless.index(True)]))) == shop.truth()


def test_thousands_of_tags_do_not_starve_their_items():
    def answer(target):
        if target == "/":
            return document("Tags", bullets((f"/tags/{tag}", f"tag {tag}") for tag in range(2000)))
        tag = target.rpartition("/")[2]
        return (
            document(tag, bullets((f"/{tag}-{each}", "An item") for each in range(3)))
            if "tags" in target
            else article(tag)
        )

    assert sum("/tags/" not in url for url in crawl(answer, budget=200)) > 100


def test_with_a_topic_only_the_lists_whose_items_prove_on_topic_go_first():
    cache = {tag: [f"/{tag}{number}" for number in range(20)] for tag in ("bees", "cars")}
    files = {item: article(item) for items in cache.values() for item in items}
    for tag, items in cache.items():
        files[f"/tag/{tag}"] = document(
            tag, bullets((item, item) for item in items[:10]) + f'<a href="/{tag}-more">Next</a>'
        )
        files[f"/{tag}-more"] = document(tag, bullets((item, item) for item in items[10:]))
    files["/bees"] = article("/bees", '<p>Tags: <a href="/tag/cars">cars</a> <a href="/tag/bees">bees</a></p>')

    guide, first, due = Guide(focused=True), [], ["/bees"]
    for target in due:
        page = page_of(files[target], target)
        advice = guide.advise(page, page.title.startswith("/bees"))
        first = [urls.target(url) for url, advised in advice.items() if advised is Advice.FIRST]
        due += [each for each in first if each not in due]
    assert set(cache["bees"]) <= set(due)
    assert len(set(cache["cars"]) & set(due)) == 2


@pytest.mark.parametrize("heading", ["See also", "Languages", "Compilers by vendor", "Reason:"])
def test_an_article_gets_no_advice(heading):
    links = bullets([("/C", "C"), ("/Go", "Go"), ("/Painting", "Sunrise (1872)")])
    tabs = '<nav><a href="/a?action=edit">Edit</a> <a href="/a?action=history">History</a></nav>'
    page = page_of(article("Compiler", f"<h2>{heading}</h2>{links}{tabs}"), "/a")
    assert Guide(focused=True).advise(page, True) == Guide().advise(page, True) == {}


def test_other_formats_of_a_record_go_last():
    page = page_of(
        article("Row", '<a href="/row.json">json</a> <a href="/row?print=1">print</a> <a href="/b">b</a>'), "/row"
    )
    assert Guide().advise(page, True) == {f"{ORIGIN}/row.json": Advice.LAST, f"{ORIGIN}/row?print=1": Advice.LAST}
