"""Load the topics that the operator has defined, and read their ontologies."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gleanery import urls, words
from gleanery.errors import UsageError
from gleanery.topic.ontology import locate, read_terms
from gleanery.topic.options import Term, TopicOptions

IMPORTS = "imports"
"""In a topic's `keep`, this stands for every page that was imported."""
_LONGEST_NAME = 40


class Topic(Struct, frozen=True):
    """Holds a subject as the operator defined it. `TopicOptions` describes the fields."""

    name: str
    description: str = ""
    terms: tuple[Term, ...] = ()
    exclude: tuple[str, ...] = ()
    veto: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    relevance_limit: float = 0.5
    keep: tuple[str, ...] = ()


class Mark(Struct, frozen=True):
    """The operator's word on one page. With no topic named, it holds for every topic."""

    url: str
    on_topic: bool
    topic: str = ""


def rulings(topic: Topic, marks: Sequence[Mark]) -> dict[int, float]:
    """By URL key, 1 for each example or page marked on the topic, and 0 for each marked off. The last mark stands."""
    ruled = [Mark(url, True) for url in topic.examples] + [mark for mark in marks if mark.topic in ("", topic.name)]
    return {urls.key(mark.url): float(mark.on_topic) for mark in ruled}


def load_topics(tables: Sequence[TopicOptions], folder: Path) -> tuple[Topic, ...]:
    """The topics that the settings describe. Ontology paths are relative to `folder`."""
    topics: dict[str, Topic] = {}
    for number, table in enumerate(tables, 1):
        place = f"Topic {number} in {folder / 'gleanery.toml'}"
        topic = _load(table, folder, place)
        name = table.name.strip() or _unused_name(topic, table, number, set(topics))
        if name in topics:
            raise UsageError(f"{place} is named {name!r}, as an earlier one is. Give each topic its own name.")
        topics[name] = replace(topic, name=name)
    return tuple(topics.values())


def _load(table: TopicOptions, folder: Path, place: str) -> Topic:
    terms = [Term(term) if isinstance(term, str) else term for term in table.terms]
    terms += [term for source in table.ontology for term in read_terms(locate(source, folder))]
    examples = tuple(urls.typed(url) or "" for url in table.examples)
    if "" in examples:
        wrong = table.examples[examples.index("")]
        raise UsageError(f"{place} has the example {wrong!r}, which is not a web address. Give its whole URL.")
    if not (examples or any(map(words.tokens, [table.description, *(term.term for term in terms)]))):
        raise UsageError(f"{place} is empty. Give it a description, terms, examples or an ontology.")
    keep = tuple(IMPORTS if name.lower() == IMPORTS else name for name in map(str.strip, table.keep) if name)
    description = " ".join(table.description.split())
    return Topic("", description, tuple(terms), table.exclude, table.veto, examples, table.relevance_limit, keep)


def _unused_name(topic: Topic, table: TopicOptions, number: int, taken: set[str]) -> str:
    candidates = [
        re.split(r"[:：]", topic.description)[0],
        topic.description,
        *(Path(source).stem for source in table.ontology[:1]),
        *(term.term for term in topic.terms[:1]),
    ]
    names = (line.strip(" ,;.") for text in candidates for line in textwrap.wrap(text, _LONGEST_NAME)[:1])
    return next((name for name in names if name and name not in taken), f"topic {number}")
