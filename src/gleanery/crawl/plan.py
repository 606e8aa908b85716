"""All that a crawl is told."""

from dataclasses import dataclass

from gleanery.crawl.options import CrawlOptions
from gleanery.net.options import NetworkOptions
from gleanery.reading.options import ArchiveOptions
from gleanery.topic.definition import Mark, Topic


@dataclass(frozen=True, slots=True)
class Plan:
    seeds: tuple[str, ...]
    topics: tuple[Topic, ...]
    marks: tuple[Mark, ...]
    options: CrawlOptions
    network: NetworkOptions
    archive: ArchiveOptions
