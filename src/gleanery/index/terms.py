"""The terms of a text are three streams: its units, its stems, and the stems' `packed_codes`.

They are woven into one string, a byte of each in turn, with spaces where a stream has nothing more to say. So the terms
of a text are those of its pieces end to end, and each word of a page touches just one object in memory. Waiting for
memory is most of what analysis costs.
"""

from gleanery.index.signatures import packed_codes

Terms = bytes

_STREAMS = 3


def woven(units: bytes, stems: list[str]) -> Terms:
    """The terms of one piece of text. Its units are UTF-8, with spaces between."""
    spaced = " ".join(stems).encode()
    # A stem and its space are two bytes at least, so its code has room.
    length = max(len(units), len(spaced)) + 1
    terms = bytearray(_STREAMS * length)
    terms[0::_STREAMS] = units.ljust(length)
    terms[1::_STREAMS] = spaced.ljust(length)
    terms[2::_STREAMS] = packed_codes(spaced).ljust(length)
    return bytes(terms)


def units_in(terms: Terms) -> str:
    return terms[0::_STREAMS].decode()


def stems_in(terms: Terms) -> str:
    return terms[1::_STREAMS].decode()


def codes_in(terms: Terms) -> bytes:
    return terms[2::_STREAMS].translate(None, b" ")
