"""Blocks hold a list of records, compressed a few at a time, so that one can be read without the rest."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain

import msgspec
import numpy as np
from msgspec import Struct

from gleanery.index.arrays import Integers
from gleanery.serialization import zstd

_DICTIONARY_SHARE = 100
_MAX_DICTIONARY = 110_000
_LEAST_DICTIONARY = 4000
_SAMPLES = 400
_SAMPLE_BYTES = 3000

_decode_block = msgspec.msgpack.Decoder(list[bytes]).decode


class _Packed(Struct, frozen=True, array_like=True):
    dictionary: memoryview
    firsts: memoryview
    """The number of each block's first record."""
    bounds: memoryview
    frames: memoryview


def pack_blocks(records: Iterable[bytes], block_bytes: int, level: int = 3, *, train: bool = False) -> Integers:
    """Each block but the last has at least `block_bytes`. Small blocks compress better if we `train` a dictionary."""
    groups = list(_grouped(records, block_bytes))
    dictionary = _trained([*chain.from_iterable(groups)]) if train else None
    compressor = zstd.ZstdCompressor(level, zstd_dict=dictionary and dictionary.as_digested_dict)
    frames = [compressor.compress(msgspec.msgpack.encode(group), compressor.FLUSH_FRAME) for group in groups]
    firsts, bounds = (array("I", accumulate(map(len, each), initial=0)) for each in (groups, frames))
    parts = dictionary.dict_content if dictionary else b"", firsts.tobytes(), bounds.tobytes(), b"".join(frames)
    return np.frombuffer(msgspec.msgpack.encode(parts), np.uint8)


class Blocks:
    """These are the records that `pack_blocks` was given. Reading them in order decompresses each block once."""

    def __init__(self, packed: Integers) -> None:
        self._packed = parts = msgspec.msgpack.decode(packed.data, type=_Packed)
        self._firsts, self._bounds = parts.firsts.cast("I"), parts.bounds.cast("I")
        self._last: tuple[int, list[bytes]] = -1, []

    def __getitem__(self, record: int) -> bytes:
        (number, place), last = self.locate(record), self._last
        if last[0] != number:
            self._last = last = number, self.block(number)
        return last[1][place]

    def locate(self, record: int) -> tuple[int, int]:
        """A record's block, and its place there."""
        number = bisect_right(self._firsts, record) - 1
        return number, record - self._firsts[number]

    def block(self, number: int) -> list[bytes]:
        frame = self._packed.frames[self._bounds[number] : self._bounds[number + 1]]
        return _decode_block(zstd.ZstdDecompressor(self._dictionary).decompress(frame))

    @cached_property
    def _dictionary(self) -> zstd.ZstdDict | None:
        return zstd.ZstdDict(bytes(self._packed.dictionary)) if self._packed.dictionary else None


def _grouped(records: Iterable[bytes], block_bytes: int) -> Iterator[list[bytes]]:
    group, size = [], 0
    for record in records:
        group.append(record)
        if (size := size + len(record)) >= block_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group


def _trained(records: Sequence[bytes]) -> zstd.ZstdDict | None:
    if (size := min(sum(map(len, records)) // _DICTIONARY_SHARE, _MAX_DICTIONARY)) >= _LEAST_DICTIONARY:
        with suppress(zstd.ZstdError):  # as when there are too few records
            return zstd.train_dict([each[:_SAMPLE_BYTES] for each in records[:: len(records) // _SAMPLES + 1]], size)
    return None
