"""Writes the rows of an export as JSON Lines, CSV or Parquet."""

import csv
import io
from collections.abc import Callable
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, Literal

import msgspec

from gleanery.errors import GleaneryError, UsageError

if TYPE_CHECKING:
    from gleanery.export.rows import Rows

Format = Literal["jsonl", "csv", "parquet"]

_ROWS_AT_ONCE = 2000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def writer(format: Format) -> Callable[["Rows", BinaryIO], None]:
    writers = {"jsonl": _write_lines, "csv": _write_csv, "parquet": _write_parquet}
    if format not in writers:
        raise UsageError(f"There is no format {format!r}. Choose from {', '.join(writers)}.")
    if format == "parquet" and not find_spec("pyarrow"):
        raise GleaneryError('Parquet needs the `parquet` extra: pip install ".[parquet]"')
    return writers[format]


def _write_lines(table: "Rows", output: BinaryIO) -> None:
    output.writelines(msgspec.json.encode(row) + b"\n" for row in table.rows)


def _write_csv(table: "Rows", output: BinaryIO) -> None:
    # Without the byte order mark, Excel misreads UTF-8.
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="")
    lines = csv.writer(text)
    lines.writerow(table.columns)
    lines.writerows([_cell(getattr(row, name, None)) for name in table.columns] for row in table.rows)
    text.detach()


def _cell(value: object) -> object:
    if isinstance(value, dict | tuple | list | bool):
        return msgspec.json.encode(value).decode()
    # A spreadsheet would run a page's text as a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" \n").startswith(_FORMULA_STARTS) else value


def _write_parquet(table: "Rows", output: BinaryIO) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    text, number = pyarrow.string(), pyarrow.float64()
    types = {
        "relevance": number,
        "facets": pyarrow.map_(text, pyarrow.list_(text)),
        "topics": pyarrow.list_(text),
        "numbers": pyarrow.map_(text, number),
        "section": pyarrow.list_(text),
        "deleted": pyarrow.bool_(),
    }
    schema = pyarrow.schema([(name, types.get(name, text)) for name in table.columns])
    with ParquetWriter(output, schema, compression="zstd") as file:
        while rows := [msgspec.structs.asdict(row) for row in islice(table.rows, _ROWS_AT_ONCE)]:
            file.write_table(pyarrow.Table.from_pylist(rows, schema))
