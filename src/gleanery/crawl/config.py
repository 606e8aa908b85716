"""Gather all that a crawl is told."""

from dataclasses import dataclass

from gleanery.crawl.options import CrawlOptions
from gleanery.fetch.options import NetworkOptions
from gleanery.frontier.schedule import HOUR, RevisitSchedule
from gleanery.frontier.scope import Scope
from gleanery.parse.options import ArchiveOptions
from gleanery.topic.definition import Mark, Topic


@dataclass(frozen=True, slots=True)
class CrawlConfig:
    """The settings of one crawl, with the seeds resolved and the topics loaded."""

    seeds: tuple[str, ...]
    topics: tuple[Topic, ...]
    marks: tuple[Mark, ...]
    options: CrawlOptions
    network: NetworkOptions
    archive: ArchiveOptions
    erased: tuple[str, ...] = ()
    """URLs whose text must never come back into the archive."""

    @property
    def scope(self) -> Scope:
        return Scope(self.seeds, self.options.scope == "web", self.options.include, self.options.exclude)

    @property
    def schedule(self) -> RevisitSchedule:
        return RevisitSchedule(self.options.min_revisit_hours * HOUR, self.options.max_revisit_hours * HOUR)

    @property
    def roams(self) -> bool:
        """Whether it follows a topic over the open web, where most links lead to nothing of use."""
        return bool(self.topics) and self.options.scope == "web"
