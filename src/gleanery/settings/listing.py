"""List every setting with its default and its help, for error messages and the reference page."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.inspect import Field, Metadata, StructType, Type, UnionType, VarTupleType, type_info

from gleanery.settings.schema import Settings


class Setting(NamedTuple):
    """A setting is one key of gleanery.toml."""

    table: str
    """As its heading is written, such as `[crawl]` or `[[topics]]`; empty at the top."""
    field: Field
    description: str

    @property
    def name(self) -> str:
        return f"{self.table.strip('[]')}.{self.field.name}".lstrip(".")


def all_settings() -> list[Setting]:
    return list(_settings("", type_info(Settings)))


def _settings(heading: str, table: Type) -> Iterator[Setting]:
    assert isinstance(table, StructType)
    for field in table.fields:
        kind = field.type.types[0] if isinstance(field.type, UnionType) else field.type
        if isinstance(kind, Metadata):
            yield Setting(heading, field, (kind.extra_json_schema or {})["description"])
        elif isinstance(kind, VarTupleType):
            yield from _settings(f"[[{field.name}]]", kind.item_type)
        else:
            yield from _settings(f"[{field.name}]", kind)
