"""Read gleanery.toml, and edit it without disturbing its comments."""

import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from gleanery.errors import UsageError
from gleanery.settings.listing import all_settings
from gleanery.settings.schema import Settings
from gleanery.store.folder import OWNER_ONLY, replace_file
from gleanery.typed_files import read_text

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

_NEW_FILE = """\
# The settings of one Gleanery search engine. All of them are listed in docs/settings.md.
format = 1
"""


def load(path: Path) -> Settings:
    return _parse(read_text(path), path)


@contextmanager
def edit(path: Path) -> Iterator["TOMLDocument"]:
    """The change is saved only if the result is valid."""
    import tomlkit

    text = read_text(path) if path.exists() else _NEW_FILE
    _parse(text, path)
    document = tomlkit.parse(text)
    yield document
    _parse(edited := tomlkit.dumps(document), path)
    if edited != text or not path.exists():
        # The file may come to hold credentials, so a new one is its owner's alone.
        replace_file(path, edited.encode(), path.stat().st_mode if path.exists() else OWNER_ONLY)


def extend(table: Any, name: str, values: list[str]) -> None:
    """Add to a list in an open document, leaving out what it already holds."""
    import tomlkit

    held = set(table.get(name, ()))
    if new := [value for value in dict.fromkeys(values) if value not in held]:
        table.setdefault(name, tomlkit.array().multiline(True)).extend(new)


def remove(table: Any, name: str, is_unwanted: Callable[[Any], bool]) -> None:
    """Take from a list in an open document."""
    items = table.get(name, [])
    for number in reversed(range(len(items))):
        if is_unwanted(items[number]):
            del items[number]


def _parse(text: str, path: Path) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(text), Settings, strict=False)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Text needs plain quotes, and a path with backslashes needs single ones." * bool(
            re.search(r"[“”\\]", text)
        )
        raise UsageError(f"{path} is not valid TOML: {error}. Correct that line.{hint}") from error
    except msgspec.ValidationError as error:
        raise UsageError(f"{path}: {_plainly(str(error))}") from error


def _plainly(problem: str) -> str:
    problem, _, place = problem.partition(" - at `$.")
    place = place.rstrip("`")
    path = re.sub(r"\[[^]]*]", "", place)
    meanings = {setting.name: setting.description for setting in all_settings()}
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        name = f"{path}.{unknown[1]}".lstrip(".")
        elsewhere = [known for known in meanings if known.rpartition(".")[2] == unknown[1]]
        close = elsewhere or get_close_matches(name.lower(), [*meanings, *Settings.__struct_fields__], 1)
        return f"there is no setting `{name}`. " + (f"Did you mean `{close[0]}`?" if close else "Remove it.")
    if place == "format":
        return "it was written for a later release. Upgrade Gleanery."
    return f"`{place}` is wrong ({problem}). {meanings.get(path, 'Correct it.')}"
