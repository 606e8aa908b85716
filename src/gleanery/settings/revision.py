"""Changed settings are written into gleanery.toml, touching only the lines that differ."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct, to_builtins

from gleanery.settings import file
from gleanery.settings.schema import Settings
from gleanery.topic.options import TopicOptions

_MOST_DELETIONS = 500
"""Each costs a pass over the list, so past this many the list is written anew, without the comments inside it."""


def revise(path: Path, new: Settings) -> None:
    """Topics go by position, and a blank one is removed."""
    with file.edit(path) as document:
        old = file.load(path)
        for number, (before, after) in enumerate(zip_longest(old.topics, new.topics, fillvalue=TopicOptions())):
            if number >= len(old.topics):
                document.setdefault("topics", tomlkit.aot()).append({})
            _revise_table(document["topics"][number], before, after)
        _revise_table(document, old, new)
        file.remove(document, "topics", lambda table: not any(table.values()))


def _revise_table(table: Any, old: Struct, new: Struct) -> None:
    blank = type(new)()
    for name in new.__struct_fields__:
        before, after = getattr(old, name), getattr(new, name)
        if before == after or name == "topics":
            continue
        if isinstance(after, Struct):
            _revise_table(table.setdefault(name, {}), before, after)
        elif after == getattr(blank, name) and not after:
            del table[name]
        else:
            _revise_value(table, name, before, after)


def _revise_value(table: Any, name: str, old: Any, new: object) -> None:
    if isinstance(new, tuple):
        _revise_list(table.setdefault(name, tomlkit.array().multiline(True)), old or (), new)
    elif isinstance(new, dict):
        _revise_mapping(table, name, old or {}, new)
    else:
        table[name] = new


def _revise_mapping(table: Any, name: str, old: Mapping[str, object], new: Mapping[str, object]) -> None:
    table.setdefault(name, {})
    for key in old.keys() - new.keys():
        del table[name][key]
    for key, value in new.items():
        if value != old.get(key):
            _revise_value(table[name], key, old.get(key), value)


def _revise_list(items: Any, old: Sequence[object], new: Sequence[object]) -> None:
    wanted, held = set(new), set(old)
    unwanted = [number for number, value in enumerate(old) if value not in wanted]
    if len(unwanted) > _MOST_DELETIONS and all(isinstance(value, str) for value in new):
        items.clear()
        items.extend(new)
        return
    for number in reversed(unwanted):
        del items[number]
    items.extend(to_builtins(value) for value in new if value not in held)
