"""A value that many tasks need, or that one leaves for another, lies in the store. Only its place is sent to them."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from gleanery import serialization
from gleanery.index.arrays import Numbering
from gleanery.parse.cache import DamagedCacheError
from gleanery.serialization import with_checksum, without_checksum
from gleanery.store.files import TASKS, Store

Key = TypeVar("Key")
T = TypeVar("T")

_WORTH_A_FILE = 1 << 18


class Shared(Struct, frozen=True, array_like=True, gc=False):
    """A shared value is one that any task can load. It lies in part of a file, unless it is `packed` right here."""

    name: str = ""
    start: int = 0
    end: int = 0
    packed: bytes = b""

    @classmethod
    def of(cls, value: object, store: Store) -> "Shared":
        return cls.several({0: value}, store)[0]

    @classmethod
    def several(cls, values: Mapping[Key, object], store: Store) -> dict[Key, "Shared"]:
        """They have one file between them."""
        packed = {key: serialization.encode(value) for key, value in values.items()}
        if sum(map(len, packed.values())) < _WORTH_A_FILE:
            return {key: cls(packed=each) for key, each in packed.items()}
        return cls._filed(packed, store)

    def in_file(self, store: Store) -> "Shared":
        """The same value, in a file however small it is."""
        return self if self.name else self._filed({0: self.packed}, store)[0]

    @classmethod
    def _filed(cls, packed: Mapping[Key, bytes], store: Store) -> dict[Key, "Shared"]:
        pieces = list(map(with_checksum, packed.values()))
        store.write(name := _name(content := b"".join(pieces)), content)
        spans = pairwise(accumulate(map(len, pieces), initial=0))
        return {key: cls(name, *span) for key, span in zip(packed, spans, strict=True)}

    def load(self, store: Store, shape: type[T]) -> T:
        packed = read_checked(store, self.name, self.start, self.end) if self.name else self.packed
        value: T = serialization.decoder(shape).decode(packed)
        return value


class SharedColumn(NamedTuple):
    """A shared column may have a row for every page. So a task maps it, and takes memory only for what it looks at."""

    name: str
    rows: NDArray[Any]
    """None of them, if they are in a file."""

    @classmethod
    def of(cls, rows: NDArray[Any], store: Store) -> "SharedColumn":
        if rows.nbytes < _WORTH_A_FILE:
            return cls("", rows)
        store.write(name := _name(content := np.ascontiguousarray(rows).view(np.uint8).data), content)
        return cls(name, np.zeros(0, rows.dtype))

    def load(self, store: Store) -> NDArray[Any]:
        if not self.name:
            return self.rows
        with suppress(FileNotFoundError, ValueError):  # an empty file cannot be mapped
            if _name(content := store.map(self.name)) == self.name:
                return np.frombuffer(content, self.rows.dtype)
        raise _damage(store, self.name)

    def discard(self, store: Store) -> None:
        if self.name:
            store.delete([self.name])


class SharedNumbering(NamedTuple):
    """This is a `Numbering`, as shared columns."""

    keys: SharedColumn
    numbers: SharedColumn

    @classmethod
    def of(cls, numbering: Numbering, store: Store) -> "SharedNumbering":
        return cls._make(SharedColumn.of(column, store) for column in numbering)

    def load(self, store: Store) -> Numbering:
        return Numbering._make(column.load(store) for column in self)


def read_checked(store: Store, name: str, start: int, end: int) -> bytes:
    with suppress(FileNotFoundError):  # another task has just found it damaged
        if (content := without_checksum(store.read_range(name, start, end))) is not None:
            return content
    raise _damage(store, name)


def _name(content: bytes | memoryview) -> str:
    return f"{TASKS}/{xxh3_128_hexdigest(content)}"


def _damage(store: Store, name: str) -> DamagedCacheError:
    store.delete(list(store.sizes(TASKS)))  # other results may refer to it
    return DamagedCacheError(f"{name} was damaged. It is only a cache: run the same command again.")
