import signal
import subprocess
import sys
from decimal import Decimal

import pytest

from gleanery.errors import GleaneryError, UsageError
from gleanery.sponsors.agency import Agency
from gleanery.sponsors.impressions import LIFETIME
from gleanery.sponsors.ledger import DAY
from gleanery.sponsors.money import to_cents

SHOP = "https://shop.example/"
CLICKER = """
import itertools, os, pathlib, sys
from gleanery.sponsors.agency import Agency
agency = Agency(pathlib.Path(sys.argv[1]), lambda: "key")
print(flush=True)
tokens = sys.stdin.readline().split()
for number, token in enumerate(tokens):
    agency.click(token, f"{os.getpid()} {number}")
    print(flush=True)
"""


class Clock:
    now = 1000.0 * DAY

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "sponsors.sqlite"


@pytest.fixture
def agency(ledger, clock):
    return Agency(ledger, lambda: "key", clock)


def token(agency, search="tea"):
    return agency.links(search)[0].click_url.removeprefix("/click/")


def titles(agency, search):
    return [link.title for link in agency.links(search)]


def clickers(ledger, batches):
    """Processes that all start on their tokens at once, and print a line for each."""
    command, pipes = [sys.executable, "-c", CLICKER, ledger], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen(command, text=True, **pipes) for _ in batches]
    for process in processes:
        process.stdout.readline()
    for process, tokens in zip(processes, batches, strict=True):
        print(*tokens, file=process.stdin, flush=True)
    return processes


@pytest.mark.parametrize(
    ("amount", "cents"),
    [("0.50", 50), ("0,50", 50), (".5", 50), ("0.29", 29), (" 10 ", 1000), (7, 700), (Decimal("19.99"), 1999)],
)
def test_amounts_are_exact(amount, cents):
    assert to_cents(amount, "bid") == cents


@pytest.mark.parametrize("amount", ["1e3", "1,000", "1.000", "0.005", "-1", "0", "nan", "", "$5", "1_0", "9" * 10])
def test_doubtful_amounts_are_refused(amount):
    with pytest.raises(UsageError, match="The bid"):
        to_cents(amount, "bid")


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "javascript:alert(1)"},
        {"url": "ftp://shop.example/"},
        {"url": "https://me:secret@shop.example/"},
        {"url": "https://shop.example/\r\nSet-Cookie: a"},
        {"keywords": []},
        {"keywords": ["?!"]},
        {"keywords": ["tea, coffee"]},
        {"title": " "},
        {"title": "x" * 121},
        {"budget": "0.49"},
    ],
)
def test_a_wrong_order_makes_no_ledger(agency, ledger, wrong):
    with pytest.raises(UsageError):
        agency.add(**{"keywords": "tea", "title": "Tea", "url": SHOP, "bid": "0.50", "budget": 10} | wrong)
    assert not ledger.exists()


def test_the_sponsors_url_keeps_its_campaign_and_fragment(agency):
    account = agency.add("tea", "Tea", "shop.example/thé?utm_source=us#top", 1, 1)
    assert account.url == "https://shop.example/th%C3%A9?utm_source=us#top"


def test_a_keyword_needs_all_its_words(agency):
    agency.add(["green tea", "Café", "绿茶"], "Drinks", SHOP, 1, 10)
    assert all(titles(agency, search) for search in ["TEA, green or black", "cafe", "绿茶的价格"])
    assert not any(titles(agency, search) for search in ["tea", "green", "cafeteria", ""])


def test_the_three_highest_bids_show_with_one_link_for_each_url(agency):
    for title, path, bid in [("a", 1, 1), ("b", 2, 3), ("c", 2, 5), ("d", 3, 2), ("e", 4, 2), ("f", 5, 2)]:
        agency.add("tea", title, f"{SHOP}{path}", bid, 10)
    assert titles(agency, "tea") == ["c", "d", "e"]


