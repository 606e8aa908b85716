"""The URLs that wait to be fetched, by host and in order, in bounded memory."""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from itertools import chain
from math import inf, isnan

import numpy as np
from numpy.typing import NDArray

from gleanery.crawl.ledger import Candidate, Ledger, State, Tier
from gleanery.crawl.shortlist import Shortlist

Priorities = Callable[[NDArray[np.int64]], NDArray[np.floating]]
"""The strategy's view of some keys. NaN leaves a priority as it was."""

ROOM = 40_000
"""Shortlisted URLs over all hosts. A shortlist may grow to twice its share before it is cut back."""
ROOM_PER_HOST = (32, 4096)
ACTIVE_HOSTS = 2000
SAY_PER_HOST = 16
"""How many of a host's URLs count towards the bar, so that one slow host cannot hold up the others."""


def lag(pages: int) -> int:
    """By how many pages the order may be out of date, after so many. At first each page teaches much; later, little."""
    return pages * pages // 8000


class Frontier:
    def __init__(self, ledger: Ledger, priorities: Priorities) -> None:
        self.shortlists: dict[str, Shortlist] = {}
        self.woken: set[str] = set()
        """Hosts that have gained URLs. The crawler empties it."""
        self._ledger = ledger
        self._priorities = priorities
        self._taken: dict[int, Candidate] = {}
        self._unscored: list[Candidate] = []
        self._visits = 0
        self._hosts_on_disk = True

    def add(self, candidates: Sequence[Candidate]) -> None:
        """Queue these URLs, or take note that their tier has changed. Scoring waits, as it is cheaper in bulk."""
        candidates = [candidate for candidate in candidates if candidate.key not in self._taken]
        self._unscored += candidates
        room = self._room()
        for candidate in candidates:
            candidate.state = State.WAITING
            self._ledger.save(candidate)
            shortlist = self._shortlist(candidate.host)
            shortlist.add(candidate, room)

    def holds(self, candidate: Candidate) -> bool:
        """Whether it is shortlisted or being fetched."""
        shortlist = self.shortlists.get(candidate.host)
        return candidate.key in self._taken or (shortlist is not None and candidate.key in shortlist.members)

    def is_taken(self, candidate: Candidate) -> bool:
        return candidate.key in self._taken

    def head(self, host: str, *, fresh: bool = False) -> Candidate | None:
        """The host's best URL. Early in a crawl each page changes the order; later it is rescored less often."""
        if (shortlist := self.shortlists.get(host)) is None:
            return None
        if fresh and shortlist.is_due(lag(self._visits)):
            shortlist.expire()
        if (head := shortlist.head(self._room())) is None and not self._is_busy(host):
            del self.shortlists[host]
        return head

    def take(self, host: str) -> Candidate:
        """The URL that `head` has just shown. It stays waiting on disk until it is settled."""
        candidate = self.shortlists[host].take()
        self._taken[candidate.key] = candidate
        return candidate

    def release(self, candidate: Candidate) -> None:
        del self._taken[candidate.key]
        self._visits += 1
        if shortlist := self.shortlists.get(candidate.host):
            shortlist.visits_since_scoring += 1
        self._ledger.save(candidate)
        if candidate.state == State.WAITING:
            self.add([candidate])

    def bar(self, hosts: Iterable[str], lookahead: int) -> float:
        """The priority that puts a URL among the best `lookahead` that these hosts have to offer."""
        offers = (c.priority for host in hosts for c in self.shortlists[host].next_up[-SAY_PER_HOST:])
        best = nlargest(lookahead, offers)
        return best[-1] if len(best) == lookahead else -inf

    def score_new(self) -> None:
        """Give the new URLs the priorities that they will have on disk."""
        new, self._unscored = self._unscored, []
        self._rescore(new)
        for candidate in new:
            self._ledger.save(candidate)

    def rotate(self, is_aside: Callable[[str], bool]) -> None:
        """Keep the most promising hosts in memory, and only those."""
        self.score_new()
        for host in [host for host in self.shortlists if is_aside(host)]:
            del self.shortlists[host]
        if len(self.shortlists) > ACTIVE_HOSTS:
            ranked = sorted(self.shortlists, key=self._promise, reverse=True)
            for host in ranked[ACTIVE_HOSTS * 3 // 4 :]:
                del self.shortlists[host]
            self._hosts_on_disk = True
        elif self._hosts_on_disk and len(self.shortlists) < ACTIVE_HOSTS // 4:
            query = f"select host from urls where state = {State.WAITING} group by host"
            rows = self._ledger.query(f"{query} order by max(tier) desc, max(priority) desc")
            self._hosts_on_disk = False
            for [host] in rows:
                if len(self.shortlists) >= ACTIVE_HOSTS * 3 // 4:
                    self._hosts_on_disk = True
                    break
                if not is_aside(host):
                    self._shortlist(host)
        self.trim()

    def trim(self) -> None:
        """Let go of the rows that are neither shortlisted nor being fetched, if there are many."""
        shortlisted = (shortlist.members.values() for shortlist in self.shortlists.values())
        self._ledger.trim(chain(self._taken.values(), self._unscored, chain.from_iterable(shortlisted)))

    def recall_hosts(self) -> None:
        """Look on disk again at the next rotation, as hosts that were set aside may be ready."""
        self._hosts_on_disk = True

    def _shortlist(self, host: str) -> Shortlist:
        self.woken.add(host)
        if host not in self.shortlists:
            self.shortlists[host] = Shortlist(host, self._ledger, self._rescore, self._taken)
        return self.shortlists[host]

    def _room(self) -> int:
        least, most = ROOM_PER_HOST
        return min(max(ROOM // (len(self.shortlists) or 1), least), most)

    def _is_busy(self, host: str) -> bool:
        return any(candidate.host == host for candidate in self._taken.values())

    def _promise(self, host: str) -> tuple[int, float]:
        return max(((c.tier, c.priority) for c in self.shortlists[host].members.values()), default=(Tier.NORMAL, 0))

    def _rescore(self, candidates: Sequence[Candidate]) -> None:
        if candidates:
            keys = np.array([candidate.key for candidate in candidates], np.int64)
            for candidate, priority in zip(candidates, self._priorities(keys).tolist(), strict=True):
                if candidate.tier < Tier.URGENT and not isnan(priority):
                    candidate.priority = priority
