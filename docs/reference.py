"""Write the command and settings references from the code: python -m docs.reference"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click
import msgspec
import tomlkit
from msgspec.inspect import Field

from gleanery.cli import gleanery
from gleanery.settings.listing import all_settings

COMMANDS_OPENING = """\
# Commands

`DIR` is one search engine's folder. A flag overrides a [setting](settings.md). Data goes to standard output, and
messages to standard error. The exit code is 0 on success, 2 for a wrong call or input file, 130 after Ctrl-C, and
otherwise 1."""
SETTINGS_OPENING = """\
# Settings

They live in `DIR/gleanery.toml`, and none is required. `gleanery run` follows changes to the file as it runs."""


def commands() -> Iterator[str]:
    yield COMMANDS_OPENING
    yield from _commands(gleanery, click.Context(gleanery, info_name="gleanery", terminal_width=110))


def _commands(group: click.Group, parent: click.Context) -> Iterator[str]:
    for name, command in group.commands.items():
        context = click.Context(command, parent, name, terminal_width=110, help_option_names=[])
        if isinstance(command, click.Group):
            yield from _commands(command, context)
        else:
            yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"


def settings() -> Iterator[str]:
    yield SETTINGS_OPENING
    for table, members in groupby(all_settings(), lambda setting: setting.table):
        rows = (f"| `{each.field.name}` | {_default(each.field)} | {each.description} |" for each in members)
        yield "\n".join([f"## `{table}`\n"] * bool(table) + ["| Name | Default | Meaning |", "|---|---|---|", *rows])


def _default(field: Field) -> str:
    if field.required:
        return "required"
    if field.default in (None, "", (), msgspec.NODEFAULT) or isinstance(field.default, msgspec.Struct):
        return ""
    return f"`{tomlkit.item(field.default).as_string()}`"


def pages() -> dict[Path, str]:
    return {
        Path(__file__).with_name(f"{page.__name__}.md"): "\n\n".join(page()) + "\n" for page in (commands, settings)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
