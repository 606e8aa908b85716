"""Tells what kind of thing a body is. The bytes decide; the declared type and the name only break ties."""

import re

from gleanery.records import Rejection

MEDIA_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".rst": "text/x-rst",
    ".doc": "application/msword",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".docm": "application/vnd.ms-word.document.macroenabled.12",
    ".ppt": "application/vnd.ms-powerpoint",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".pptm": "application/vnd.ms-powerpoint.presentation.macroenabled.12",
    ".ppsx": "application/vnd.openxmlformats-officedocument.presentationml.slideshow",
    ".xls": "application/vnd.ms-excel",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".odp": "application/vnd.oasis.opendocument.presentation",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".rtf": "application/rtf",
    ".epub": "application/epub+zip",
}
"""The media type of each kind of file that can be read, by its suffix in lower case."""

_SNIFFED = 1445  # bytes, as in the WHATWG MIME Sniffing standard
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_BINARY_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_MOST_BINARY = 0.03  # random bytes have about 0.1, and a text may have a stray one
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"\x1f\x8b", b"\x7fELF", b"OggS\0", b"%!PS-")
_ZIP, _COMPOUND_FILE, _RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")  # the stream in which Office locks a zipped file
_OFFICE_TYPES = {kind for kind in MEDIA_TYPES.values() if not kind.startswith("text/") and "html" not in kind}
_FIRST_TAG = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*+>|<!--(?>.*?-->))*+<(?:!doctype\s+)?([a-z][\w:.-]*)", re.IGNORECASE | re.DOTALL
)
_SOME_TAG = re.compile(rb"<(?:html|head|body|title|p|div|h1|br|table|a\s+href)[\s>=/]", re.IGNORECASE)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/x-rst")
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")
_NOT_AS_DECLARED = Rejection("unreadable", "the file is damaged, or is not of the type that it claims")


def first_tag(body: bytes) -> bytes:
    """The name of the element or doctype with which markup begins, in lower case; empty if the body is not markup."""
    found = _FIRST_TAG.match(body, 0, 1 << 14)
    return found[1].lower() if found else b""


def sniff(body: bytes, content_type: str, url: str = "") -> str | Rejection:
    """The type of file as which to read a body, such as "html", "pdf" or "docx", or why not to read it."""
    declared, _, parameters = (part.strip() for part in content_type.lower().partition(";"))
    start = body[:_SNIFFED]
    if start.startswith(_UTF16_MARKS) or "utf-16" in parameters:
        start = start.translate(None, b"\0\xff\xfe")
    elif start.lstrip().startswith(b"%PDF-") or (declared == "application/pdf" and b"%PDF-" in start):
        return "pdf"
    elif start.startswith((_ZIP, _COMPOUND_FILE, _RTF)):
        return _office_type(body, declared)
    elif start.startswith(_SIGNATURES) or (_is_noise(start) and first_tag(start) != b"html"):
        return Rejection("binary", f"the body is not text: it begins with {start[:8]!r}")
    tag = first_tag(start)
    if tag == b"svg" and declared not in _HTML_TYPES:
        return Rejection("not a page", "an SVG image")
    if declared in _HTML_TYPES or tag in (b"html", b"head", b"body"):
        return "html"
    if declared in _TEXT_TYPES + _VAGUE_TYPES and (
        "markdown" in declared or url.lower().endswith((".md", ".markdown"))
    ):
        return "md"
    if declared in _VAGUE_TYPES:
        return "html" if _SOME_TAG.search(start) or start.lstrip().startswith(b"<") else "txt"
    if declared in _OFFICE_TYPES:
        # Many programs save HTML under Word's or Excel's name.
        return "html" if _SOME_TAG.search(start) else _NOT_AS_DECLARED
    return "txt" if declared in _TEXT_TYPES else Rejection("not a page", f"its type is {declared[:100]}")


def _office_type(body: bytes, declared: str) -> str | Rejection:
    import anydoc

    is_compound = body.startswith(_COMPOUND_FILE)
    if filetype := anydoc.format_from_bytes(body):
        return "xls" if is_compound and filetype == "xlsx" else filetype
    if is_compound and _ENCRYPTED_PACKAGE in body:
        return Rejection("locked", "the file is encrypted")
    return _NOT_AS_DECLARED if declared in _OFFICE_TYPES else Rejection("binary", "it is an archive, and no document")


def _is_noise(start: bytes) -> bool:
    return len(start) - len(start.translate(None, _BINARY_BYTES)) > max(1, _MOST_BINARY * len(start))
