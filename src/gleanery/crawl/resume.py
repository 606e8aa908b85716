"""Take up a crawl where the last one ended, however it ended and whatever has changed since."""

import time
from collections import deque

from msgspec import json
from xxhash import xxh32_intdigest

from gleanery import urls
from gleanery.crawl.audit import audit, from_cache
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.link_scheduler import UNREACHED, LinkScheduler
from gleanery.crawl.politeness import Hosts
from gleanery.fetch.failure import Reason
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.schedule import HOUR
from gleanery.frontier.url_record import State
from gleanery.parse.cache import CachedParse, ParseCache

REPLAYED = 2000
"""The latest pages from which a strategy learns again, so that it needs no stored state."""
SOON = 8 * HOUR
"""A link that failed, and is due within this time, is tried by any crawl that starts."""


async def resume(
    config: CrawlConfig, crawldb: CrawlDb, scheduler: LinkScheduler, cache: ParseCache, hosts: Hosts, *, refresh: bool
) -> None:
    scope = scheduler.rules.scope
    await audit(crawldb, cache, scope, force=refresh)
    _requeue_due(crawldb, refresh=refresh)
    _apply_settings(config, crawldb, scheduler)
    for name, (trouble, not_before) in crawldb.tables.troubles().items():
        if not_before > time.time():
            hosts[name].rest(not_before - time.time(), trouble)
    seeds = scheduler.add_seeds(config.seeds)
    # Links beyond the old scope were not recorded, so a wider one must look at every page again.
    reach, earlier = None if scope.whole_web else sorted(scope.seed_hosts), crawldb.tables.fact("reach")
    has_widened = earlier is not None and (reach is None or not set(reach) <= set(earlier))
    if has_widened or crawldb.tables.has_waiting():
        await from_cache(cache, lambda: _replay(crawldb, scheduler, cache, seeds, None if has_widened else REPLAYED))
    crawldb.tables.set_fact("reach", reach)


def _requeue_due(crawldb: CrawlDb, *, refresh: bool) -> None:
    tables, now, longest = crawldb.tables, time.time(), crawldb.schedule.longest
    # No date can be trusted once the clock has gone back, and none may be further off than the settings allow.
    is_astray = (ahead := (tables.fact("clock") or 0) - now) > HOUR
    if is_astray:
        tables.turn_back(ahead, now)
    tables.set_fact("clock", now)
    # Pages that are nearly due come along, or a live engine would start a round for every one.
    due = [tables.visited()] if refresh else [tables.nearly_due(now, longest, SOON)]
    for keys in (*due, tables.due_after(now if is_astray else now + longest + HOUR)):
        for record in crawldb.scan(keys):
            crawldb.fall_due(record)


def _apply_settings(config: CrawlConfig, crawldb: CrawlDb, scheduler: LinkScheduler) -> None:
    """Take up what the old rules skipped, and give back the budget of pages that the new ones leave out."""
    options = config.options
    rules = (options.scope, options.include, options.exclude, options.max_depth, options.tolerance, config.seeds)
    limits = (options.max_url_length, options.max_segments, options.max_repeats, options.trap_patience)
    aims = ([topic.name for topic in config.topics], options.min_harvest, options.max_pages is None)
    digest = xxh32_intdigest(
        json.encode((rules, limits, aims, config.erased, config.network.allow_private, [*config.network.headers]))
    )
    if crawldb.tables.fact("rules") == digest:
        scheduler.is_resting = bool(crawldb.tables.fact("resting"))
        return
    seeds = set()
    for record in filter(None, map(crawldb.get, map(urls.key, config.seeds))):
        seeds |= {hop.key for hop in scheduler.redirects_from(record)}
    for record in crawldb.scan(crawldb.tables.seeds()):
        if record.key not in seeds:
            crawldb.unseed(record)
    for record in crawldb.scan(crawldb.tables.held()):
        if refusal := scheduler.refusal(record):
            crawldb.skip(record, refusal)
    for record in crawldb.scan(crawldb.tables.refused()):
        if record.reason != Reason.ACTION or record.is_held:  # what the link's markup said is not kept
            crawldb.approach(record, record.depth, 0 if record.misses == UNREACHED else record.misses)
            if not scheduler.refusal(record):
                crawldb.fall_due(record)
    for name in crawldb.tables.troubles():
        if not scheduler.rules.scope.reaches(f"http://{name}/"):
            crawldb.host_recovered(name)
    crawldb.tables.set_fact("rules", digest)
    crawldb.tables.set_fact("resting", False)


def _replay(crawldb: CrawlDb, scheduler: LinkScheduler, cache: ParseCache, seeds: set[int], most: int | None) -> None:
    first: dict[int, CachedParse] = {}
    latest: deque[tuple[int, CachedParse]] = deque(maxlen=most)
    for source in cache.ready():
        for item in () if source.is_imported else cache.summaries(source):
            if item.summary.outcome != "page":
                continue
            if (key := urls.key(item.summary.url)) in seeds:
                first[key] = item
            else:
                latest.append((key, item))
    for key, item in (first | dict(latest)).items():
        if (record := crawldb.get(key)) and record.is_held and record.state not in (State.SKIPPED, State.REDIRECTED):
            scheduler.add_links(record, cache.page(item.place), cache.result(item))
            scheduler.frontier.trim()
