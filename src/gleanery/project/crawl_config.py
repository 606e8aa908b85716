"""Resolve a project's settings into what a crawl is told. A build needs it too, and it loads no crawler."""

from msgspec.structs import replace

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.errors import UsageError
from gleanery.project.topics import topics_and_marks
from gleanery.settings.schema import Settings
from gleanery.settings.seeds import check_seeds
from gleanery.store.folder import Folder


def crawl_config(folder: Folder, settings: Settings, needs_seeds: bool = True) -> CrawlConfig:
    topics, marks = topics_and_marks(folder, settings)
    seeds = check_seeds([*settings.seeds, *(example for topic in topics for example in topic.examples)])
    if needs_seeds and not seeds:
        raise UsageError(f"There is nowhere to start. Add a seed with `gleanery init {folder.root} --seed URL`.")
    options = replace(settings.crawl, scope=settings.crawl.scope or ("web" if topics else "site"))
    erased = tuple(filter(None, map(urls.typed, settings.build.erase)))
    return CrawlConfig(tuple(seeds), topics, marks, options, settings.network, settings.archive, erased)
