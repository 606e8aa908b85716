import random

import numpy as np
import pytest

from gleanery import urls
from gleanery.frontier import crawldb as crawldb_module
from gleanery.frontier import host_queue, queues
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.queues import Frontier
from gleanery.frontier.schedule import RevisitSchedule
from gleanery.frontier.url_record import Tier, Validators


def priority(key):
    return key % 1000 / 1000


def opened(folder):
    crawldb = CrawlDb(folder, RevisitSchedule())
    frontier = Frontier(crawldb, lambda keys: np.array([priority(key) for key in keys.tolist()]))
    frontier.rotate(lambda host: False)
    return crawldb, frontier


def queue(crawldb, frontier, addresses):
    frontier.add([crawldb.discover(urls.key(url), url, "", 1, 0, False) for url in addresses])


def head(frontier, host):
    return frontier.head(host, lambda record: True, fresh=True)


def fetch(crawldb, frontier, host):
    if (record := head(frontier, host)) is None:
        return None
    frontier.take(record)
    crawldb.fetched(record, Validators(), captured_at=1.0)
    frontier.release(record)
    return record.url


@pytest.fixture
def cramped(monkeypatch):
    monkeypatch.setattr(queues, "ROOM_PER_HOST", (7, 7))
    monkeypatch.setattr(queues, "ACTIVE_HOSTS", 8)
    monkeypatch.setattr(crawldb_module, "CACHED", 50)
    monkeypatch.setattr(host_queue, "SPARE_SECONDS", -1)


@pytest.mark.parametrize("seed", range(8))
def test_every_url_comes_out_once_and_best_first_through_spills_and_restarts(tmp_path, cramped, seed):
    dice = random.Random(seed)
    crawldb, frontier = opened(tmp_path)
    waiting, count = {}, 0

    def take_one():
        frontier.rotate(lambda host: False)
        host = dice.choice(sorted(frontier.host_queues))
        url = fetch(crawldb, frontier, host)
        best = max(waiting[host], key=lambda url: priority(urls.key(url)), default=None)
        assert url == best
        waiting[host][:] = [other for other in waiting[host] if other != url]

    for _ in range(400):
        if dice.random() < 0.25 or not any(waiting.values()):
            host = f"host{dice.randrange(20)}.example.org"
            new = [f"http://{host}/{(count := count + 1)}" for _ in range(dice.randint(1, 25))]
            waiting.setdefault(host, []).extend(new)
            queue(crawldb, frontier, new)
        elif dice.random() < 0.03:
            frontier.score_new()
            crawldb.commit()
            crawldb.close()
            crawldb, frontier = opened(tmp_path)
        else:
            take_one()
    while any(waiting.values()):
        take_one()
    assert crawldb.tables.totals()[0] == sum(row.urls for row in crawldb.tables.counts(0)) == count


def test_the_counts_cover_every_tried_host_and_only_the_largest_untried_ones(tmp_path):
    crawldb, frontier = opened(tmp_path)
    queue(crawldb, frontier, [f"http://host{size}.test/{page}" for size in range(1, 6) for page in range(size)])
    crawldb.fetched(head(frontier, "host2.test"), Validators(), 1.0)
    counted = {(row.host, row.urls) for row in crawldb.tables.counts(untried_hosts=2)}
    assert counted == {("host2.test", 1), ("host4.test", 4), ("host5.test", 5)}
    assert crawldb.tables.count_waiting() == 14


def test_memory_holds_a_bounded_part_of_a_large_frontier(tmp_path, cramped):
    crawldb, frontier = opened(tmp_path)
    for host in range(200):
        queue(crawldb, frontier, [f"http://host{host}.example.org/{n}" for n in range(60)])
        frontier.rotate(lambda host: False)
        assert sum(len(queue.new.members) for queue in frontier.host_queues.values()) <= 8 * 14
    assert len(crawldb.find([])) < 400


def test_a_url_in_flight_waits_again_after_a_crash(tmp_path):
    crawldb, frontier = opened(tmp_path)
    queue(crawldb, frontier, ["http://example.org/"])
    frontier.take(head(frontier, "example.org"))
    crawldb.commit()
    assert head(frontier, "example.org") is None
    assert fetch(*opened(tmp_path), "example.org") == "http://example.org/"


def test_a_tier_outranks_any_priority(tmp_path):
    crawldb, frontier = opened(tmp_path)
    addresses = sorted((f"http://example.org/{n}" for n in range(200)), key=lambda url: priority(urls.key(url)))
    queue(crawldb, frontier, addresses)
    head(frontier, "example.org")
    worst = crawldb.get(urls.key(addresses[0]))
    crawldb.queue(worst, Tier.FIRST)
    frontier.add([worst])
    assert fetch(crawldb, frontier, "example.org") == addresses[0]
