"""Run a crawl as a project's settings describe it."""

from collections.abc import Callable
from contextlib import nullcontext

from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.crawler import open_crawler
from gleanery.crawl.progress import Progress
from gleanery.crawl.status import seed_fates
from gleanery.errors import GleaneryError
from gleanery.parse.compaction import compact
from gleanery.project.crawl_config import crawl_config
from gleanery.project.indexer import Indexer
from gleanery.runners.runner import open_cluster, run
from gleanery.store.folder import Folder, size

_SEEDS_TOLD = 20


def crawl(indexer: Indexer, refresh: bool, cluster: str | None, watch: Callable[[Progress], object] | None) -> Progress:
    folder = indexer.folder
    config = crawl_config(folder, indexer.settings)

    async def work() -> Progress:
        async with open_crawler(config, folder, cache, refresh=refresh, cluster=workers) as crawler:
            await crawler.run(watch)
        return crawler.progress

    with indexer.locked() as cache, open_cluster(cluster) if cluster else nullcontext() as workers:
        compact(folder.archive, cache, reserve=size(folder.snapshots))  # a full disk may need it first
        progress = run(work())
        compact(folder.archive, cache, reserve=size(folder.snapshots))
    check_seeds_gave_pages(folder, config, progress)
    return progress


def check_seeds_gave_pages(folder: Folder, config: CrawlConfig, progress: Progress) -> None:
    if not progress.fetched:
        reasons = "".join(f"\n  {fate}" for fate in seed_fates(folder.state, config.seeds[:_SEEDS_TOLD]))
        raise GleaneryError(f"No seed gave a page. Check these, or add others:{reasons}")
