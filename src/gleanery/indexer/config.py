"""The configuration is all that a build is told."""

from dataclasses import dataclass

from xxhash import xxh3_64_hexdigest

from gleanery.facets.options import FacetOptions
from gleanery.frontier.scope import Scope
from gleanery.index.options import IndexOptions
from gleanery.indexer.options import BuildOptions
from gleanery.search.options import SearchOptions
from gleanery.topic.definition import Mark, Topic


@dataclass(frozen=True, slots=True)
class BuildConfig:
    """These are the settings that a build follows, with their files read and their URLs resolved."""

    seeds: tuple[str, ...]
    topics: tuple[Topic, ...]
    marks: tuple[Mark, ...]
    scope: Scope
    options: BuildOptions
    facets: FacetOptions
    index: IndexOptions
    search: SearchOptions
    """Stored in the snapshot, so that a replica answers as its origin does."""

    @property
    def erasures(self) -> str:
        """A digest of the erased URLs, if there are any."""
        return xxh3_64_hexdigest(repr(sorted(self.options.erase)).encode()) if self.options.erase else ""

    @property
    def topic_names(self) -> tuple[str, ...]:
        return tuple(topic.name for topic in self.topics)
