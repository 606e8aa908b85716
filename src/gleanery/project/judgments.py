"""Write the operator's corrections into the settings."""

from collections.abc import Sequence
from typing import Literal

import tomlkit

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.topic.definition import load_topics

Judgment = Literal["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]

_LISTS = {"spam": "spam", "not-spam": "not_spam", "removed": "remove"}
_WITHDRAWS = {"spam": ["not_spam"], "not-spam": ["spam"], "none": list(_LISTS.values())}


def mark(folder: Folder, settings: Settings, url: str, judgment: Judgment, topic: str) -> None:
    """A judgment replaces those that it contradicts, and `none` withdraws all."""

    def is_this_page(text: str) -> bool:
        return urls.key(urls.typed(text) or text) == urls.key(url)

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


def _topic_numbers(folder: Folder, settings: Settings, name: str) -> list[int]:
    names = [topic.name for topic in load_topics(settings.topics, folder.root)]
    if not names:
        raise UsageError(f"This project has no topic. Give it one with `gleanery init {folder.root} --topic TEXT`.")
    if name and name not in names:
        raise UsageError(f"There is no topic named {name!r}. Choose from {', '.join(map(repr, names))}.")
    return [number for number, other in enumerate(names) if name in ("", other)]
