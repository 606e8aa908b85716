"""A topic as the operator defined it, with its ontologies read."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from gleanery.topic.options import Term, TopicOptions


class Topic(Struct, frozen=True):
    name: str
    description: str = ""
    terms: tuple[Term, ...] = ()
    exclude: tuple[str, ...] = ()
    veto: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    relevance_limit: float = 0.5


class Mark(Struct, frozen=True):
    """The operator's word on one page. With no topic named, it holds for every topic."""

    url: str
    on_topic: bool
    topic: str = ""


def load_topics(tables: Sequence[TopicOptions], folder: Path) -> tuple[Topic, ...]:
    """The topics that the settings describe. Ontology paths are relative to `folder`."""
    return tuple(
        Topic(
            table.name or table.description.partition(":")[0],
            table.description,
            tuple(Term(term) if isinstance(term, str) else term for term in table.terms),
            table.exclude,
            table.veto,
            table.examples,
            table.relevance_limit,
        )
        for table in tables
    )
