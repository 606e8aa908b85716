"""Store values that hold arrays as MessagePack. It is not pickle, as reading a file or a reply must never run code."""

import sys
from typing import Any

import numpy as np
from msgspec import msgpack
from xxhash import xxh32_digest

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

CHECKSUM_BYTES = 4


def encode(value: object) -> bytes:
    return msgpack.encode(value, enc_hook=_encode_array)


def decoder(shape: Any) -> msgpack.Decoder[Any]:
    """The arrays that it gives are read-only."""
    return msgpack.Decoder(shape, dec_hook=_decode_array)


def with_checksum(content: bytes) -> bytes:
    return content + xxh32_digest(content)


def without_checksum(stored: bytes) -> bytes | None:
    """The content, or None if it is damaged."""
    content = stored[:-CHECKSUM_BYTES]
    return content if xxh32_digest(content) == stored[-CHECKSUM_BYTES:] else None


def _encode_array(array: np.ndarray) -> tuple[object, tuple[int, ...], bytes]:
    return np.lib.format.dtype_to_descr(array.dtype), array.shape, array.tobytes()


def _decode_array(_: Any, parts: Any) -> np.ndarray:
    dtype, shape, data = parts
    return np.frombuffer(data, np.lib.format.descr_to_dtype(dtype)).reshape(shape)
