"""Take up a crawl where the last one ended, however it ended."""

import time
from collections import deque

from msgspec import json
from xxhash import xxh32_intdigest

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.link_scheduler import UNREACHED, LinkScheduler
from gleanery.crawl.politeness import Hosts
from gleanery.frontier.crawldb import CrawlDb, State, Tier, UrlRecord
from gleanery.parse.backlog import catch_up
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.records import Rejection
from gleanery.store import archive

REPLAYED = 2000
"""The latest pages from which a strategy learns again, so that it needs no stored state."""

_TRIES_ACROSS_CRAWLS = 8


async def resume(
    plan: CrawlConfig, crawldb: CrawlDb, scheduler: LinkScheduler, cache: ParseCache, hosts: Hosts, *, refresh: bool
) -> None:
    # Pages that were imported, or crawled under a crawl database that is lost, can be at any URL.
    if {source.name for source in archive.sources(cache.store)} - _crawled_files(crawldb):
        crawldb.set_fact("inherited", True)
    await _requeue_lost_pages(crawldb, cache)
    _reconsider_skipped(plan, crawldb, scheduler)
    if refresh:
        known = f"fetched_at or state in ({State.FETCHED}, {State.REDIRECTED}, {State.FAILED}, {State.DISALLOWED})"
    else:
        known = f"state = {State.FAILED} and due_at and fetched_at is null and tries < {_TRIES_ACROSS_CRAWLS}"
    # Pages that are nearly due come along, or a live engine would start a round for every one.
    for candidate in crawldb.scan(f"({known}) or due_at - interval / 10 <= ?", time.time()):
        requeue(candidate)
        crawldb.save(candidate)
    for name, reason, detail, not_before in crawldb.query("select * from hosts where not_before > ?", time.time()):
        hosts[name].rest(not_before - time.time(), Rejection(reason, detail))
    scheduler.add_seeds(plan.seeds)
    # Links beyond the old scope were not recorded, so a wider one must look at every page again.
    reach, earlier = scheduler.scope.reach, crawldb.fact("reach")
    has_widened = earlier is not None and (reach is None or not set(reach) <= set(earlier))
    if has_widened or crawldb.query(f"select 1 from urls where state = {State.WAITING} limit 1").fetchone():
        await _replay(crawldb, scheduler, cache, None if has_widened else REPLAYED)
    crawldb.set_fact("reach", reach)


def requeue(candidate: UrlRecord) -> None:
    """Make a URL wait again. Only what has been fetched before is outside the page budget."""
    if candidate.state != State.WAITING:
        is_revisit = candidate.fetched_at or (candidate.is_listing and candidate.state == State.FETCHED)
        candidate.tier = Tier.REVISIT if is_revisit else Tier.NORMAL
        if is_revisit or candidate.state == State.REDIRECTED:
            candidate.tries, candidate.priority = 0, 0.0
    candidate.tier = max(candidate.tier, Tier.NORMAL)
    candidate.state, candidate.due_at = State.WAITING, None


async def _requeue_lost_pages(crawldb: CrawlDb, cache: ParseCache) -> None:
    """If an archive file is missing or shorter than we left it, fetch again whatever the archive lacks."""
    sizes = dict(archive.sources(cache.store))
    if all(sizes.get(name, -1) >= size for name, size in crawldb.query("select * from files")):
        return
    await catch_up(cache, cache.unread())
    held = UrlHistories(cache).current()
    for candidate in crawldb.scan("(fetched_at or state = ?) and not is_listing", State.REDIRECTED):
        if candidate.key not in held:
            candidate.etag = candidate.modified = candidate.digest = ""
            requeue(candidate)
            crawldb.save(candidate)
    crawldb.query("delete from files")
    crawldb.database.executemany("insert into files values (?, ?)", sizes.items())


def _crawled_files(crawldb: CrawlDb) -> set[str]:
    return {name for [name] in crawldb.query("select name from files")}


def _reconsider_skipped(plan: CrawlConfig, crawldb: CrawlDb, scheduler: LinkScheduler) -> None:
    options = plan.options
    rules = (options.scope, options.include, options.exclude, options.max_depth, options.tolerance, plan.seeds)
    limits = (options.max_url_length, options.max_segments, options.max_repeats, options.trap_patience)
    digest = xxh32_intdigest(json.encode((rules, limits, plan.network.allow_private, [*plan.network.headers])))
    if crawldb.fact("rules") != digest:
        for candidate in crawldb.scan("state = ? or reason = 'private address'", State.SKIPPED):
            candidate.misses = 0 if candidate.misses == UNREACHED else candidate.misses
            if not scheduler.refusal(candidate):
                requeue(candidate)
                crawldb.save(candidate)
        crawldb.set_fact("rules", digest)


async def _replay(crawldb: CrawlDb, scheduler: LinkScheduler, cache: ParseCache, at_most: int | None) -> None:
    crawled = _crawled_files(crawldb)
    await catch_up(cache, [source for source in cache.unread() if source.name in crawled])
    sources = [source for source in cache.ready() if source.name in crawled]
    seed_keys = {key for [key] in crawldb.query("select key from urls where depth = 0")}
    seeds: dict[int, CachedParse] = {}
    latest: deque[tuple[int, CachedParse]] = deque(maxlen=at_most)
    for item in (item for source in sources for item in cache.summaries(source) if item.summary.outcome == "page"):
        if (key := urls.key(item.summary.url)) in seed_keys:
            seeds[key] = item
        else:
            latest.append((key, item))
    for key, item in (seeds | dict(latest)).items():
        if (candidate := crawldb.get(key)) and candidate.fetched_at:
            scheduler.add_links(candidate, cache.page(item.place), cache.reading(item))
            scheduler.frontier.trim()
