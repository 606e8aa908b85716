"""A hit's link opens its page at the passage shown: by a section's id, a text fragment, or both."""

import re
from urllib.parse import quote

from gleanery.records import Entry
from gleanery.structure import Section
from gleanery.words import is_unspaced

_IN_VIEW = 700
"""How many characters below an anchor a reader sees without scrolling."""
_QUOTED = 60
_PLAIN = re.compile(r"[\w.-]*", re.ASCII)
_ESCAPES = {code: f"%{code:02X}" for code in range(128) if not (chr(code).isalnum() or chr(code) in "._")}


def link_to(entry: Entry, text: str, at: int | None, around: list[Section]) -> str:
    """`around` are the sections that hold the place `at`, innermost first. With no place, a page opens at its top."""
    if at is None or "#" in entry.url:
        return entry.url
    section = next((section for section in around if section.anchor), None)
    anchor = section.anchor if section else ""
    fragment = anchor if _PLAIN.fullmatch(anchor) else quote(anchor, safe="!$&'()*+,/:;=?@")
    if entry.filetype == "html" and not (section and at - section.start <= _IN_VIEW) and (words := _words_at(text, at)):
        # A browser that does not find the words, or does not know text fragments, goes to the anchor.
        escaped = words.translate(_ESCAPES)
        fragment += ":~:text=" + (escaped if escaped.isascii() else quote(escaped, safe="%"))
    return f"{entry.url}#{fragment}" if fragment else entry.url


def _words_at(text: str, at: int) -> str:
    """Enough whole words from a place to tell it from others. A text fragment must stay within one block or cell."""
    low = max(at - _QUOTED, 0)
    first = max(text.rfind("\n", low, at), text.rfind("\t", low, at), low - 1) + 1
    words = text[at : at + _QUOTED + 1].partition("\n")[0].partition("\t")[0]
    if len(words) > _QUOTED:
        words = words.rpartition(" ")[0] or words
    before = text[first:at]
    if len(words) > _QUOTED // 2:
        before = "" if is_unspaced(words) else before.rpartition(" ")[2]
    elif first == low > 0:
        before = before.partition(" ")[2]
    return " ".join((before + words).split())
