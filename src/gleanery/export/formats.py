"""The searchable pages as JSON Lines, CSV or Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO, Literal

import msgspec

from gleanery import urls
from gleanery.errors import GleaneryError
from gleanery.records import Entry, Facets

Format = Literal["jsonl", "csv", "parquet"]

_ROWS_AT_ONCE = 2000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Exported(msgspec.Struct, frozen=True):
    url: str
    title: str
    text: str
    site: str
    lang: str
    date: str | None
    relevance: float
    facets: Facets
    topics: tuple[str, ...]
    filetype: str


def exported(pages: Iterable[tuple[Entry, str]]) -> Iterator[Exported]:
    for entry, text in pages:
        site, date = urls.host(entry.url), entry.date or None
        yield Exported(
            entry.url,
            entry.title,
            text,
            site,
            entry.lang,
            date,
            entry.relevance,
            entry.facets,
            entry.topics,
            entry.filetype,
        )


def write(pages: Iterator[Exported], output: BinaryIO, format: Format) -> None:
    {"jsonl": _write_lines, "csv": _write_csv, "parquet": _write_parquet}[format](pages, output)


def _write_lines(pages: Iterator[Exported], output: BinaryIO) -> None:
    output.writelines(msgspec.json.encode(page) + b"\n" for page in pages)


def _write_csv(pages: Iterator[Exported], output: BinaryIO) -> None:
    # Without the byte order mark, Excel misreads UTF-8.
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="")
    table = csv.writer(text)
    table.writerow(Exported.__struct_fields__)
    table.writerows(map(_cell, msgspec.structs.astuple(page)) for page in pages)
    text.detach()


def _cell(value: object) -> object:
    if isinstance(value, dict | tuple):
        return msgspec.json.encode(value).decode()
    # A spreadsheet would run a page's text as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" \n").startswith(_FORMULA_STARTS) else value


def _write_parquet(pages: Iterator[Exported], output: BinaryIO) -> None:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetWriter
    except ModuleNotFoundError as error:
        raise GleaneryError('Parquet needs the `parquet` extra: pip install ".[parquet]"') from error

    text = pyarrow.string()
    types = {
        "relevance": pyarrow.float64(),
        "facets": pyarrow.map_(text, pyarrow.list_(text)),
        "topics": pyarrow.list_(text),
    }
    schema = pyarrow.schema([(name, types.get(name, text)) for name in Exported.__struct_fields__])
    with ParquetWriter(output, schema, compression="zstd") as writer:
        while rows := [msgspec.structs.asdict(page) for page in islice(pages, _ROWS_AT_ONCE)]:
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))
