"""Keep one host's most promising URLs in memory. The rest of its queue stays in the crawl database."""

import time
from collections.abc import Callable, Collection, Sequence
from math import inf
from operator import attrgetter

from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.url_record import Tier, UrlRecord

Rescore = Callable[[Sequence[UrlRecord]], None]
"""Brings the records' priorities up to date."""

NEXT_UP = 128
SPARE_SECONDS = 0.5
_RANK = attrgetter("tier", "priority", "order")
_MINOR_TO_MAJOR = attrgetter("order"), attrgetter("priority"), attrgetter("tier")
_REVISIT = int(Tier.REVISIT)


class Lane:
    """A lane orders either a host's revisits or its other URLs."""

    def __init__(self, host: str, revisits: bool, crawldb: CrawlDb, rescore: Rescore, taken: Collection[int]) -> None:
        self.members: dict[int, UrlRecord] = {}
        self.next_up: list[UrlRecord] = []
        """The best members at the last scoring, with the best of all at the end."""
        self.visits_since_scoring = 0
        self._has_news = False
        self._scored_at = 0.0
        self._host = host
        self._revisits = revisits
        self._crawldb = crawldb
        self._rescore = rescore
        self._taken = taken
        self._best_on_disk: tuple[float, ...] | None = (inf,)
        self._taken_since_loading = inf

    def add(self, record: UrlRecord, room: int) -> None:
        if record.key in self.members or (self.next_up and record.tier > self.next_up[0].tier):
            self.expire()
        self.members[record.key] = record
        self._has_news = True
        if len(self.members) > 2 * room:
            self._sort(room)

    def is_due(self, visits: int) -> bool:
        """Scoring is due after so many visits, or sooner if there are new URLs and the crawl has time to spare."""
        is_old = self._has_news and time.monotonic() > self._scored_at + SPARE_SECONDS
        return is_old or self.visits_since_scoring > visits

    def expire(self) -> None:
        """Take note that the order no longer holds."""
        self.next_up.clear()

    def head(self, room: int) -> UrlRecord | None:
        if self.members and not self.next_up:
            self._sort(room)
        if self._best_on_disk:
            # Stored priorities lag, so loading whenever they look better would load at every step.
            may_load = self._taken_since_loading >= room // 8
            if not self.next_up or (may_load and _RANK(self.next_up[-1]) < self._best_on_disk):
                self._load(room)
        return self.next_up[-1] if self.next_up else None

    def take(self) -> None:
        self._taken_since_loading += 1
        del self.members[self.next_up.pop().key]

    def _sort(self, room: int) -> None:
        members = list(self.members.values())
        if not self._revisits:
            self._rescore(members)
        for key in _MINOR_TO_MAJOR:  # three stable sorts by a number are quicker than one by a tuple
            members.sort(key=key, reverse=True)
        if len(members) > 2 * room:
            self._best_on_disk = max(self._best_on_disk or (), _RANK(members[room]))
            self._crawldb.save_ranks(self.members.pop(record.key) for record in members[room:])
            del members[room:]
        self.next_up = members[:NEXT_UP][::-1]
        self.visits_since_scoring, self._has_news, self._scored_at = 0, False, time.monotonic()

    def _load(self, room: int) -> None:
        self._crawldb.save_ranks(self.members.values())
        limit = room + len(self._taken)
        records = self._crawldb.load(self._crawldb.tables.best_waiting(self._host, limit, revisits=self._revisits))
        self._best_on_disk = _RANK(records[-1]) if len(records) == limit else None
        self._taken_since_loading = 0
        self.members.update((record.key, record) for record in records if record.key not in self._taken)
        self._sort(room)


class HostQueue:
    """A host's revisits and its new URLs take turns, so that neither can starve the other."""

    def __init__(self, host: str, crawldb: CrawlDb, rescore: Rescore, taken: Collection[int]) -> None:
        self.new = Lane(host, False, crawldb, rescore, taken)
        self.revisits = Lane(host, True, crawldb, rescore, taken)
        self.in_flight = 0
        self.turns = self.revisits, self.new
        """The lanes, starting with the one whose turn it is."""

    def __contains__(self, key: int) -> bool:
        return key in self.new.members or key in self.revisits.members

    def add(self, record: UrlRecord, room: int) -> None:
        lane, other = self._lanes_for(record)
        if other.members.pop(record.key, None):
            other.expire()
        lane.add(record, room)

    def take(self, head: UrlRecord) -> None:
        lane, other = self._lanes_for(head)
        lane.take()
        self.turns = other, lane
        self.in_flight += 1

    def _lanes_for(self, record: UrlRecord) -> tuple[Lane, Lane]:
        return (self.revisits, self.new) if record.tier == _REVISIT else (self.new, self.revisits)
