"""The one owner of every URL's state. Each change is a named transition here, which also sees that it is saved."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import isnan
from pathlib import Path

from gleanery import urls
from gleanery.fetch.failure import Reason
from gleanery.frontier.schedule import MOST_LAPSES, RevisitSchedule
from gleanery.frontier.tables import CrawlTables
from gleanery.frontier.url_record import State, Tier, UrlRecord, Validators
from gleanery.records import Rejection

CACHED = 60_000
RETRY_SECONDS = 60
"""A failed URL waits behind all the others, but no longer than this."""

_BATCH = 5000
_NO_REASON = Rejection("")
# Plain numbers, as looking up an enum's member is too slow for every link of every page.
_WAITING, _URGENT = int(State.WAITING), int(Tier.URGENT)


class CrawlDb:
    """Records in use stay in memory, one object each. Their changes reach the disk together, at `commit`.

    Two rules hold throughout. A URL that has been visited is waiting, due again, or skipped by a rule of ours. And a
    record has validators only for the capture that the archive holds.
    """

    def __init__(self, state_folder: Path, schedule: RevisitSchedule) -> None:
        self.schedule = schedule
        self.unrecorded: Counter[str] = Counter()
        """Links that get no record, by reason."""
        self._tables = CrawlTables.for_writing(state_folder)
        self._cache: dict[int, UrlRecord] = {}
        self._changed: dict[int, UrlRecord] = {}
        self._cache_limit = CACHED
        self._order: int = self._tables.fact("order") or 0
        self.live, self.on_topic = self._tables.totals()

    # Before a visit

    def discover(self, key: int, url: str, via: str, depth: int, misses: int, is_listing: int = False) -> UrlRecord:
        self._order -= 1
        record = UrlRecord(key, url, urls.host(url), self._order, depth, misses, via, is_listing)
        self._cache[key] = self._changed[key] = record
        return record

    def approach(self, record: UrlRecord, depth: int, misses: int) -> bool:
        """Keep the best of all the ways that lead to a URL. True if this one is better."""
        if is_closer := depth < record.depth or misses < record.misses:
            record.depth, record.misses = min(record.depth, depth), min(record.misses, misses)
            self._changed[record.key] = record
        return is_closer

    def unseed(self, record: UrlRecord) -> None:
        record.depth = 1
        self._changed[record.key] = record

    def queue(self, record: UrlRecord, tier: int | None = None) -> None:
        """Make a URL wait, or move a waiting one to another tier."""
        if record.state != _WAITING:
            record.state, record.tries, record.due_at = _WAITING, 0, None
        if tier is not None:
            record.tier = int(tier)
        self._changed[record.key] = record

    def queue_as_page(self, record: UrlRecord) -> None:
        """A link shows that what was tried as a sitemap is a page."""
        record.is_listing, record.lapses = False, 0
        self._settle(record, State.WAITING)
        self.queue(record, Tier.NORMAL)

    def queue_as_target(self, record: UrlRecord, hops: int, *, has_place: bool) -> None:
        """A redirect's target goes next. If its source had a place in the budget, it takes that over."""
        record.hops, record.lapses = hops, 0 if has_place else record.lapses
        self.queue(record, Tier.REVISIT if has_place or record.is_held else Tier.URGENT)

    def queue_again(self, record: UrlRecord, url: str) -> None:
        """Give a URL that redirected one more try, under the spelling or with the cookie that its site wants."""
        self._settle(record, State.WAITING)
        record.url, record.tries, record.tier = url, 1, max(record.tier, _URGENT)
        record.lapses = max(record.lapses - 1, 0)

    def rank(self, records: Sequence[UrlRecord], priorities: Iterable[float]) -> None:
        """Take the strategy's view, where it has one. This is too frequent to save: see `save_ranks`."""
        for record, priority in zip(records, priorities, strict=True):
            if record.tier < _URGENT and not isnan(priority):
                record.priority = priority

    def save_ranks(self, records: Iterable[UrlRecord]) -> None:
        self._changed.update((record.key, record) for record in records)

    def skip(self, record: UrlRecord, rejection: Rejection) -> None:
        self._settle(record, State.SKIPPED, rejection)
        self._count(record, None)

    def fall_due(self, record: UrlRecord) -> None:
        """Make a URL wait again. The most overdue revisit goes first."""
        if record.is_held or record.lapses or (record.interval and (record.is_listing or record.is_live)):
            record.priority = -(record.due_at or 0.0)
            self.queue(record, Tier.REVISIT)
        else:
            self.queue(record, Tier.NORMAL)
        record.due_at = None

    # After a visit

    def fetched(
        self, record: UrlRecord, validators: Validators, captured_at: float | None, remark: Rejection | None = None
    ) -> None:
        """A page came. `captured_at` is the time of its new capture, or None if the one that is held still stands."""
        if captured_at is not None:
            record.captured_at = captured_at
        self._succeed(record, captured_at is not None, remark or _NO_REASON)
        self._validate_by(record, validators)
        self._count(record, time.time(), record.on_topic)

    def judged(self, record: UrlRecord, on_topic: bool) -> None:
        self._count(record, record.fetched_at, on_topic)

    def retire(self, record: UrlRecord) -> None:
        """Give a page's place in the budget back, though the archive still holds it. Its next success retakes one."""
        self._count(record, None)

    def listed(self, record: UrlRecord, problem: str, *, changed: bool) -> None:
        """A sitemap or a feed came. One that broke off is read again as often as a whole one."""
        self._release(record)
        record.is_listing = True
        self._succeed(record, changed, _NO_REASON)
        if problem:
            self._settle(record, State.FAILED, Reason.BROKEN_SITEMAP.because(problem), record.interval)

    def crowded_out(self, record: UrlRecord) -> None:
        """A page came for which the budget has no room. It waits like any new link."""
        self._settle(record, State.WAITING)
        record.tier, record.priority, record.lapses = int(Tier.NORMAL), max(record.priority, 0.0), 0

    def redirected(self, record: UrlRecord, url: str, *, for_good: bool) -> None:
        """The archive keeps a page that has moved only for now, but the budget counts its new home instead."""
        if for_good:
            self._release(record)
        self._count(record, None)
        record.lapses += 1
        wait = self.schedule.after_lapses(record.lapses, was_page=record.is_held)
        self._settle(record, State.REDIRECTED, Reason.REDIRECTED.because(url), wait)

    def retry(self, record: UrlRecord, rejection: Rejection, *, keeps_turn: bool) -> None:
        record.tries += 1
        self._settle(record, State.WAITING, rejection)
        if not keeps_turn:
            self.postpone(record)

    def postpone(self, record: UrlRecord) -> None:
        """Send a waiting URL to the back, so that one that always fails cannot block its host."""
        if record.tier == Tier.REVISIT:
            record.priority = -time.time()
        else:
            record.tier, record.due_at = int(Tier.RETRY), time.time() + RETRY_SECONDS
        self._changed[record.key] = record

    def fail(self, record: UrlRecord, rejection: Rejection, *, passing: bool = False) -> None:
        """The visit gave nothing. A page that is held stays so."""
        record.lapses += record.state == _WAITING
        wait = self.schedule.after_lapses(record.lapses, passing=passing, was_page=bool(record.interval))
        self._settle(record, State.FAILED, rejection, wait)

    def missing(self, record: UrlRecord, rejection: Rejection) -> None:
        """As in the archive, a page that is not found is doubted the first time, and goes the second."""
        if record.reason in (Reason.NOT_FOUND, Reason.SOFT_404):
            self._release(record)
        self._validate_by(record, Validators())
        self.fail(record, rejection)

    def withdrawn(self, record: UrlRecord, rejection: Rejection) -> None:
        """The site's own word ends the page: it is gone, forbidden to us, or no longer a page."""
        self._release(record)
        self.fail(record, rejection)
        if rejection.reason == Reason.ROBOTS:
            record.state = int(State.DISALLOWED)

    def forget_if_dead(self, record: UrlRecord) -> None:
        """Drop a URL that has long given nothing. Its referrer is read afresh, so a link that remains finds it anew."""
        if record.lapses < MOST_LAPSES or record.state == _WAITING or record.is_held or record.depth == 0:
            return
        self._changed.pop(record.key, None)
        self._cache.pop(record.key, None)
        self._tables.delete(record.key)
        if record.via and (referrer := self.get(urls.key(record.via))):
            self._validate_by(referrer, Validators(fingerprint=referrer.fingerprint))

    # Agreeing with the archive

    def adopt(self, record: UrlRecord, captured_at: float) -> None:
        """The archive holds a capture that the record did not know of, so the page is looked at now."""
        is_news, record.captured_at, record.is_listing = record.captured_at != 0, captured_at, False
        self._validate_by(record, Validators())
        if is_news and record.state != State.SKIPPED:
            self._count(record, record.fetched_at or captured_at, record.on_topic)
            self.fall_due(record)

    def lose(self, record: UrlRecord) -> None:
        """The archive holds nothing of this URL. If it was a page when last seen, it is fetched again now."""
        if record.state == State.FETCHED:
            self.fall_due(record)
        self._release(record)

    # Hosts

    def host_in_trouble(self, host: str, trouble: Rejection, wait: float) -> None:
        """A wait that the host asked for binds the next crawl too."""
        self._tables.add_trouble(host, trouble, time.time() + wait)

    def host_recovered(self, host: str) -> None:
        self._tables.end_trouble(host, time.time())

    # Reading

    @property
    def tables(self) -> CrawlTables:
        """The file, with every change written to it."""
        self._flush()
        return self._tables

    def find(self, keys: Collection[int]) -> dict[int, UrlRecord]:
        """Give a mapping that holds each of these keys that is known, and others besides."""
        if missing := [key for key in keys if key not in self._cache]:
            self._cache.update((record.key, record) for record in self._tables.records(missing))
        return self._cache

    def get(self, key: int) -> UrlRecord | None:
        return self._cache.get(key) or self.find([key]).get(key)

    def load(self, keys: Sequence[int]) -> list[UrlRecord]:
        known = self.find(keys)
        return [known[key] for key in keys if key in known]

    def scan(self, keys: Sequence[int]) -> Iterator[UrlRecord]:
        for batch in self.batches(keys):
            yield from self.load(batch)

    def batches(self, keys: Sequence[int]) -> Iterator[Sequence[int]]:
        """Work through many records in bounded memory. This lets go of all records, so no frontier may hold any."""
        for start in range(0, len(keys), _BATCH):
            yield keys[start : start + _BATCH]
            self.trim()

    def trim(self, in_use: Iterable[UrlRecord] = ()) -> None:
        """Bound the memory. Records that others still hold stay, so that no URL ever has two."""
        if len(self._cache) > self._cache_limit:
            self._flush()
            self._cache = {record.key: record for record in in_use}
            self._cache_limit = len(self._cache) + CACHED

    def check(self) -> None:
        self.tables.check()
        self.live, self.on_topic = self._tables.totals()

    def commit(self) -> None:
        self.tables.add_unrecorded(+self.unrecorded)
        self.unrecorded.clear()
        self._tables.commit()

    def close(self) -> None:
        self._tables.close()

    def _settle(self, record: UrlRecord, state: State, why: Rejection = _NO_REASON, wait: float | None = None) -> None:
        record.state, record.reason, record.detail = int(state), why.reason, why.detail
        record.due_at = None if wait is None else time.time() + wait
        self._changed[record.key] = record

    def _succeed(self, record: UrlRecord, changed: bool, remark: Rejection) -> None:
        record.interval = self.schedule.after_visit(
            record.interval, changed=changed, is_listing=bool(record.is_listing)
        )
        record.tries = record.lapses = 0
        self._settle(record, State.FETCHED, remark, self.schedule.spread(record.interval, record.key))

    def _release(self, record: UrlRecord) -> None:
        record.captured_at = None
        self._validate_by(record, Validators())
        self._count(record, None)

    def _validate_by(self, record: UrlRecord, validators: Validators) -> None:
        record.etag, record.modified = validators.etag, validators.modified
        record.digest, record.fingerprint = validators.digest, validators.fingerprint
        self._changed[record.key] = record

    def _count(self, record: UrlRecord, fetched_at: float | None, on_topic: int = False) -> None:
        self.live += (fetched_at is not None) - record.is_live
        self.on_topic += on_topic - record.on_topic
        record.fetched_at, record.on_topic = fetched_at, on_topic
        self._changed[record.key] = record

    def _flush(self) -> None:
        if self._changed:
            self._tables.save(self._changed.values())
            self._tables.set_fact("order", self._order)
            self._changed.clear()
