"""Decodes and parses a body as a browser would."""

import re
import unicodedata
from functools import lru_cache

import turbohtml
from turbohtml import Document

from gleanery.records import Rejection

MAX_TAGS = 1_000_000
"""More would take over a gigabyte to read."""

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_SELF_CLOSED = re.compile(rb"<(script|style|title|textarea|iframe|a)(\s[^<>]*)?/>")


def parse(body: bytes, content_type: str = "") -> Document:
    """The tree that a browser with scripts turned off would build."""
    if "xhtml" in content_type or body.startswith(b"<?xml"):
        # Read as HTML, XHTML's <script/> would swallow the rest of the page.
        body = _SELF_CLOSED.sub(rb"<\1\2></\1>", body)
    return turbohtml.parse(
        body,
        encoding=_charset(content_type),
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )


def decode(body: bytes, content_type: str) -> str:
    """The characters of a text file, composed, and with one kind of line ending."""
    text = body.decode(f"whatwg-{parse(body, content_type).encoding}").lstrip("\ufeff")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def too_many_tags(count: int) -> Rejection | None:
    """The refusal of a page with so many tags, if it is due."""
    return Rejection("too large", f"the page has over {MAX_TAGS:,} tags") if count > MAX_TAGS else None


@lru_cache(maxsize=64)
def _charset(content_type: str) -> str | None:
    """The header's label, if the Encoding Standard has it."""
    label = found[1] if (found := _CHARSET.search(content_type)) else None
    try:
        turbohtml.parse(b"", encoding=label)
    except LookupError:
        return None
    return label
