"""Hand out the URLs that wait to be fetched, by host and in order, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import chain
from math import inf

import numpy as np
from numpy.typing import NDArray

from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.host_queue import HostQueue
from gleanery.frontier.url_record import State, Tier, UrlRecord

Priorities = Callable[[NDArray[np.int64]], NDArray[np.floating]]
"""The strategy's view of some keys. NaN leaves a priority as it was."""

ROOM = 40_000
"""URLs in memory over all hosts. A host's lane may grow to twice its share before it is cut back."""
ROOM_PER_HOST = (32, 4096)
ACTIVE_HOSTS = 2000
SAY_PER_HOST = 16
"""How many of a host's URLs count towards the bar, so that one slow host cannot hold up the others."""
FAR_BELOW = 0.6
"""A host waits only if its best URL falls short by this share. A smaller one would idle most hosts."""


def lag(pages: int) -> int:
    """By how many pages the order may be out of date, after so many. At first each page teaches much; later, little."""
    return pages * pages // 8000


class Frontier:
    """The frontier is the waiting part of the crawl database. It orders URLs, and leaves their state to `CrawlDb`."""

    def __init__(self, crawldb: CrawlDb, priorities: Priorities) -> None:
        self.host_queues: dict[str, HostQueue] = {}
        self.woken: set[str] = set()
        """Hosts that have gained URLs. The crawler empties it."""
        self._crawldb = crawldb
        self._priorities = priorities
        self._taken: dict[int, UrlRecord] = {}
        self._unscored: list[UrlRecord] = []
        self._visits = 0
        self._hosts_on_disk = True

    def add(self, records: Sequence[UrlRecord]) -> None:
        """Queue these URLs, or take note that their tier has changed. Scoring waits, as it is cheaper in bulk."""
        room = self._room()
        for record in records:
            if record.key not in self._taken:
                self._crawldb.queue(record)
                self._unscored.append(record)
                self._host_queue(record.host).add(record, room)

    def holds(self, record: UrlRecord) -> bool:
        """Whether it is queued in memory, or being fetched."""
        return record.key in self._taken or record.key in self.host_queues.get(record.host, ())

    def is_taken(self, record: UrlRecord) -> bool:
        return record.key in self._taken

    def head(self, host: str, admits: Callable[[UrlRecord], bool], *, fresh: bool = False) -> UrlRecord | None:
        """Give the host's next URL, if it is admitted. With `fresh`, an order that is out of date is made again."""
        if (queue := self.host_queues.get(host)) is None:
            return None
        if fresh and queue.new.is_due(lag(self._visits)):
            queue.new.expire()
        room, is_empty = self._room(), True
        for lane in queue.turns:
            if head := lane.head(room):
                if admits(head):
                    return head
                is_empty = False
        if is_empty and not queue.in_flight:
            del self.host_queues[host]
        return None

    def take(self, head: UrlRecord) -> None:
        """Take the URL that `head` has just given. It stays waiting on disk until it is settled."""
        self.host_queues[head.host].take(head)
        self._taken[head.key] = head

    def release(self, record: UrlRecord) -> None:
        del self._taken[record.key]
        self._visits += 1
        if queue := self.host_queues.get(record.host):
            queue.new.visits_since_scoring += 1
            queue.in_flight = max(queue.in_flight - 1, 0)
        if record.state == State.WAITING:
            self.add([record])

    def bar(self, hosts: Iterable[str], lookahead: int) -> float:
        """Give the priority that is far below the best `lookahead` URLs that these hosts have to offer."""
        offers = (record.priority for host in hosts for record in self.host_queues[host].new.next_up[-SAY_PER_HOST:])
        best = nlargest(lookahead, offers)
        return best[-1] - FAR_BELOW * abs(best[-1]) if len(best) == lookahead else -inf

    def score_new(self) -> None:
        """Give the new URLs the priorities that they will have on disk."""
        new = [record for record in self._unscored if record.state == State.WAITING]
        self._unscored = []
        self._rescore(new)
        self._crawldb.save_ranks(new)

    def rotate(self, is_aside: Callable[[str], bool]) -> None:
        """Keep the most promising hosts in memory, and only those."""
        self.score_new()
        for host in [host for host in self.host_queues if is_aside(host)]:
            del self.host_queues[host]
        if len(self.host_queues) > ACTIVE_HOSTS:
            ranked = sorted(self.host_queues, key=self._promise, reverse=True)
            for host in ranked[ACTIVE_HOSTS * 3 // 4 :]:
                del self.host_queues[host]
            self._hosts_on_disk = True
        elif self._hosts_on_disk and len(self.host_queues) < ACTIVE_HOSTS // 4:
            self._hosts_on_disk = False
            for host in self._crawldb.tables.waiting_hosts():
                if len(self.host_queues) >= ACTIVE_HOSTS * 3 // 4:
                    self._hosts_on_disk = True
                    break
                if not is_aside(host):
                    self._host_queue(host)
        self.trim()

    def trim(self) -> None:
        """Let go of the records that are neither queued in memory nor being fetched, if there are many."""
        queued = chain.from_iterable(map(self._members, self.host_queues))
        self._crawldb.trim(chain(self._taken.values(), self._unscored, queued))

    def recall_hosts(self) -> None:
        """Look on disk again at the next rotation, as hosts that were set aside may be ready."""
        self._hosts_on_disk = True

    def _host_queue(self, host: str) -> HostQueue:
        self.woken.add(host)
        if host not in self.host_queues:
            self.host_queues[host] = HostQueue(host, self._crawldb, self._rescore, self._taken)
        return self.host_queues[host]

    def _members(self, host: str) -> Iterator[UrlRecord]:
        return chain.from_iterable(lane.members.values() for lane in self.host_queues[host].turns)

    def _room(self) -> int:
        least, most = ROOM_PER_HOST
        return min(max(ROOM // (len(self.host_queues) or 1), least), most)

    def _promise(self, host: str) -> tuple[int, float]:
        return max(((record.tier, record.priority) for record in self._members(host)), default=(Tier.NORMAL, 0))

    def _rescore(self, records: Sequence[UrlRecord]) -> None:
        if records:
            keys = np.array([record.key for record in records], np.int64)
            self._crawldb.rank(records, self._priorities(keys).tolist())
