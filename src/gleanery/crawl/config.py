"""All that a crawl is told."""

from dataclasses import dataclass

from gleanery.crawl.options import CrawlOptions
from gleanery.fetch.options import NetworkOptions
from gleanery.parse.options import ArchiveOptions
from gleanery.topic.definition import Mark, Topic


@dataclass(frozen=True, slots=True)
class CrawlConfig:
    seeds: tuple[str, ...]
    topics: tuple[Topic, ...]
    marks: tuple[Mark, ...]
    options: CrawlOptions
    network: NetworkOptions
    archive: ArchiveOptions
