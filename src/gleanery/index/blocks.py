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
_MAX_DICTIONARY = 300_000
_LEAST_DICTIONARY = 4000
_BYTES_PER_SAMPLE = 200
"""Of the dictionary."""
_LEAST_SAMPLES = 400
_SAMPLE_BYTES = 3000
_WRONG_CHECKSUM = bytes(4)

_Parameter = zstd.CompressionParameter
_decode_block = msgspec.msgpack.Decoder(list[bytes]).decode


class _Packed(Struct, frozen=True, array_like=True):
    dictionary: memoryview
    firsts: memoryview
    """The number of each block's first record."""
    bounds: memoryview
    frames: memoryview
    """Each lacks the checksum that would end it."""


def pack_blocks(records: Iterable[bytes], block_bytes: int, level: int = 3, *, train: bool = False) -> Integers:
    """Each block but the last has at least `block_bytes`. Small blocks compress better if we `train` a dictionary."""
    groups = list(_grouped(records, block_bytes))
    dictionary = _trained([*chain.from_iterable(groups)]) if train else None
    options: dict[int, int] = {_Parameter.compression_level: level, _Parameter.checksum_flag: True}
    compressor = zstd.ZstdCompressor(options=options, zstd_dict=dictionary and dictionary.as_digested_dict)
    whole = (compressor.compress(msgspec.msgpack.encode(group), compressor.FLUSH_FRAME) for group in groups)
    frames = [frame[: -len(_WRONG_CHECKSUM)] for frame in whole]
    firsts, bounds = (array("I", accumulate(map(len, each), initial=0)) for each in (groups, frames))
    parts = dictionary.dict_content if dictionary else b"", firsts.tobytes(), bounds.tobytes(), b"".join(frames)
    return np.frombuffer(msgspec.msgpack.encode(parts), np.uint8)


class Blocks:
    """These are the records that `pack_blocks` was given. Reading them in order decompresses each block once."""

    def __init__(self, packed: Integers) -> None:
        self._packed = parts = msgspec.msgpack.decode(packed.data, type=_Packed)
        self._firsts, self._bounds = parts.firsts.cast("I"), parts.bounds.cast("I")
        self._last: tuple[int, list[bytes]] = -1, []
        self._idle: list[zstd.ZstdDecompressor] = []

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
        """Making a decompressor takes longer than reading a block, so each is used again.

        One that has ended a frame takes no other, but one that has met an error starts afresh.
        """
        try:
            decompressor = self._idle.pop()
        except IndexError:
            decompressor = zstd.ZstdDecompressor(self._dictionary)
        block = decompressor.decompress(self._packed.frames[self._bounds[number] : self._bounds[number + 1]])
        try:
            decompressor.decompress(_WRONG_CHECKSUM)
        except zstd.ZstdError:
            self._idle.append(decompressor)
        return _decode_block(block)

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
        samples = records[:: len(records) // max(size // _BYTES_PER_SAMPLE, _LEAST_SAMPLES) + 1]
        with suppress(zstd.ZstdError):  # as when there are too few records
            return zstd.train_dict([each[:_SAMPLE_BYTES] for each in samples], size)
    return None
