"""The URLs that wait to be fetched, by host and in order, in bounded memory."""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from itertools import chain
from math import inf, isnan

import numpy as np
from numpy.typing import NDArray

from gleanery.frontier.crawldb import CrawlDb, State, Tier, UrlRecord
from gleanery.frontier.host_queue import HostQueue

Priorities = Callable[[NDArray[np.int64]], NDArray[np.floating]]
"""The strategy's view of some keys. NaN leaves a priority as it was."""

ROOM = 40_000
"""Shortlisted URLs over all hosts. A host_queue may grow to twice its share before it is cut back."""
ROOM_PER_HOST = (32, 4096)
ACTIVE_HOSTS = 2000
SAY_PER_HOST = 16
"""How many of a host's URLs count towards the bar, so that one slow host cannot hold up the others."""


def lag(pages: int) -> int:
    """By how many pages the order may be out of date, after so many. At first each page teaches much; later, little."""
    return pages * pages // 8000


class Frontier:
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

    def add(self, candidates: Sequence[UrlRecord]) -> None:
        """Queue these URLs, or take note that their tier has changed. Scoring waits, as it is cheaper in bulk."""
        candidates = [candidate for candidate in candidates if candidate.key not in self._taken]
        self._unscored += candidates
        room = self._room()
        for candidate in candidates:
            candidate.state = State.WAITING
            self._crawldb.save(candidate)
            host_queue = self._host_queue(candidate.host)
            host_queue.add(candidate, room)

    def holds(self, candidate: UrlRecord) -> bool:
        """Whether it is shortlisted or being fetched."""
        host_queue = self.host_queues.get(candidate.host)
        return candidate.key in self._taken or (host_queue is not None and candidate.key in host_queue.members)

    def is_taken(self, candidate: UrlRecord) -> bool:
        return candidate.key in self._taken

    def head(self, host: str, *, fresh: bool = False) -> UrlRecord | None:
        """The host's best URL. Early in a crawl each page changes the order; later it is rescored less often."""
        if (host_queue := self.host_queues.get(host)) is None:
            return None
        if fresh and host_queue.is_due(lag(self._visits)):
            host_queue.expire()
        if (head := host_queue.head(self._room())) is None and not self._is_busy(host):
            del self.host_queues[host]
        return head

    def take(self, host: str) -> UrlRecord:
        """The URL that `head` has just shown. It stays waiting on disk until it is settled."""
        candidate = self.host_queues[host].take()
        self._taken[candidate.key] = candidate
        return candidate

    def release(self, candidate: UrlRecord) -> None:
        del self._taken[candidate.key]
        self._visits += 1
        if host_queue := self.host_queues.get(candidate.host):
            host_queue.visits_since_scoring += 1
        self._crawldb.save(candidate)
        if candidate.state == State.WAITING:
            self.add([candidate])

    def bar(self, hosts: Iterable[str], lookahead: int) -> float:
        """The priority that puts a URL among the best `lookahead` that these hosts have to offer."""
        offers = (c.priority for host in hosts for c in self.host_queues[host].next_up[-SAY_PER_HOST:])
        best = nlargest(lookahead, offers)
        return best[-1] if len(best) == lookahead else -inf

    def score_new(self) -> None:
        """Give the new URLs the priorities that they will have on disk."""
        new, self._unscored = self._unscored, []
        self._rescore(new)
        for candidate in new:
            self._crawldb.save(candidate)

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
            query = f"select host from urls where state = {State.WAITING} group by host"
            rows = self._crawldb.query(f"{query} order by max(tier) desc, max(priority) desc")
            self._hosts_on_disk = False
            for [host] in rows:
                if len(self.host_queues) >= ACTIVE_HOSTS * 3 // 4:
                    self._hosts_on_disk = True
                    break
                if not is_aside(host):
                    self._host_queue(host)
        self.trim()

    def trim(self) -> None:
        """Let go of the rows that are neither shortlisted nor being fetched, if there are many."""
        shortlisted = (host_queue.members.values() for host_queue in self.host_queues.values())
        self._crawldb.trim(chain(self._taken.values(), self._unscored, chain.from_iterable(shortlisted)))

    def recall_hosts(self) -> None:
        """Look on disk again at the next rotation, as hosts that were set aside may be ready."""
        self._hosts_on_disk = True

    def _host_queue(self, host: str) -> HostQueue:
        self.woken.add(host)
        if host not in self.host_queues:
            self.host_queues[host] = HostQueue(host, self._crawldb, self._rescore, self._taken)
        return self.host_queues[host]

    def _room(self) -> int:
        least, most = ROOM_PER_HOST
        return min(max(ROOM // (len(self.host_queues) or 1), least), most)

    def _is_busy(self, host: str) -> bool:
        return any(candidate.host == host for candidate in self._taken.values())

    def _promise(self, host: str) -> tuple[int, float]:
        return max(((c.tier, c.priority) for c in self.host_queues[host].members.values()), default=(Tier.NORMAL, 0))

    def _rescore(self, candidates: Sequence[UrlRecord]) -> None:
        if candidates:
            keys = np.array([candidate.key for candidate in candidates], np.int64)
            for candidate, priority in zip(candidates, self._priorities(keys).tolist(), strict=True):
                if candidate.tier < Tier.URGENT and not isnan(priority):
                    candidate.priority = priority
