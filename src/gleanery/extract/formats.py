"""What kind of thing is this body? The bytes decide; the declared type only breaks ties."""

import re
from typing import Literal

from gleanery.records import Rejection

Format = Literal["html", "pdf", "txt"]

MEDIA_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
}
"""The media type of each kind of file that can be read, by its suffix in lower case."""

_SNIFFED = 1445  # bytes, as in the WHATWG MIME Sniffing standard
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_BINARY_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_MOST_BINARY = 0.03  # random bytes have about 0.1, and a text may have a stray one
_SIGNATURES = (
    b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04", b"\x1f\x8b", b"\x7fELF", b"OggS\0", b"%!PS-",
    b"{\\rtf",
)  # fmt: skip
_FIRST_TAG = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*+>|<!--(?>.*?-->))*+<(?:!doctype\s+)?([a-z][\w:.-]*)", re.IGNORECASE | re.DOTALL
)
_SOME_TAG = re.compile(rb"<(?:html|head|body|title|p|div|h1|br|table|a\s+href)[\s>=/]", re.IGNORECASE)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/x-rst")
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")


def first_tag(body: bytes) -> bytes:
    """The name of the element or doctype with which markup begins, in lower case; empty if the body is not markup."""
    found = _FIRST_TAG.match(body, 0, 1 << 14)
    return found[1].lower() if found else b""


def sniff(body: bytes, content_type: str) -> Format | Rejection:
    """How to read a body, or why not to."""
    declared, _, parameters = (part.strip() for part in content_type.lower().partition(";"))
    start = body[:_SNIFFED]
    if start.startswith(_UTF16_MARKS) or "utf-16" in parameters:
        start = start.translate(None, b"\0\xff\xfe")
    elif start.lstrip().startswith(b"%PDF-") or (declared == "application/pdf" and b"%PDF-" in start):
        return "pdf"
    elif start.startswith(_SIGNATURES) or (_is_noise(start) and first_tag(start) != b"html"):
        return Rejection("binary", f"the body is not text: it begins with {start[:8]!r}")
    tag = first_tag(start)
    if tag == b"svg" and declared not in _HTML_TYPES:
        return Rejection("not a page", "an SVG image")
    if declared in _HTML_TYPES or tag in (b"html", b"head", b"body"):
        return "html"
    if declared in _VAGUE_TYPES:
        return "html" if _SOME_TAG.search(start) or start.lstrip().startswith(b"<") else "txt"
    return "txt" if declared in _TEXT_TYPES else Rejection("not a page", f"its type is {declared[:100]}")


def _is_noise(start: bytes) -> bool:
    return len(start) - len(start.translate(None, _BINARY_BYTES)) > max(1, _MOST_BINARY * len(start))
