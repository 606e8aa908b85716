import random

import pytest

from gleanery.duplicates.groups import group
from gleanery.duplicates.sketches import MAX_CHARACTERS, sketch
from gleanery.records import Page


def prose(seed, words=300):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("abcdefghij", k=6)) for _ in range(words))


def chinese(seed):
    rng = random.Random(seed)
    return "".join(chr(rng.randrange(0x4E00, 0x5000)) for _ in range(300))


def page(path, text, title="A title", host="example.org", **fields):
    return Page(f"https://{host}{path}", title, text, **fields)


def merges(pages, spam=None):
    """Each copy's URL, less the usual host, and the URL of the page kept for it."""
    urls = [page.url for page in pages]
    canonicals = [urls.index(page.canonical) if page.canonical else -1 for page in pages]
    kept, _ = group(urls, [sketch(page) for page in pages], canonicals, lambda number: pages[number].text, spam)
    names = [url.removeprefix("https://example.org") for url in urls]
    return {names[copy]: names[original] for copy, original in enumerate(kept) if copy != original}


ARTICLE = prose("article")


def test_the_natural_address_is_kept_whatever_the_order():
    pages = [
        page("/news/rye-bread", f"{ARTICLE} 10:15"),
        page("/print/7", f"{ARTICLE} printed today", "Printer-friendly page"),
        page("/n?id=7", ARTICLE),
        page("/archive/news/rye-bread", f"{ARTICLE} 11:40", "Another site's name", "example.net"),
    ]
    for seed in range(5):
        random.Random(seed).shuffle(pages)
        assert list(merges(pages).values()) == ["/news/rye-bread"] * 3


def test_the_target_of_a_canonical_link_is_kept_even_with_another_title():
    target = "https://example.org/shop/shirts/oxford"
    pages = [page("/red", ARTICLE, "Red shirt", canonical=target), page("/shop/shirts/oxford", ARTICLE, "Oxford shirt")]
    assert merges(pages) == {"/red": "/shop/shirts/oxford"}


def test_a_canonical_link_cannot_merge_different_texts():
    articles = [page(f"/{number}", prose(number), canonical="https://example.org/") for number in range(10)]
    assert merges([page("/", ARTICLE), *articles]) == {}


def test_pages_that_name_each_other_leave_one():
    pages = [page(f"/{name}", ARTICLE, canonical=f"https://example.org/{other}") for name, other in ("ba", "ab")]
    assert merges(pages) == {"/b": "/a"}


def test_an_honest_page_is_kept_before_its_spammed_copy():
    assert merges([page("/a", ARTICLE), page("/longer", ARTICLE)], spam=[0.6, 0]) == {"/a": "/longer"}


def test_pages_with_a_passage_of_their_own_survive_a_shared_template():
    template = prose("legal", 800)
    pages = [page(f"/{number}", f"{prose(number, 80)}\n{template}") for number in range(50)]
    assert merges([page("/", template), *pages, page("/7?ref=x", pages[7].text)]) == {"/7?ref=x": "/7"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Red shirt", ARTICLE), ("Blue shirt", ARTICLE)),
        (("Kettle", f"The Kettle {ARTICLE}"), ("Kettle Pro", f"The Kettle Pro {ARTICLE}")),
        (("Lesson", "Coming soon"), ("Lesson 2", "Coming soon")),
        (("Untitled", f"{prose(1, 40)} T01"), ("Untitled", f"{prose(1, 40)} T02")),
    ],
)
def test_variants_and_short_records_are_not_copies(first, second):
    assert merges([page("/1", first[1], first[0]), page("/2", second[1], second[0])]) == {}


def test_a_barely_translated_edition_gives_way_to_its_original():
    pages = [
        page("/de/boot.html", f"{prose(1, 30)} {ARTICLE}", "Starten"),
        page("/en-US/boot.html", ARTICLE, "Booting"),
    ]
    assert merges(pages) == {"/de/boot.html": "/en-US/boot.html"}


@pytest.mark.parametrize(
    "best_first",
    [
        ["stable", "2.10", "2.4", "1.9", "dev"],
        ["v10", "v9.1", "v9"],
        ["3.x", "3.12.1", "3.12", "3.13rc1"],
        ["16", "9.6", "devel"],
        ["tool-1.10", "tool-1.9"],
    ],
)
def test_the_newest_release_of_a_page_is_kept(best_first):
    for start in range(len(best_first) - 1):
        paths = [f"/docs/{version}/retry" for version in best_first[start:]]
        assert set(merges([page(path, ARTICLE) for path in reversed(paths)]).values()) == {paths[0]}


def test_distinct_records_are_not_copies():
    def record(path, text, **facets):
        return page(path, text, "Study", facets=facets, is_record=True)

    short = [record(f"/{number}", "Graphite on paper") for number in range(2)]
    long = [record(f"/{year}", ARTICLE, year=(year,)) for year in ("1820", "1821")]
    assert merges([*short, *long, record("/1820?print=1", ARTICLE, year=("1820",))]) == {"/1820?print=1": "/1820"}


def test_pages_with_little_or_no_text_are_not_merged():
    pages = []
    for number in range(10):
        pages += [
            page(f"/empty/{number}", ""),
            page(f"/script/{number}", "Loading", needs_script=True),
            page(f"/short/{number}", prose(number, 5)),
            page(f"/photo/{number}", "Back to the gallery", description=prose(number, 3)),
            page(f"/chinese/{number}", chinese(number)),
        ]
    assert merges(pages) == {}


def test_equal_short_pages_are_merged():
    assert merges([page("/index.html", "Welcome"), page("/", "Welcome")]) == {"/index.html": "/"}


def test_a_short_text_has_near_copies_on_other_hosts():
    text = prose(1, 40)
    pages = [page("/a", text), page("/a", f"{text} 10:15", host="mirror.example.net")]
    assert merges(pages) == {"https://mirror.example.net/a": "/a"}


def test_text_without_spaces_has_near_copies():
    assert merges([page("/a", chinese(1)), page("/b", f"{chinese(1)[:150]}茶{chinese(1)[150:]}")]) == {"/b": "/a"}


def test_huge_pages_merge_only_when_equal():
    huge = ARTICLE * (MAX_CHARACTERS // len(ARTICLE) + 1)
    assert merges([page("/a", huge), page("/b", huge), page("/c", f"{huge} more")]) == {"/b": "/a"}


def test_likeness_does_not_chain():
    words, pages = ARTICLE.split(), []
    for step in range(20):
        words[step * 8 : step * 8 + 8] = prose(step, 8).split()
        pages.append(page("/", " ".join(words), host=f"site{step:02}.example"))
    urls = [page.url for page in pages]
    kept, similarity = group(urls, [sketch(page) for page in pages], [-1] * 20, lambda number: pages[number].text)
    assert kept[0] == kept[1] != kept[-1]
    assert (kept[kept] == kept).all()
    assert 0.8 <= similarity.min() < similarity[1] < 1


def test_reading_stays_in_proportion_to_the_pages_and_skips_unique_ones():
    texts = [prose("unique"), *(f"{prose(number, 30)} {ARTICLE}" for number in range(500))]
    pages = [page(f"/{number}", text) for number, text in enumerate(texts)]
    read = []
    group([p.url for p in pages], [sketch(p) for p in pages], [-1] * len(pages), lambda n: read.append(n) or texts[n])
    assert 0 not in read
    assert len(read) <= 4 * len(pages)
