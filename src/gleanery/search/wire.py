"""Stages and steps travel as MessagePack, checked against their own type annotations."""

from collections.abc import Callable
from functools import cache
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec

from gleanery import serialization

MEDIA_TYPE = "application/vnd.msgpack"


def encode(value: object) -> bytes:
    """A function's arguments, as a tuple, or its reply."""
    return serialization.encode(value)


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
    return serialization.decoder(arguments), serialization.decoder(reply)
