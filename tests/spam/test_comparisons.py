import random
from itertools import permutations

import numpy as np

from gleanery.records import Page
from gleanery.spam.cloaking import cloaking
from gleanery.spam.doorways import doorway
from gleanery.spam.farms import link_farms


def prose(seed):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("abcdefghij", k=6)) for _ in range(100))


def test_a_rich_page_that_redirects_to_something_else_is_a_doorway():
    page = Page("https://example.org/", text=prose(1), refresh="https://example.net/")
    assert doorway(page, prose(2)).rule == "doorway"
    assert doorway(page, f"{prose(1)} {prose(2)}") is None
    assert doorway(page, "") is None


def test_a_notice_of_moving_is_no_doorway():
    assert (
        doorway(Page("https://example.org/", text="We have moved.", refresh="https://example.net/"), prose(1)) is None
    )


def test_cloaking_takes_a_steady_page_that_a_browser_is_not_shown():
    assert cloaking(prose(1), prose(2), prose(1)).rule == "cloaking"
    assert cloaking(prose(1), prose(2), prose(3)) is None
    assert cloaking(prose(1), " ".join(map(prose, range(5))), prose(1)) is None
    assert cloaking(prose(1), "Please accept our cookies", prose(1)) is None


RING = list(permutations(range(10), 2))


def farmed(links, host="site{}.example"):
    pairs = np.array(links, np.int32).reshape(-1, 2)
    parts = [pairs[pairs[:, 0] % 2 == parity].T for parity in (0, 1)]
    return sorted(link_farms([host.format(page) for page in range(40)], np.arange(40), lambda: parts))


def test_a_closed_ring_is_a_farm_but_the_page_that_it_promotes_is_not():
    assert farmed([*RING, *((page, 20) for page in range(10)), (30, 0)]) == list(range(10))


def test_subdomains_of_one_site_are_no_farm():
    assert farmed(RING, "part{}.example.org") == []


def test_sister_sites_that_outsiders_link_to_are_no_farm():
    assert farmed([*RING, *((outsider, page) for outsider in range(20, 25) for page in range(10))]) == []


def test_a_blogroll_among_other_links_is_no_farm():
    assert farmed([*RING, *((page, other) for page in range(10) for other in range(20, 35))]) == []


def test_a_hub_whose_members_link_back_is_no_farm():
    assert farmed([link for member in range(1, 20) for link in ((0, member), (member, 0))]) == []
    assert farmed([]) == []
