"""Blocks hold a list of records, compressed a few at a time, so that one can be read without the rest."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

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
_FRAME_OPTIONS: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1, zstd.CompressionParameter.dict_id_flag: 0}
_WRONG_CHECKSUM = bytes(4)

_decode_block = msgspec.msgpack.Decoder(list[bytes]).decode


class _Packed(Struct, frozen=True, array_like=True):
    records_per_block: int
    dictionary: memoryview
    bounds: memoryview
    frames: memoryview
    """Each lacks the checksum that would end it."""


def pack_blocks(records: Sequence[bytes], block_bytes: int, level: int = 3, *, train: bool = False) -> Integers:
    """A block has as many average records as fit `block_bytes`. Small ones shrink more if we `train` a dictionary."""
    size = sum(map(len, records))
    count = max(block_bytes * len(records) // (size + len(records) + 1), 1)
    groups = (records[first : first + count] for first in range(0, len(records), count))
    dictionary = _trained(records, min(size // _DICTIONARY_SHARE, _MAX_DICTIONARY)) if train else None
    options = _FRAME_OPTIONS | {zstd.CompressionParameter.compression_level: level}
    compressor = zstd.ZstdCompressor(options=options, zstd_dict=dictionary and dictionary.as_digested_dict)
    whole = (compressor.compress(msgspec.msgpack.encode(group), compressor.FLUSH_FRAME) for group in groups)
    frames = [frame[: -len(_WRONG_CHECKSUM)] for frame in whole]
    bounds = array("I", accumulate(map(len, frames), initial=0))
    parts = count, dictionary.dict_content if dictionary else b"", bounds.tobytes(), b"".join(frames)
    return np.frombuffer(msgspec.msgpack.encode(parts), np.uint8)


class Blocks:
    """These are the records that `pack_blocks` was given. Reading them in order decompresses each block once."""

    def __init__(self, packed: Integers) -> None:
        self._packed = parts = msgspec.msgpack.decode(packed.data, type=_Packed)
        self.records_per_block, self._bounds = parts.records_per_block, parts.bounds.cast("I")
        self._last: tuple[int, list[bytes]] = -1, []
        self._idle: list[zstd.ZstdDecompressor] = []

    def __getitem__(self, record: int) -> bytes:
        (number, place), last = divmod(record, self.records_per_block), self._last
        if last[0] != number:
            self._last = last = number, self.block(number)
        return last[1][place]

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


def _trained(records: Sequence[bytes], size: int) -> zstd.ZstdDict | None:
    if size >= _LEAST_DICTIONARY:
        samples = records[:: len(records) // max(size // _BYTES_PER_SAMPLE, _LEAST_SAMPLES) + 1]
        with suppress(zstd.ZstdError):  # as when there are too few records
            return zstd.train_dict([each[:_SAMPLE_BYTES] for each in samples], size)
    return None
