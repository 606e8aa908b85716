"""Make the crawl database agree with the archive, which alone says what the project holds.

They part when a file is cut short or damaged, when a backup copies them at different moments, or when one is lost.
"""

import time
from collections.abc import Callable
from typing import TypeVar

from gleanery import urls
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.schedule import DAY
from gleanery.frontier.scope import Scope
from gleanery.parse.backlog import catch_up, healing
from gleanery.parse.cache import CachedParse, DamagedCacheError, ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.store import archive

T = TypeVar("T")

_SAME_MOMENT = 0.002


async def audit(crawldb: CrawlDb, cache: ParseCache, scope: Scope, *, force: bool) -> None:
    """This reads every summary, so it runs only if the archive's files have changed behind the crawl, or once a day."""
    tables, sources = crawldb.tables, archive.sources(cache.store)
    if any(not source.is_crawled for source in sources):
        tables.set_fact("inherited", True)  # imported pages can be at any URL
    crawled = [source for source in sources if not source.is_imported]
    unread = [source for source in cache.unread() if not source.is_imported]
    audited_at, last_marks = tables.fact("audited") or (0, None)
    if not 0 <= time.time() - audited_at < DAY:
        crawldb.check()
        audited_at = time.time()
    elif not (force or unread) and (dict(crawled), _marks(cache)) == (tables.files(), last_marks):
        return
    await catch_up(cache, unread)
    histories = await from_cache(cache, lambda: UrlHistories(cache))
    held = {key: history.page for key, history in histories.by_url.items() if history.page}
    for record in crawldb.scan(tables.held()):
        if record.key not in held:
            crawldb.lose(record)
    pages = {key: page for key, page in held.items() if not page.source.is_imported}
    for keys in crawldb.batches(list(pages)):
        known = crawldb.find(keys)
        for key in keys:
            _agree(crawldb, key, pages[key], key in known, scope)
    crawldb.tables.set_files(source for source in archive.sources(cache.store) if not source.is_imported)
    crawldb.tables.set_fact("audited", (audited_at, _marks(cache)))


def _marks(cache: ParseCache) -> list[int]:
    """These change when damage is found, or an import is parsed, which may delete a page that the crawl had."""
    return [sum(cache.damaged().values()), sum(source.size for source in cache.ready() if source.is_imported)]


async def from_cache(cache: ParseCache, work: Callable[[], T]) -> T:
    """Do work that reads the parse cache. Unless that proves damaged, imports are left for a build to parse."""
    try:
        return work()
    except DamagedCacheError:
        return await healing(cache, work)


def _agree(crawldb: CrawlDb, key: int, page: CachedParse, is_known: bool, scope: Scope) -> None:
    summary = page.summary
    if not is_known:
        # The files of release 0.1.0 do not say that they were crawled, but a crawled page says what led to it.
        if not (page.source.is_crawled or (summary.via and scope.reaches(summary.url))):
            return
        referrer = crawldb.get(urls.key(summary.via)) if summary.via else None
        crawldb.discover(key, summary.url, summary.via, referrer.depth + 1 if referrer else 1, 0)
    record = crawldb.get(key)
    assert record
    if record.captured_at is None or abs(record.captured_at - summary.fetched_at) > _SAME_MOMENT:
        crawldb.adopt(record, summary.fetched_at)
