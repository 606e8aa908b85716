"""The form in which stages and steps travel: MessagePack, checked against their own type annotations."""

from collections.abc import Callable
from functools import cache
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec
import numpy as np

MEDIA_TYPE = "application/vnd.msgpack"


def encode(value: object) -> bytes:
    """A function's arguments, as a tuple, or its reply."""
    return msgspec.msgpack.encode(value, enc_hook=_encode_array)


def decode_arguments(function: Callable[..., object], data: bytes) -> tuple[Any, ...]:
    """For a step, the arguments after its shard. Raises `msgspec.DecodeError` if they are not what it takes."""
    arguments: tuple[Any, ...] = _decoders(function)[0].decode(data)
    return arguments


def decode_reply(function: Callable[..., object], data: bytes) -> Any:
    return _decoders(function)[1].decode(data)


@cache
def _decoders(function: Callable[..., object]) -> tuple[msgspec.msgpack.Decoder[Any], msgspec.msgpack.Decoder[Any]]:
    hints = get_type_hints(function)
    reply = hints.pop("return")
    hints.pop("shard", None)
    arguments = GenericAlias(tuple, tuple(hints.values()))
    return msgspec.msgpack.Decoder(arguments, dec_hook=_decode_array), msgspec.msgpack.Decoder(
        reply, dec_hook=_decode_array
    )


def _encode_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, parts: Any) -> np.ndarray:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape)
