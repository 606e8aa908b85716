"""These helpers keep records of arrays in memory-mapped files, and hold a few array idioms."""

import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from gleanery import urls

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Records = NDArray[np.void]

_WORTH_PARTITIONING = 200
_KEYS_AT_ONCE = 1 << 18
"""A search by bisection takes several times the memory of its keys."""

NOTHING: Integers = np.zeros(0, np.int32)
NOWHERE = -1

_Record = TypeVar("_Record", bound=msgspec.Struct)
_ALIGNMENT = np.lib.format.ARRAY_ALIGN


class Numbering(NamedTuple):
    """A numbering gives a number to each of some URL keys."""

    keys: NDArray[np.int64]
    """In order."""
    numbers: NDArray[np.int32]

    @classmethod
    def made(cls, keys: Integers, numbers: Integers | None = None) -> "Numbering":
        """Each key gets its own place, unless `numbers` are given."""
        order = keys.argsort().astype(np.int32)
        own = order if numbers is None else numbers[order].astype(np.int32, copy=False)
        return cls(keys[order].astype(np.int64, copy=False), own)

    def of(self, keys: Integers) -> NDArray[np.int32]:
        """`NOWHERE` for a key that has none."""
        found = np.full(len(keys), NOWHERE, np.int32)
        for run, places, is_known in _bisected(self.keys, keys):
            found[run] = np.where(is_known, self.numbers.take(places, mode="clip"), NOWHERE)
        return found

    def of_url(self, url: str) -> int:
        place = int(self.keys.searchsorted(key := urls.key(url)))
        return int(self.numbers[place]) if place < len(self.keys) and self.keys.item(place) == key else NOWHERE


def save(path: Path, record: msgspec.Struct) -> None:
    """Write each field in NumPy's own format, one after another: one file costs a reader only one descriptor."""
    with path.open("wb") as file:
        for array in msgspec.structs.astuple(record):
            np.lib.format.write_array(file, np.ascontiguousarray(array), version=(1, 0))
            file.write(bytes(-file.tell() % _ALIGNMENT))


def load(path: Path, kind: type[_Record]) -> _Record:
    """The record that `save` wrote. Its arrays stay readable after the file is deleted."""
    arrays = []
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        for _ in kind.__struct_fields__:
            np.lib.format.read_magic(file)
            shape, _order, dtype = np.lib.format.read_array_header_1_0(file)
            arrays.append(np.ndarray(shape, dtype, data, file.tell()))
            file.seek(arrays[-1].nbytes + -arrays[-1].nbytes % _ALIGNMENT, 1)
    return kind(*arrays)


def bounds(sizes: Sequence[int] | Integers) -> Integers:
    """Where items of these sizes start when laid end to end, and then where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=edges[1:])
    return edges


def isin(values: Integers, others: Integers | Sequence[int]) -> Mask:
    """As `np.isin`, which first makes both arrays unique, and so takes 0.2 s to look for one key among a million."""
    found = np.zeros(len(values), bool)
    for run, _, is_known in _bisected(np.sort(np.asarray(others, values.dtype)), values):
        found[run] = is_known
    return found


def joined(parts: Sequence[Records], shape: np.dtype[np.void]) -> Records:
    """As `np.concatenate`, which would join records field by field, and take seven times as long."""
    return np.concatenate([each.view(np.uint8) for each in (np.zeros(0, shape), *parts)]).view(shape)


def pack(items: Sequence[bytes]) -> tuple[Integers, Integers]:
    """Byte strings as one array, and their `bounds` in it."""
    return np.frombuffer(b"".join(items), np.uint8), bounds(np.fromiter(map(len, items), np.int64))


def spread(starts: Integers, ends: Integers) -> tuple[Integers, Integers]:
    """Every number in each of the ranges, after the index of the range that it is from."""
    sizes = ends - starts
    which = np.arange(len(sizes)).repeat(sizes)
    return which, np.arange(len(which)) + (ends - sizes.cumsum())[which]


def best(scores: NDArray[Any], count: int) -> Integers:
    """The indexes of the highest scores, highest first. Ties go to the lower index, so that paging is stable."""
    if not count or len(scores) < max(count + 1, _WORTH_PARTITIONING):
        return (-scores).argsort(kind="stable")[:count]
    contenders: Integers = (scores >= np.partition(scores, -count)[-count]).nonzero()[0]
    return contenders[(-scores[contenders]).argsort(kind="stable")[:count]]


def signs(vectors: Floats | Integers) -> Integers:
    """One bit a dimension, in 64-bit words. The bits in which two differ estimate their angle (Charikar 2002)."""
    packed = np.packbits(vectors > 0, axis=1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def _bisected(known: Integers, keys: Integers) -> Iterator[tuple[slice, Integers, Mask]]:
    """For each run of the keys, their places among those that are `known` in order, and whether they are there."""
    for start in range(0, len(keys), _KEYS_AT_ONCE) if len(known) else ():
        places = known.searchsorted(some := keys[run := slice(start, start + _KEYS_AT_ONCE)])
        yield run, places, known.take(places, mode="clip") == some
