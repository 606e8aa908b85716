"""Try the topics on one page, as a crawl would meet it. Nothing is stored."""

import asyncio

import numpy as np
from msgspec import Struct

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.crawl.page_fetcher import PageFetcher, open_page_fetcher
from gleanery.errors import GleaneryError
from gleanery.fetch.failure import Failure
from gleanery.frontier.url_record import UrlRecord
from gleanery.parse.config import ParseConfig
from gleanery.project.crawl_config import crawl_config
from gleanery.records import Rejection
from gleanery.runners.blocking import off_the_loop
from gleanery.runners.runner import run
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.topic.assess import assess
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.judge import Arrival

_SEEDS_READ = 3
_PAGE_SECONDS, _SEED_SECONDS = 45, 15
_OPENING_CHARACTERS = 300


class Trial(Struct, frozen=True):
    url: str
    """After any redirects."""
    title: str
    opening: str
    relevance: dict[str, float]
    """By topic."""
    on_topic: bool
    reasons: dict[str, str]
    """By topic."""


def try_url(folder: Folder, settings: Settings, url: str) -> Trial:
    """The address guard and robots.txt apply, so only the seeds' hosts may be private."""
    settings.edge.refuse_on_edge()
    return off_the_loop(lambda: run(_try(crawl_config(folder, settings, needs_seeds=False), url)))


async def _try(config: CrawlConfig, url: str) -> Trial:
    """The page is judged as a build of it and a few seeds would judge it."""
    seeds = [seed for seed in config.seeds if urls.key(seed) != urls.key(url)][:_SEEDS_READ] if config.topics else []
    async with open_page_fetcher(config, ParseConfig(max_links=0, for_topics=True)) as page_fetcher:
        tried, *guides = await asyncio.gather(
            _read(page_fetcher, config, url, is_seed=False),
            *(_read(page_fetcher, config, seed, is_seed=True) for seed in seeds),
        )
    if isinstance(tried, Rejection):
        raise GleaneryError(f"That page could not be read ({tried}).")
    read = [*(guide for guide in guides if isinstance(guide, Arrival)), tried]
    pages, no_links = [arrival.page for arrival in read], np.zeros(0, np.int32)
    features, seed_numbers = [arrival.features for arrival in read], range(len(read) - 1)
    corpus = TopicCorpus([page.url for page in pages], features, pages.__getitem__, no_links, no_links, seed_numbers)
    assessment, names = assess(config.topics, corpus, config.marks), [topic.name for topic in config.topics]
    return Trial(
        tried.page.url,
        tried.page.title,
        tried.page.text[:_OPENING_CHARACTERS],
        dict(zip(names, assessment.relevance[-1].tolist(), strict=True)),
        not names or bool(assessment.supports[-1].any()),
        dict(zip(names, assessment.reasons[-1], strict=True)),
    )


async def _read(page_fetcher: PageFetcher, config: CrawlConfig, url: str, is_seed: bool) -> Arrival | Rejection:
    key = urls.key(url)
    try:
        async with asyncio.timeout(_SEED_SECONDS if is_seed else _PAGE_SECONDS):
            for _ in range(config.options.max_redirects + 1):
                fetched = await page_fetcher.visit(UrlRecord(urls.key(url), url, urls.host(url), order=0))
                if isinstance(fetched, Failure):
                    return Rejection(fetched.reason, fetched.detail)
                summary = fetched.summary
                if summary.target:
                    url = summary.target
                elif fetched.page and summary.facts and not summary.rejection:
                    return Arrival(key, fetched.page, summary.facts.features, depth=0 if is_seed else 1)
                else:
                    return summary.rejection or Rejection(summary.outcome)
    except TimeoutError:
        return Rejection("timed out")
    return Rejection("too many redirects")
