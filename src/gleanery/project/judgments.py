"""Write the operator's corrections into the settings."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import tomlkit

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.facets.spelling import fold
from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.topic.definition import load_topics

Judgment = Literal["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]

_LONGEST_FACET_NAME = 60
_LISTS = {"spam": "spam", "not-spam": "not_spam", "removed": "remove"}
_WITHDRAWS = {"spam": ["not_spam"], "not-spam": ["spam"], "none": list(_LISTS.values())}


def mark(folder: Folder, settings: Settings, url: str, judgment: Judgment, topic: str) -> None:
    """A judgment replaces those that it contradicts, and `none` withdraws all."""
    is_this_page = partial(_is_same_page, url=url)
    about_topic = judgment in ("on-topic", "off-topic")
    if about_topic:
        _topic_numbers(folder, settings, topic)
    with file.edit(folder.settings) as document:
        for name in _WITHDRAWS.get(judgment, ()):
            file.remove(document.get("build", {}), name, is_this_page)
        if about_topic or judgment == "none":
            file.remove(document, "marks", lambda old: is_this_page(old["url"]) and topic in ("", old.get("topic")))
        if about_topic:
            new = {"url": url, "on_topic": judgment == "on-topic"} | ({"topic": topic} if topic else {})
            document.setdefault("marks", tomlkit.aot()).append(new)
        elif judgment in _LISTS:
            file.extend(document.setdefault("build", {}), _LISTS[judgment], [url])


def veto(folder: Folder, settings: Settings, words: Sequence[str], topic: str) -> None:
    numbers = _topic_numbers(folder, settings, topic)
    with file.edit(folder.settings) as document:
        for number in numbers:
            file.extend(document["topics"][number], "veto", list(words))


def allow(folder: Folder, settings: Settings, word: str, topic: str) -> None:
    """Withdraw a veto."""
    numbers = _topic_numbers(folder, settings, topic)
    with file.edit(folder.settings) as document:
        for number in numbers:
            file.remove(document["topics"][number], "veto", lambda vetoed: vetoed == word)


def pin(folder: Folder, query: str, url: str, pinned: bool) -> None:
    if not (query := " ".join(query.lower().split())):
        raise UsageError("A page is pinned to a search. Give the search's words.")
    with file.edit(folder.settings) as document:
        pins = document.setdefault("search", {}).setdefault("pinned", {})
        # The file may spell the search otherwise, if it was written by hand.
        query = next((written for written in pins if written.lower().split() == query.split()), query)
        if pinned:
            file.extend(pins, query, [url])
        else:
            file.remove(pins, query, lambda old: _is_same_page(old, url))
            if not pins.get(query):
                pins.pop(query, None)


def rename_facet(folder: Folder, name: str, new_name: str) -> None:
    """`name` is the one shown now, which may be the outcome of an earlier renaming."""
    new_name = " ".join(new_name.split())
    if not 0 < len(new_name) <= _LONGEST_FACET_NAME or ":" in new_name:
        raise UsageError(f"A filter's name has from 1 to {_LONGEST_FACET_NAME} characters, and no colon.")
    with file.edit(folder.settings) as document:
        names = document.setdefault("facets", {}).setdefault("rename", {})
        for original in [name, *(original for original, shown in names.items() if fold(shown) == fold(name))]:
            names[original] = new_name
        # Renaming is not chained, and the new name may once have been renamed itself.
        names.pop(new_name, None)


def hide_facet(folder: Folder, name: str, hidden: bool) -> None:
    with file.edit(folder.settings) as document:
        if hidden:
            file.extend(document.setdefault("facets", {}), "hide", [name])
        else:
            file.remove(document.get("facets", {}), "hide", lambda old: old == name)


def _is_same_page(typed: str, url: str) -> bool:
    return urls.key(urls.typed(typed) or typed) == urls.key(url)


def _topic_numbers(folder: Folder, settings: Settings, name: str) -> list[int]:
    names = [topic.name for topic in load_topics(settings.topics, folder.root)]
    if not names:
        raise UsageError(f"This project has no topic. Give it one with `gleanery init {folder.root} --topic TEXT`.")
    if name and name not in names:
        raise UsageError(f"There is no topic named {name!r}. Choose from {', '.join(map(repr, names))}.")
    return [number for number, other in enumerate(names) if name in ("", other)]
