from random import Random

import numpy as np
import pytest

from gleanery.graph.rank import time_weight
from gleanery.strategies import e_otie, opic
from gleanery.strategies.e_otie import day_of
from gleanery.strategies.otie import divide
from tests.strategies.visits import NOW, TODAY, keys, link, priorities, ranked, start, url, visit


def total(focus):
    return focus.strategy.cash.sum() + focus.strategy.virtual_cash


def wander(focus, pages, **fields):
    random = Random(0)
    visit(focus, "seed", "grammar", "0", "1", "2", **fields)
    for number in range(pages):
        links = [link(str(n), random.choice(["grammar", "more"])) for n in random.sample(range(3 * pages), 5)]
        if number % 7:
            visit(focus, str(number), random.choice(["grammar", "football"]), *links, **fields)
        else:
            focus.drop(int(keys(str(number))[0]))


def test_opic_shares_cash_equally_ignoring_self_links_and_repeats():
    focus = start("opic")
    visit(focus, "seed", "", "a", "b", "a", "seed")
    assert priorities(focus, "a", "b") == pytest.approx([1 / 3, 1 / 3])
    assert focus.strategy.virtual_cash == pytest.approx(1 / 3)


@pytest.mark.parametrize("strategy", ["opic", "otie", "e-otie"])
def test_cash_stays_one_though_urls_fail_and_are_forgotten(strategy, monkeypatch):
    monkeypatch.setattr(opic, "CAPACITY", 64)
    monkeypatch.setattr(e_otie, "CAPACITY", 64)
    monkeypatch.setattr(opic, "MOST_STORED_LINKS", 50)
    wander(focus := start(strategy), 100)
    assert total(focus) == pytest.approx(1)
    assert np.isnan(priorities(focus, *map(str, range(300)))).sum() >= 300 - 64


def test_importance_sums_to_one_and_favours_the_well_linked():
    focus = start("opic")
    visit(focus, "seed", "", "a", "b", "c")
    visit(focus, "a", "", "c")
    visit(focus, "a", "", "c", at=NOW + 2 * opic.WINDOW)
    importance = focus.strategy.importance(keys("seed", "a", "b", "c"))
    assert importance.sum() == pytest.approx(1)
    assert importance[3] > importance[2]


def test_otie_divides_cash_by_promise():
    assert divide(0.1, np.array([0.6, 0.2])).tolist() == pytest.approx([0.6375, 0.2125])
    assert divide(0, np.array([1.0])).tolist() == pytest.approx([0.085])


def test_otie_follows_relevant_pages_and_anchors():
    focus = start("otie")
    visit(focus, "seed", "grammar", "on", "off")
    visit(focus, "on", "grammar", link("best", "grammar"), "plain")
    visit(focus, "off", "football", "worst", "other")
    assert ranked(focus, "best", "plain")
    assert ranked(focus, "best", "worst")


def test_cash_does_not_strand_on_a_fetched_page():
    focus = start("otie")
    visit(focus, "seed", "grammar", "a", "b")
    [before] = priorities(focus, "b")
    visit(focus, "a", "grammar", link("seed", "grammar"))
    visit(focus, "b", "grammar", "seed", "c")
    assert priorities(focus, "c")[0] > before / 2


def test_time_weight():
    assert time_weight(np.array([0, 30, 1e6, np.nan, -2])).tolist() == pytest.approx([1, 0.6, 0.2, 0.6, 0.6])


def test_dates_in_urls():
    assert day_of("https://a.example/1970/02/03/story") == day_of("1970-02-03") == 33
    assert day_of("https://a.example/1970/02/") == 31
    assert np.isnan([day_of("https://a.example/2020/13/"), day_of("https://a.example/item/120201")]).all()


def test_e_otie_prefers_what_a_sitemap_or_a_url_shows_to_be_new():
    focus = start("e-otie")
    focus.hint(int(keys("new")[0]), url("new"), TODAY)
    visit(focus, "seed", "grammar", "2019/03/old", "undated", "new")
    assert ranked(focus, "new", "undated", "2019/03/old")


def test_e_otie_is_otie_when_every_page_is_new():
    plain, timed, names = start("otie"), start("e-otie"), list(map(str, range(90)))
    for focus in (plain, timed):
        for name in names:
            focus.hint(int(keys(name)[0]), url(name), TODAY)
        wander(focus, 30, date=TODAY)
    assert priorities(timed, *names) == pytest.approx(priorities(plain, *names))
