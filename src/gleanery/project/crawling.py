"""Run a crawl as a project's settings describe it."""

from collections.abc import Callable
from contextlib import nullcontext

from msgspec.structs import replace

from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.crawler import open_crawler
from gleanery.crawl.progress import Progress
from gleanery.crawl.status import seed_fates
from gleanery.errors import GleaneryError, UsageError
from gleanery.parse.compaction import compact
from gleanery.project.indexer import Indexer
from gleanery.project.topics import topics_and_marks
from gleanery.runners.runner import open_cluster, run
from gleanery.settings.schema import Settings
from gleanery.settings.seeds import check_seeds
from gleanery.store.folder import Folder, size

_SEEDS_TOLD = 20


def crawl_config(folder: Folder, settings: Settings, needs_seeds: bool = True) -> CrawlConfig:
    topics, marks = topics_and_marks(folder, settings)
    seeds = check_seeds([*settings.seeds, *(example for topic in topics for example in topic.examples)])
    if needs_seeds and not seeds:
        raise UsageError(f"There is nowhere to start. Add a seed with `gleanery init {folder.root} --seed URL`.")
    options = replace(settings.crawl, scope=settings.crawl.scope or ("web" if topics else "site"))
    return CrawlConfig(tuple(seeds), topics, marks, options, settings.network, settings.archive)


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
