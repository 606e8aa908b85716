"""Reads the records of JSON Lines or a JSON array as plain fields, with the place where each stands."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

import msgspec

from gleanery.errors import UsageError
from gleanery.typed_files.tables import MAX_MIB

T = TypeVar("T")

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_SHAPE = 'Each record must be like {"url": "https://example.org/a", "title": "...", "text": "..."}.'
_BYTE = re.compile(r"\(byte (\d+)\)")
_DECODER = msgspec.json.Decoder(dict[str, object])


@dataclass(frozen=True)
class JsonRecords:
    """The records of JSON Lines, or of one JSON array. `prefix` names the file in messages."""

    file: BinaryIO
    prefix: str
    max_bytes: int

    def __iter__(self) -> Iterator[tuple[str, Mapping[str, object]]]:
        # A second pass may begin in the middle of the first, which then carries on where it was.
        resume_at = self.file.tell()
        self.file.seek(0)
        encoding = json.detect_encoding(self.file.read(4))
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, "surrogateescape")
        try:
            yield from self._records(text)
        finally:
            if not self.file.closed:
                text.detach().seek(resume_at)

    def _records(self, text: io.TextIOWrapper) -> Iterator[tuple[str, Mapping[str, object]]]:
        is_first = True
        for number, line in enumerate(iter(lambda: text.readline(self.max_bytes + 1), ""), 1):
            # Files that were joined keep their byte order marks.
            start, place = line.lstrip("\ufeff \t"), f"{self.prefix}line {number}"
            if is_first and start.startswith("["):
                whole = start + text.read(MAX_MIB << 20)
                if text.read(1):
                    raise UsageError(f"{place}: this array is over {MAX_MIB} MiB. Write one record a line.")
                array = _decode(whole, f"{self.prefix}the array", msgspec.json.Decoder(list[dict[str, object]]).decode)
                yield from ((f"{self.prefix}record {index}", fields) for index, fields in enumerate(array, 1))
            elif len(line) > self.max_bytes:
                raise UsageError(f"{place}: it is longer than network.max_page_mib.")
            elif start.strip() and not start.startswith(("#", "//")):
                is_first = False
                yield place, _decode(start, place, _DECODER.decode)


def _decode(text: str, place: str, decode: Callable[[str], T]) -> T:
    try:
        return decode(text)
    except UnicodeError as error:
        raise UsageError(f"{place}: this is not UTF-8. Save the file as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        cause = _BYTE.sub(lambda at: f"at {text.encode()[int(at[1]) :][:20].decode(errors='ignore')!r}", str(error))
        raise UsageError(f"{place}: {cause}. {_SHAPE}") from error
