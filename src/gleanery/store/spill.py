"""A large column is spilled to a nameless file and mapped, so it takes memory only while there is some to spare."""

import mmap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

import numpy as np
from msgspec import msgpack
from numpy.typing import DTypeLike, NDArray

T = TypeVar("T")

_LARGE_BYTES = 1 << 20


class Spill:
    """A spill is an array that is made a piece at a time."""

    def __init__(self, shape: DTypeLike, folder: Path | None) -> None:
        """With no folder for its file, it stays in memory."""
        self._shape, self._limit = np.dtype(shape), _LARGE_BYTES if folder else 0
        self._file = SpooledTemporaryFile(self._limit, dir=str(folder))  # noqa: SIM115

    def __del__(self) -> None:
        self._file.close()

    def add(self, piece: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data)

    def array(self) -> NDArray[Any]:
        """All the pieces, which may be changed."""
        with self._file as file:
            if 0 < self._limit < file.tell():
                file.flush()
                return np.frombuffer(mmap.mmap(file.fileno(), 0), self._shape)
            file.seek(0)
            return np.frombuffer(bytearray(file.read()), self._shape)


def spilled(array: NDArray[Any], folder: Path | None) -> NDArray[Any]:
    if array.nbytes <= _LARGE_BYTES or not folder:
        return array
    (spill := Spill(array.dtype, folder)).add(array)
    return spill.array().reshape(array.shape)


class SpilledValues(Generic[T]):
    """This column holds values of any size, such as texts. None can be put in once some have been taken out."""

    def __init__(self, count: int, default: T, shape: type[T], folder: Path | None) -> None:
        self._default, self._decode = default, msgpack.Decoder(shape).decode
        self._spans = spilled(np.zeros((count, 2), np.int64), folder)
        self._spill, self._end = Spill(np.uint8, folder), 0

    def put(self, rows: NDArray[np.integer[Any]] | list[int], values: Sequence[T]) -> None:
        """Equal values are stored once."""
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        packed = list(map(msgpack.encode, places))
        bounds = self._end + np.cumsum([0, *map(len, packed)])
        self._spans[rows] = np.column_stack((bounds[:-1], bounds[1:]))[[places[value] for value in values]]
        self._spill.add(np.frombuffer(b"".join(packed), np.uint8))
        self._end = bounds.item(-1)

    def take(self, rows: slice) -> list[T]:
        starts, ends = self._spans[rows].T.tolist()
        spans, packed = dict(zip(ends, starts, strict=True)), self._packed
        values = {end: self._decode(packed[start:end]) if end else self._default for end, start in spans.items()}
        return [values[end] for end in ends]

    @cached_property
    def _packed(self) -> memoryview:
        return self._spill.array().data
