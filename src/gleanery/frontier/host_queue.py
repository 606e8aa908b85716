"""One host's most promising URLs, in memory. The rest of its queue stays in the crawl database."""

import time
from collections.abc import Callable, Collection, Sequence
from operator import attrgetter

from gleanery.frontier.crawldb import CrawlDb, State, UrlRecord

Rescore = Callable[[Sequence[UrlRecord]], None]
"""Brings the candidates' priorities up to date."""

NEXT_UP = 128
SPARE_SECONDS = 0.5
_RANK = attrgetter("tier", "priority", "order")


class HostQueue:
    def __init__(self, host: str, crawldb: CrawlDb, rescore: Rescore, taken: Collection[int]) -> None:
        self.members: dict[int, UrlRecord] = {}
        self.next_up: list[UrlRecord] = []
        """The best members at the last scoring, with the best of all at the end."""
        self.visits_since_scoring = 0
        self._has_news = False
        self._scored_at = 0.0
        self._host = host
        self._crawldb = crawldb
        self._rescore = rescore
        self._taken = taken
        self._best_on_disk: tuple[float, ...] | None = (float("inf"),)
        self._taken_since_loading = float("inf")

    def add(self, candidate: UrlRecord, room: int) -> None:
        if candidate.key in self.members or (self.next_up and candidate.tier > self.next_up[0].tier):
            self.expire()
        self.members[candidate.key] = candidate
        self._has_news = True
        if len(self.members) > 2 * room:
            self._sort(room)

    def is_due(self, visits: int) -> bool:
        """For scoring: after so many visits, or sooner if there are new URLs and the crawl has time to spare."""
        is_old = self._has_news and time.monotonic() > self._scored_at + SPARE_SECONDS
        return is_old or self.visits_since_scoring > visits

    def expire(self) -> None:
        """The order no longer holds."""
        self.next_up.clear()

    def head(self, room: int) -> UrlRecord | None:
        if not self.next_up:
            self._sort(room)
        if self._best_on_disk:
            # Stored priorities lag, so loading whenever they look better would load at every step.
            may_load = self._taken_since_loading >= room // 8
            if not self.next_up or (may_load and _RANK(self.next_up[-1]) < self._best_on_disk):
                self._load(room)
        return self.next_up[-1] if self.next_up else None

    def take(self) -> UrlRecord:
        self._taken_since_loading += 1
        return self.members.pop(self.next_up.pop().key)

    def _sort(self, room: int) -> None:
        members = list(self.members.values())
        self._rescore(members)
        members.sort(key=_RANK, reverse=True)
        if len(members) > 2 * room:
            self._best_on_disk = max(self._best_on_disk or (), _RANK(members[room]))
            for candidate in members[room:]:
                self._crawldb.save(self.members.pop(candidate.key))
            del members[room:]
        self.next_up = members[:NEXT_UP][::-1]
        self.visits_since_scoring, self._has_news, self._scored_at = 0, False, time.monotonic()

    def _load(self, room: int) -> None:
        for candidate in self.members.values():
            self._crawldb.save(candidate)
        limit = room + len(self._taken)
        best_first = 'order by tier desc, priority desc, "order" desc'
        rows = self._crawldb.select(f"state = {State.WAITING} and host = ? {best_first} limit ?", self._host, limit)
        self._best_on_disk = _RANK(rows[-1]) if len(rows) == limit else None
        self._taken_since_loading = 0
        self.members.update((row.key, row) for row in rows if row.key not in self._taken)
        self._sort(room)
