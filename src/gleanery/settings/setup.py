"""Write what `init` is told into the settings. Saying the same thing twice changes nothing."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from gleanery.crawl.options import Reach
from gleanery.errors import UsageError
from gleanery.settings import file
from gleanery.settings.seeds import check_seeds
from gleanery.store.folder import Folder, unique_name

log = logging.getLogger(__name__)


def set_up(
    folder: Folder,
    topics: Sequence[str],
    ontologies: Sequence[str | Path],
    examples: Sequence[str],
    seeds: Sequence[str],
    scope: Reach | None,
) -> None:
    """Seeds are added to those that the project has. Topics replace its topics."""
    seeds = check_seeds(seeds)
    tables = _topic_tables([topic.strip() for topic in topics], [*map(str, ontologies)], check_seeds(examples))
    _check(tables)
    if folder.root.exists() and not folder.root.is_dir():
        raise UsageError(f"{folder.root} is a file. Name a folder for the search engine.")
    folder.root.mkdir(parents=True, exist_ok=True)
    with file.edit(folder.settings) as document:
        file.extend(document, "seeds", seeds)
        if tables:
            _set_topics(folder, document, [_with_own_files(folder, table) for table in tables])
        if scope:
            document.setdefault("crawl", {})["scope"] = scope


def _topic_tables(descriptions: list[str], ontologies: list[str], examples: list[str]) -> list[dict[str, Any]]:
    """One description takes every ontology, and equal numbers pair off. Otherwise each is a topic of its own."""
    if not all(descriptions):
        raise UsageError('A topic is empty. Describe it in a few words, like --topic "English grammar lessons".')
    tables: list[dict[str, Any]] = [{"description": description} for description in dict.fromkeys(descriptions)]
    if len(tables) == 1 and ontologies:
        tables[0]["ontology"] = ontologies
    elif len(tables) == len(ontologies):
        for table, ontology in zip(tables, ontologies, strict=True):
            table["ontology"] = [ontology]
    else:
        tables += [{"ontology": [ontology]} for ontology in ontologies]
    if examples and len(tables) > 1:
        raise UsageError(
            "With several topics, it is not clear whose an example is. List each under its topic in gleanery.toml."
        )
    return [(tables[0] if tables else {}) | {"examples": examples}] if examples else tables


def _check(tables: list[dict[str, Any]]) -> None:
    """Read the ontologies now, so that a wrong one stops `init` before anything is written."""
    if any("ontology" in table for table in tables) or len(tables) > 1:
        import msgspec

        from gleanery.topic.definition import load_topics
        from gleanery.topic.options import TopicOptions

        load_topics(msgspec.convert(tables, list[TopicOptions]), Path())


def _with_own_files(folder: Folder, table: dict[str, Any]) -> dict[str, Any]:
    """A project keeps copies of its ontologies, so that it can be moved."""
    names = []
    for name in table.get("ontology", ()):
        if (source := Path(name)).is_file():
            copy = folder.inputs / source.name
            if f"inputs/{copy.name}" in names:
                raise UsageError(f"Two ontologies are both named {copy.name}. Rename one.")
            folder.inputs.mkdir(exist_ok=True)
            copy.write_bytes(source.read_bytes())
        names.append(f"inputs/{source.name}" if source.is_file() else name)
    return table | {"ontology": names} if names else table


def _set_topics(folder: Folder, document: tomlkit.TOMLDocument, tables: list[dict[str, Any]]) -> None:
    """A topic that is named again keeps whatever the operator has added to it since."""
    existing = document.get("topics", [])

    def counterpart(table: dict[str, Any]) -> Any:
        key = next(iter(table))
        return next((topic for topic in existing if topic.get(key) == table[key]), None)

    kept = [counterpart(table) for table in tables]
    if dropped := [topic for topic in existing if topic not in kept]:
        folder.inputs.mkdir(exist_ok=True)
        backup = shutil.copy(folder.settings, folder.inputs / f"gleanery-{unique_name()}.toml")
        log.warning("The project's topics have changed. The earlier settings are in %s.", backup)
    for table, topic in zip(tables, kept, strict=True):
        if topic is None:
            document.setdefault("topics", tomlkit.aot()).append(table)
        else:
            topic.update({key: value for key, value in table.items() if topic.get(key) != value})
    file.remove(document, "topics", dropped.__contains__)
