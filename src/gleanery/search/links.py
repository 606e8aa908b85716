"""A hit's link opens its page at the passage shown: by a section's id, a text fragment, or both."""

import re
from urllib.parse import quote

from gleanery.index.chunks import Heading
from gleanery.records import Entry
from gleanery.words import is_unspaced

_IN_VIEW = 700
"""How many characters below an anchor a reader sees without scrolling."""
_QUOTED = 60
_WORDS = re.compile(rf"\S[^\n\t]{{0,{_QUOTED}}}(?<=\S)(?!\S)|\S{{1,{_QUOTED}}}")
_PLAIN = re.compile(r"[\w.-]*", re.ASCII)
_TO_ESCAPE = re.compile(r"[^\w.~ ,]+", re.ASCII)
"""In a text fragment, a dash too has a meaning. Spaces and commas are so common that `replace` is quicker."""


def link_to(entry: Entry, text: str, at: int, around: list[Heading]) -> str:
    """`around` are the sections that hold the place `at` in a chunk's text, outermost first."""
    if "#" in entry.url:
        return entry.url
    anchor, is_in_view = "", False
    for heading in around:
        if heading.anchor:
            anchor, is_in_view = heading.anchor, at - heading.start <= _IN_VIEW
    fragment = anchor if not anchor or _PLAIN.fullmatch(anchor) else quote(anchor, safe="!$&'()*+,/:;=?@")
    if entry.filetype != "pdf" and not is_in_view and (words := _words_at(text, at)):
        # A browser that does not find the words, or does not know text fragments, goes to the anchor.
        fragment += ":~:text=" + _TO_ESCAPE.sub(_escaped, words).replace(" ", "%20").replace(",", "%2C")
    return f"{entry.url}#{fragment}" if fragment else entry.url


def _escaped(found: re.Match[str]) -> str:
    return "%" + found[0].encode().hex("%").upper()


def _words_at(text: str, at: int) -> str:
    """Enough whole words from a place to tell it from others. A text fragment must stay within one block or cell."""
    found = _WORDS.match(text, at)
    if found and len(found[0]) > _QUOTED // 2 and (not text[at - 1 : at].isalnum() or is_unspaced(found[0])):
        return found[0]
    # The place is inside a word or near the end of its block, so we start earlier.
    low = max(at - _QUOTED // 2, 0)
    start = max(text.rfind("\n", low, at), text.rfind("\t", low, at)) + 1 or (low and text.find(" ", low, at) + 1)
    found = _WORDS.search(text, start if start >= low else at)
    return found[0] if found else ""
