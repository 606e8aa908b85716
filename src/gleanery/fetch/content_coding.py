"""Undo a reply's content coding. The HTTP client would too, but it takes half of a stream for the whole."""

import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

OFFERED = "gzip, deflate, br, zstd"
MAX_FRAMES = 1000

_GZIP_MAGIC, _ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_ZLIB_CHECK = 31


class BadCoding(Exception):
    """The body is cut short, or is not in the coding that it claims."""


def decode(body: bytes, codings: str, at_most: int) -> bytes:
    """Decoding stops at about `at_most` bytes, so that a small body cannot fill the memory."""
    try:
        for coding in reversed(codings.lower().replace(",", " ").split()):
            if body and len(body) < at_most:
                body = _decode(body, coding, at_most)
    except (zlib.error, brotli.error, zstd.ZstdError) as error:
        raise BadCoding(f"it is not valid {coding}") from error
    return body


def _decode(body: bytes, coding: str, at_most: int) -> bytes:
    match coding:
        case "gzip" | "x-gzip":
            return _frames(partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), _GZIP_MAGIC, body, at_most)
        case "zstd":
            return _frames(zstd.ZstdDecompressor, _ZSTD_MAGIC, body, at_most)
        case "deflate":  # servers send it both with and without its wrapper (RFC 9110, 8.4.1.2)
            is_wrapped = body[0] & 0xF == zlib.DEFLATED and int.from_bytes(body[:2]) % _ZLIB_CHECK == 0
            return _frames(partial(zlib.decompressobj, zlib.MAX_WBITS * (1 if is_wrapped else -1)), None, body, at_most)
        case "br":
            decoder = brotli.Decompressor()
            plain: bytes = decoder.process(body, output_buffer_limit=at_most)
            if len(plain) < at_most and not decoder.is_finished():
                raise BadCoding("it is cut short")
            return plain
        case _:
            return body


def _frames(new_decoder: Callable[[], Any], magic: bytes | None, body: bytes, at_most: int) -> bytes:
    plain = bytearray()
    for _ in range(MAX_FRAMES):
        decoder = new_decoder()
        plain += decoder.decompress(body, at_most - len(plain))
        if len(plain) < at_most and not decoder.eof:
            raise BadCoding("it is cut short")
        if len(plain) >= at_most or not (magic and (body := decoder.unused_data).startswith(magic)):
            return bytes(plain)
    raise BadCoding(f"it is in over {MAX_FRAMES} pieces")
