"""Declare the shape of gleanery.toml."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from gleanery.crawl.options import CrawlOptions
from gleanery.edge.options import EdgeOptions
from gleanery.errors import UsageError
from gleanery.facets.options import FacetOptions
from gleanery.fetch.options import NetworkOptions
from gleanery.index.options import IndexOptions
from gleanery.indexer.options import BuildOptions
from gleanery.parse.options import ArchiveOptions
from gleanery.search.options import SearchOptions
from gleanery.serve_options import ServeOptions
from gleanery.store.options import StorageOptions
from gleanery.topic.options import TopicOptions

Table = TypeVar("Table", bound=Struct)


class MarkOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[[marks]]` table says that one page is on or off a topic."""

    url: Annotated[str, Meta(description="The page that the operator has judged.")]
    on_topic: Annotated[bool, Meta(description="Whether the page is on topic.")]
    topic: Annotated[str, Meta(description="The topic's name. Unset: every topic.")] = ""


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings are the whole of gleanery.toml, as typed values."""

    format: Annotated[Literal[1], Meta(description="The version of this file's layout.")] = 1
    seeds: Annotated[tuple[str, ...], Meta(description="Where the crawl starts.")] = ()
    topics: tuple[TopicOptions, ...] = ()
    marks: tuple[MarkOptions, ...] = ()
    crawl: CrawlOptions = CrawlOptions()
    network: NetworkOptions = NetworkOptions()
    archive: ArchiveOptions = ArchiveOptions()
    storage: StorageOptions = StorageOptions()
    build: BuildOptions = BuildOptions()
    facets: FacetOptions = FacetOptions()
    index: IndexOptions = IndexOptions()
    search: SearchOptions = SearchOptions()
    serve: ServeOptions = ServeOptions()
    edge: EdgeOptions = EdgeOptions()

    @property
    def has_seeds(self) -> bool:
        """Whether a crawl has somewhere to start."""
        return bool(self.seeds) or any(topic.examples for topic in self.topics)


def override(table: Table, values: Mapping[str, object]) -> Table:
    """Replace some values of a table, checking them like those in the file. None leaves a value as it is."""
    given = {name: value for name, value in values.items() if value is not None}
    try:
        return msgspec.convert(msgspec.structs.asdict(table) | given, type(table))
    except msgspec.ValidationError as error:
        raise UsageError(f"{str(error).replace('`$.', '`')}.") from error