def test_a_visitor_is_billed_once_for_each_advert_and_day(agency, clock):
    agency.add("tea", "Tea", SHOP, "0.10", 10)
    agency.add("cups", "Cups", SHOP, "0.10", 10)
    for _ in range(100):
        assert agency.click(token(agency), "192.0.2.1") == SHOP
    agency.click(token(agency, "cups"), "192.0.2.1")
    agency.click(token(agency), "192.0.2.2")
    clock.now += DAY
    agency.click(token(agency), "192.0.2.1")
    tea, cups = agency.report()
    assert (tea.clicks, tea.spent, tea.rejected, cups.clicks) == (3, Decimal("0.30"), {"same visitor": 99}, 1)


def test_replayed_expired_and_forged_tokens_are_not_billed(agency, ledger, clock):
    agency.add("tea", "Tea", SHOP, 1, 10)
    agency.add("cups", "Cups", SHOP, 1, 10)
    used, late = token(agency), token(agency)
    assert agency.click(used, "a") == SHOP
    assert agency.click("2" + late[1:], "b") is None
    assert agency.click(token(Agency(ledger, lambda: "another key", clock)), "c") is None
    assert agency.click("nonsense é", "d") is None
    clock.now += LIFETIME - 1
    assert agency.click(used, "e") == SHOP
    clock.now += 1
    assert agency.click(late, "f") == SHOP
    clock.now += 2 * DAY
    assert agency.click(used, "g") == SHOP
    tea, cups = agency.report()
    assert (tea.clicks, tea.rejected) == (1, {"forged": 1, "replayed": 1, "expired": 2})
    assert (cups.clicks, cups.rejected) == (0, {"forged": 1})


def test_an_advert_rests_when_it_cannot_pay_for_a_click(agency):
    agency.add("tea", "Tea", SHOP, "0.60", 1)
    first, second = token(agency), token(agency)
    assert agency.click(first, "a") == agency.click(second, "b") == SHOP
    [account] = agency.report()
    assert (account.status, account.spent, account.rejected) == ("budget spent", Decimal("0.60"), {"budget spent": 1})
    assert not agency.links("tea")
    assert agency.top_up(account.id, "0.20").status == "active"
    assert agency.links("tea")


def test_removal_closes_the_links_and_keeps_the_account(agency):
    advert = agency.add("tea", "Tea", SHOP, 1, 10).id
    agency.click(token(agency), "a")
    shown = token(agency)
    assert agency.remove(advert).spent == 1
    assert not agency.links("tea")
    assert agency.click(shown, "b") is None
    with pytest.raises(UsageError, match="no advert 9"):
        agency.remove(9)


def test_racing_processes_never_overspend_or_share_a_token(ledger):
    agency = Agency(ledger, lambda: "key")
    agency.add("tea", "Tea", SHOP, "0.07", 1)
    agency.add("cups", "Cups", SHOP, "0.07", 100)
    shared = [token(agency, "cups") for _ in range(15)]
    for process in clickers(ledger, [[*shared, *(token(agency) for _ in range(15))] for _ in range(3)]):
        process.communicate()
        assert process.returncode == 0
    tea, cups = agency.report()
    assert (tea.clicks, tea.spent, tea.rejected) == (14, Decimal("0.98"), {"budget spent": 31})
    assert (cups.clicks, cups.rejected) == (15, {"replayed": 30})


def test_a_kill_loses_no_settled_click_and_bills_none_twice(ledger):
    agency = Agency(ledger, lambda: "key")
    agency.add("tea", "Tea", SHOP, "0.01", 100)
    tokens = [token(agency) for _ in range(100)]
    [process] = clickers(ledger, [tokens])
    for _ in range(10):
        process.stdout.readline()
    process.kill()
    settled = 10 + process.stdout.read().count("\n")
    assert process.wait() in (-signal.SIGKILL, 0)
    assert settled <= agency.report()[0].clicks <= settled + 1
    for number, each in enumerate(tokens):
        agency.click(each, f"another {number}")
    assert agency.report()[0].spent == 1


def test_a_damaged_ledger_is_reported_and_stops_no_search(agency, ledger):
    ledger.write_bytes(b"not a database" * 100)
    assert agency.links("tea") == []
    with pytest.raises(GleaneryError, match="ledger"):
        agency.report()
