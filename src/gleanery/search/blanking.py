"""A blank text is folded and has spaces for its punctuation, so that `str.find` can look for words in it."""

from codecs import utf_32_le_decode, utf_32_le_encode
from functools import cache
from itertools import chain
from unicodedata import category

import numpy as np

from gleanery.index.arrays import Integers
from gleanery.words import fold

_WITH_CASE_OR_PUNCTUATION = (range(0x600), range(0x1E00, 0x2C00), range(0x3000, 0x3005), range(0xFF00, 0xFF66))
_BLANKED_ASCII = bytes(byte if bytes([byte]).isalnum() or byte in b"+#" else ord(" ") for byte in range(256)).lower()


def blank(text: str) -> str:
    """Every character keeps its place."""
    if text.isascii():
        return text.encode().translate(_BLANKED_ASCII).decode()
    codes = np.frombuffer(utf_32_le_encode(text, "replace")[0], np.uint32)
    return utf_32_le_decode(_blanked_codes().take(codes, mode="clip").data, "replace")[0]


@cache
def _blanked_codes() -> Integers:
    codes = np.arange(0x10000, dtype=np.uint32)
    for code in chain(*_WITH_CASE_OR_PUNCTUATION):
        character = chr(code)
        is_kept = character in "+#\u00ad\u200c\u200d" or category(character)[0] in "LNM"
        codes[code] = ord((fold(character) or character)[0] if is_kept else " ")
    codes[-1] = ord(" ")
    return codes
