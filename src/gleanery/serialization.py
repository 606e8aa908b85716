"""Values that hold arrays, as MessagePack. Not pickle: reading a file or a reply must never run code."""

from typing import Any

import numpy as np
from msgspec import msgpack


def encode(value: object) -> bytes:
    return msgpack.encode(value, enc_hook=_encode_array)


def decoder(shape: Any) -> msgpack.Decoder[Any]:
    """The arrays that it gives are read-only."""
    return msgpack.Decoder(shape, dec_hook=_decode_array)


def _encode_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, parts: Any) -> np.ndarray:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape)
